// Files that are chosen, or dropped anywhere on a base's pages, go to the daemon one at a time.

import { on, post } from "./dom.js";

const dialog = document.getElementById("import");
const byId = (id) => document.getElementById(id);
let queue = Promise.resolve();
let [waiting, sent] = [0, 0];

async function send(file, folder) {
  const topic = byId("import-form").elements.topic.value.trim() || folder;
  const address = `${dialog.querySelector("[data-uploads]").dataset.uploads}?${new URLSearchParams({ name: file.name, topic })}`;
  try {
    byId("imported").insertAdjacentHTML("afterbegin", (await post(address, file)).html);
  } catch (error) {
    showFailure(file.name, error);
  }
  sent++;
  if (sent === waiting) [waiting, sent] = [0, 0];
  showProgress();
}

function showFailure(name, error) {
  const row = byId("import-failure").content.cloneNode(true);
  row.querySelector("div span").textContent = name;
  row.querySelector("small").textContent = error.message;
  byId("imported").prepend(row);
}

function showProgress() {
  Object.assign(byId("import-progress"), { hidden: !waiting, max: waiting || 1, value: sent });
}

function add(file, folder = "") {
  waiting++;
  showProgress();
  queue = queue.then(() => send(file, folder));
}

/** A dropped folder's name becomes the topic of all its files, hidden ones aside. */
async function addEntry(entry, folder) {
  if (entry.name.startsWith(".")) return;
  try {
    if (entry.isFile) return add(await new Promise((...settle) => entry.file(...settle)), folder);
    const reader = entry.createReader();
    for (let batch; (batch = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
      for (const each of batch) await addEntry(each, folder);
    }
  } catch (error) {
    showFailure(entry.name, error);
  }
}

function onFileDrag(type, handle) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    handle(event);
  });
}

if (dialog) {
  on("change", "[data-uploads]", (input) => {
    for (const file of input.files) add(file);
    input.value = "";
  });
  onFileDrag("dragover", () => (byId("dropping").hidden = false));
  onFileDrag("dragleave", (event) => (byId("dropping").hidden = !event.relatedTarget));
  onFileDrag("drop", ({ dataTransfer }) => {
    byId("dropping").hidden = true;
    if (!dialog.open) dialog.showModal();
    for (const item of dataTransfer.items) {
      const entry = item.webkitGetAsEntry();
      if (entry?.isDirectory) addEntry(entry, entry.name);
      else if (item.kind === "file") add(item.getAsFile());
    }
  });
  addEventListener("beforeunload", (event) => waiting && event.preventDefault());
}
