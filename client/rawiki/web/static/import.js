// Files that are chosen, or dropped anywhere on a base's pages, go to the daemon in batches.
// Each address is fetched by itself, so that a slow one holds up no other.

import { notify, on, post } from "./dom.js";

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

const topic = () => byId("import-form").elements.topic.value.trim();

const bodyOf = (batch) => new Blob([JSON.stringify(batch.map(({ path, file }) => [path, file.size])), "\n", ...batch.map(({ file }) => file)]);

async function send(batch) {
  const address = `${dialog.querySelector("[data-uploads]").dataset.uploads}?${new URLSearchParams({ topic: topic() })}`;
  const retries = batch.map(({ path, file }) => () => add(file, path));
  try {
    // A large file goes alone. Its name is tried first, lest all of it be sent only to be refused.
    const tried = batch[0].file.size > BATCH_BYTES && (await post(address, bodyOf([{ ...batch[0], file: new Blob() }])));
    showOutcomes(tried && !tried.html.includes('data-code="empty"') ? tried : await post(address, bodyOf(batch)), retries);
  } catch (error) {
    batch.forEach(({ path }, place) => showRow("failed", path, retries[place], error.message));
  }
  sent += batch.length;
  showProgress();
}

async function sendAll() {
  while (unsent.length) await send(nextBatch());
  [sending, waiting, sent] = [false, 0, 0];
  showProgress();
}

async function fetchAddress(address) {
  const id = crypto.randomUUID();
  const retry = () => fetchAddress(address);
  const row = showRow("fetching", address);
  row.querySelector("button").onclick = () => post(`/cancel?id=${id}`);
  const request = { kb: byId("import-form").dataset.kb, targets: [address], topic: topic() || null };
  try {
    const outcome = await post(`/do/ingest?id=${id}`, JSON.stringify(request));
    if (outcome.html) showOutcomes(outcome, [retry]);
    else showRow("cancelled", address, retry);
  } catch (error) {
    showRow("failed", address, retry, error.message);
  }
  row.remove();
}

/** The daemon tells of the files in the order in which it got them. */
function showOutcomes({ html }, retries) {
  const rows = [...Object.assign(document.createElement("ul"), { innerHTML: html }).children];
  rows.forEach((row, place) => show(row, retries[place]));
}

function showRow(kind, name, retry, message) {
  const row = byId(`import-${kind}`).content.firstElementChild.cloneNode(true);
  row.querySelector("div span").textContent = name;
  if (message) row.querySelector("small").textContent = message;
  return show(row, retry);
}

function show(row, retry) {
  row.querySelector("[data-retries]")?.addEventListener("click", () => {
    row.remove();
    count(row, -1);
    retry();
  });
  byId("imported").prepend(row);
  count(row, 1);
  return row;
}

function count(row, step) {
  const total = dialog.querySelector(`[data-counts="${row.dataset.outcome}"] b`);
  if (!total) return;
  total.textContent = Number(total.textContent) + step;
  total.parentElement.hidden = total.textContent === "0";
}

function showProgress() {
  byId("import-progress").hidden = !waiting;
  Object.assign(byId("import-progress").firstElementChild, { max: waiting || 1, value: sent });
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
    showRow("failed", path, () => addEntry(entry, path), error.message);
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
    for (const file of input.files) {
      const path = file.webkitRelativePath || file.name;
      if (!path.split("/").slice(1).some((name) => UNREAD.test(name))) add(file, path);
    }
    input.value = "";
  });
  on("submit", "#import-form", ({ elements }, event) => {
    event.preventDefault();
    fetchAddress(elements.url.value.trim());
    elements.url.value = "";
  });
  on("click", "#import-progress button", ({ dataset }) => {
    const late = waiting - sent - unsent.length;
    if (late) notify(dataset.late.replace("#", late));
    waiting -= unsent.length;
    for (const { file, path } of unsent.splice(0)) showRow("cancelled", path, () => add(file, path));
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
} else {
  onFileDrag("dragover", () => {});
  onFileDrag("drop", () => notify(document.body.dataset.noBase, "error"));
}
