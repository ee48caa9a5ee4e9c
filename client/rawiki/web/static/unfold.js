// An element with data-loads fetches its content when the details or dialog around it is first opened.

import { notify } from "./dom.js";
import { fetchPage } from "./prepare.js";

async function load({ target }) {
  const slot = target.open && [...target.querySelectorAll("[data-loads]")].find((each) => each.closest("details, dialog") === target);
  if (!slot) return;
  const reply = await fetchPage(slot.dataset.loads).catch(() => null);
  if (reply?.status !== 200) {
    if (target.matches("details")) target.open = false;
    return notify(reply?.page.querySelector("#failure p")?.textContent ?? document.body.dataset.unreachable, "error");
  }
  slot.replaceChildren(...reply.page.body.children);
  delete slot.dataset.loads;
  target.dispatchEvent(new Event("loaded", { bubbles: true }));
}

document.addEventListener("toggle", load, true);
