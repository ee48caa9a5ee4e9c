// The folder tree. The server draws the folders that its address names as open, and a chosen file
// replaces only the main column, so the tree keeps its folders, scroll position and focus.

import { setAddress } from "./address.js";
import { on } from "./dom.js";
import { morph } from "./morph.js";
import { fetchPage } from "./prepare.js";

const tree = document.getElementById("tree");
let latest;

function openFolders() {
  return new Set([...tree.querySelectorAll("[aria-expanded=true]")].map((button) => button.dataset.folder));
}

function addressFor(open, at) {
  return `${tree.dataset.tree}?${new URLSearchParams([["at", at], ...[...open].map((path) => ["open", path])])}`;
}

async function draw(open, at) {
  const address = (tree.dataset.src = addressFor(open, at));
  const fresh = (await fetchPage(address)).page.getElementById("tree");
  if (fresh && tree.dataset.src === address) morph(tree, fresh);
}

async function show(link) {
  const mine = (latest = {});
  const { page, status } = await fetchPage(link.href);
  if (mine !== latest) return;
  if (status !== 200) return location.assign(link.href);
  setAddress(link.href, "pushState");
  document.title = page.title;
  document.getElementById("main").replaceWith(page.getElementById("main"));
  document.querySelector(".side-switch").ariaExpanded = false;
  scrollTo(0, 0);
  await draw(openFolders(), link.dataset.file);
}

if (tree) {
  tree.dataset.src = addressFor(openFolders(), tree.dataset.at);

  on("click", "#tree [data-folder]", (button) => {
    const open = openFolders();
    if (!open.delete(button.dataset.folder)) open.add(button.dataset.folder);
    draw(open, tree.dataset.at);
  });

  on("click", "#tree [data-file]", (link, event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    show(link);
  });

  on("keydown", "#tree [data-item]", (item, { key }) => {
    if (item.ariaExpanded === { ArrowRight: "false", ArrowLeft: "true" }[key]) item.click();
    else if (key === "ArrowLeft") item.closest("ul").parentElement.querySelector(":scope > button")?.focus();
  });
}
