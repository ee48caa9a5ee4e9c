// An element with data-live names the events after which it is fetched again: from its data-src,
// or from the page's own address.

import { followAddress, ownAddress } from "./address.js";
import { notify } from "./dom.js";
import { morph } from "./morph.js";
import { fetchPage } from "./prepare.js";

const LEAST_PAUSE_MS = 250;
// After a refresh, rest this many times as long as it took, which leaves the processor to the daemon.
const REST_FACTOR = 4;
const RECONNECT_MS = 2000;

const daemonDown = document.getElementById("daemon-down");
const serverDown = document.getElementById("server-down");
const stale = new Set();
const refreshing = new Set();

const sourceOf = (region) => region.dataset.src ?? ownAddress();
const regions = () => [...document.querySelectorAll("[data-live]")];
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function refresh(kind) {
  for (const region of regions()) {
    const kinds = region.dataset.live.split(" ");
    if (!kind || kinds.includes("*") || kinds.includes(kind)) stale.add(sourceOf(region));
  }
  stale.forEach(catchUp);
}

async function catchUp(source) {
  if (refreshing.has(source)) return;
  refreshing.add(source);
  while (!document.hidden && stale.delete(source)) {
    const started = performance.now();
    // A fetch fails only when the server has gone, which the socket reports.
    await update(source).catch(console.warn);
    await pause(Math.max(LEAST_PAUSE_MS, REST_FACTOR * (performance.now() - started)));
  }
  refreshing.delete(source);
}

async function update(source) {
  const { page, status } = await fetchPage(source);
  const mine = regions().filter((region) => sourceOf(region) === source);
  const failed = Boolean(document.getElementById("failure"));
  const cameOrWent = mine.some((region) => !region.dataset.src) && status === (failed ? 200 : 404);
  // An action that removes what is shown leads elsewhere by itself, and a reload would overtake it.
  if (cameOrWent && !document.querySelector("[aria-busy]")) return location.reload();
  if (status !== 200) return;
  for (const region of mine) {
    const fresh = page.getElementById(region.id);
    if (fresh) morph(region, fresh);
    if (!region.dataset.src) document.title = page.title;
  }
  followAddress();
}

function hear([kind, about]) {
  if (kind === "done" || kind === "error") {
    notify(about, kind);
    refresh(kind);
  } else if (kind === "down") {
    daemonDown.hidden = false;
  } else if (kind === "up" || kind === "current") {
    if (!daemonDown.hidden) notify(daemonDown.dataset.back);
    daemonDown.hidden = true;
    if (kind === "up") refresh();
  } else if (kind === "bases" || !about || [about, ""].includes(document.body.dataset.kb)) {
    refresh(kind);
  }
}

export function connect() {
  const socket = new WebSocket(`ws://${location.host}/live?told=${document.body.dataset.told}`);
  socket.onopen = () => (serverDown.hidden = true);
  socket.onmessage = ({ data }) => {
    JSON.parse(data).forEach(hear);
    document.body.dataset.connected = "";
  };
  socket.onclose = () => {
    // Leaving the page closes the socket too, so one failed try comes before the warning.
    const lost = !("connected" in document.body.dataset);
    delete document.body.dataset.connected;
    if (lost) [serverDown.hidden, daemonDown.hidden] = [false, true];
    setTimeout(connect, lost ? RECONNECT_MS : LEAST_PAUSE_MS);
  };
}

document.addEventListener("visibilitychange", () => stale.forEach(catchUp));
