// Files that are chosen, or dropped anywhere on a base's pages, go to the daemon in batches.

import { on, post } from "./dom.js";

const dialog = document.getElementById("import");
const byId = (id) => document.getElementById(id);
const BATCH_FILES = 200;
const BATCH_BYTES = 16 * 1024 * 1024;
// The daemon would skip these too, but only after all that is in them had been sent.
const UNREAD = /^(\.|~\$)|^(node_modules|__pycache__|__MACOSX)$/i;
const unsent = [];
let sending = false;
let [waiting, sent] = [0, 0];

function nextBatch() {
  let bytes = 0;
  const past = unsent.findIndex(({ file }, place) => (bytes += file.size) > BATCH_BYTES || place === BATCH_FILES);
  return unsent.splice(0, past < 0 ? unsent.length : Math.max(past, 1));
}

async function send(batch) {
  const topic = byId("import-form").elements.topic.value.trim();
  const address = `${dialog.querySelector("[data-uploads]").dataset.uploads}?${new URLSearchParams({ topic })}`;
  const listing = JSON.stringify(batch.map(({ path, file }) => [path, file.size]));
  try {
    const { html } = await post(address, new Blob([listing, "\n", ...batch.map(({ file }) => file)]));
    byId("imported").insertAdjacentHTML("afterbegin", html);
  } catch (error) {
    for (const { path } of batch) showFailure(path, error);
  }
  sent += batch.length;
  showProgress();
}

async function sendAll() {
  while (unsent.length) await send(nextBatch());
  [sending, waiting, sent] = [false, 0, 0];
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

function add(file, path = file.name) {
  unsent.push({ file, path });
  waiting++;
  showProgress();
  if (!sending) setTimeout(sendAll);
  sending = true;
}

/** A dropped folder keeps its name and its subfolders. */
async function addEntry(entry, path) {
  try {
    if (entry.isFile) return add(await new Promise((...settle) => entry.file(...settle)), path);
    const reader = entry.createReader();
    for (let batch; (batch = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
      for (const each of batch) if (!UNREAD.test(each.name)) await addEntry(each, `${path}/${each.name}`);
    }
  } catch (error) {
    showFailure(path, error);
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
