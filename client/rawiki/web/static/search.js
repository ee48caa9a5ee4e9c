// The search view: its conversation, which is a step of the history, its ticked sources and its hits.

import { keep, kept, ownAddress, setAddress } from "./address.js";
import { notify, on, post } from "./dom.js";
import { narrow, queryOf } from "./narrow.js";
import { fetchPage } from "./prepare.js";

const byId = (id) => document.getElementById(id);
const [form, answer, hits, beside] = ["search", "answer", "hits", "beside"].map(byId);
const { lang } = document.documentElement;
let conversation = 0;
let learned, picking;

/** Answer, in order, the questions of the address that have no answer on the page yet. */
async function catchUp() {
  const mine = ++conversation;
  answer.querySelector(".answer:has(.busy)")?.remove();
  const fields = new FormData(form);
  const questions = [fields.get("q").trim(), ...fields.getAll("then")];
  const scope = { kb: document.body.dataset.kb || null, only: fields.get("only") || null, sources: [...new Set(fields.getAll("in"))] };
  for (let turn = answer.children.length; turn < questions.length; turn++) {
    if (!turn) learned = hits.dataset.learned;
    answer.append(byId("asking").content.cloneNode(true));
    const request = { ...scope, question: questions[turn], earlier: questions.slice(0, turn) };
    const outcome = await post("/ask", JSON.stringify(request)).catch((error) => notify(error.message, "error"));
    if (mine !== conversation) return;
    answer.lastElementChild.outerHTML = outcome.html ?? "";
    if (!outcome.html) break;
    if (turn) answer.lastElementChild.scrollIntoView({ block: "nearest" });
  }
  keepAnswer();
}

function ask() {
  const { q, ask: asking } = form.elements;
  if (!q.value.trim()) return q.focus();
  if (!asking.value) setAddress(ownAddress(), "pushState");
  forget();
  asking.value = 1;
  byId("picker")?.removeAttribute("open");
  narrow(form);
  catchUp();
}

function keepAnswer() {
  keep({ lang, learned, answer: answer.querySelector(".busy") ? "" : answer.innerHTML });
  showStale();
}

function showStale() {
  byId("stale").hidden = !answer.children.length || learned === hits.dataset.learned;
}

function forget() {
  conversation++;
  answer.replaceChildren();
  byId("earlier").replaceChildren();
  beside.hidden = byId("stale").hidden = true;
}

/** A new query ends the conversation. Other ticks and choices hold for its next question. */
function changed({ target }) {
  const { q, ask: asking, k, weak } = form.elements;
  k.value = weak.value = "";
  if (target !== q) return;
  if (asking.value) setAddress(ownAddress(), "pushState");
  asking.value = "";
  forget();
}

async function openBeside(link, event) {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const { page, status } = await fetchPage(link.href).catch(() => ({}));
  if (!page) return notify(document.body.dataset.unreachable, "error");
  const parts = page.querySelectorAll(status === 200 ? "main article > :is(.lost, .prose, .grid, .lines, .paper)" : "#failure p");
  beside.lastElementChild.replaceChildren(...parts);
  Object.assign(beside.querySelector("a"), { href: link.href, textContent: page.title.split(" · ")[0] });
  beside.querySelector("button").onclick = () => ((beside.hidden = true), link.focus());
  beside.hidden = false;
  beside.focus({ preventScroll: true });
  beside.querySelector("#at")?.scrollIntoView({ block: "center", inline: "center" });
}

/** A path may be listed twice: among the ticked, and in its folder. */
function showTicks(changed) {
  const boxes = [...form.querySelectorAll("[name=in]")];
  for (const box of boxes) if (box.value === changed?.value) box.checked = changed.checked;
  const ticked = new Set(boxes.filter((box) => box.checked).map((box) => box.value));
  for (const box of boxes) box.checked = ticked.has(box.value);
  byId("ticked").textContent = ticked.size || "";
}

/** What is ticked stays in view, above what the filter finds. */
async function pick(field) {
  const mine = (picking = fetchPage(`${field.dataset.picks}?${new URLSearchParams({ q: field.value })}`));
  const { page, status } = await mine;
  if (mine !== picking || status !== 200) return;
  const ticked = new Map([...form.querySelectorAll("[name=in]:checked")].map((box) => [box.value, box]));
  const rows = [...ticked].map(([path, box]) => {
    const row = Object.assign(document.createElement("label"), { className: "tick" });
    row.append(box, path);
    return row;
  });
  byId("picked").replaceChildren(...rows);
  byId("pickable").replaceChildren(...page.body.children);
  showTicks();
}

if (form) {
  form.addEventListener("input", changed);
  form.addEventListener("loaded", () => showTicks());
  new MutationObserver(showStale).observe(hits, { attributeFilter: ["data-learned"] });
  on("input", "#search [name=in]", showTicks);
  on("input", "[data-picks]", pick);
  on("click", "#asker", ask);
  on("click", "#stale button", () => (answer.replaceChildren(), showStale(), catchUp()));
  on("click", "#answer .cite", openBeside);
  on("click", "#scope a", (link) => (link.search = queryOf(form).replace(/[?&]in=[^&]*/g, "")));

  on("submit", "#follow-up", (followUp, event) => {
    event.preventDefault();
    const value = followUp.elements.question.value.trim();
    if (!value) return;
    byId("earlier").append(Object.assign(document.createElement("input"), { type: "hidden", name: "then", value }));
    followUp.reset();
    setAddress(location.pathname + queryOf(form));
    catchUp();
  });

  on("keydown", "body", (_, event) => {
    if (event.key === "Escape" && !beside.hidden) beside.querySelector("button").click();
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.target.closest("dialog")) return;
    event.preventDefault();
    if (event.target.closest("#follow-up")) byId("follow-up").requestSubmit();
    else ask();
  });

  on("click", "#hits [data-sets]", async ({ dataset, value }) => {
    const known = document.querySelectorAll(".hit").length;
    const field = form.elements[dataset.sets];
    field.value = value;
    if (field.name === "q") return field.focus(), field.dispatchEvent(new Event("input", { bubbles: true }));
    await narrow(form);
    document.querySelectorAll(".hit")[known]?.focus({ preventScroll: true });
  });

  on("click", "#hits a, #answer a, #beside a", (link) => {
    keepAnswer();
    keep({ followed: link.getAttribute("href") });
  });

  const isReload = performance.getEntriesByType("navigation")[0].type === "reload";
  if (form.elements.ask.value && form.elements.q.value.trim()) {
    if (kept.answer && kept.lang === lang && !isReload) [answer.innerHTML, learned] = [kept.answer, kept.learned];
    catchUp();
  }
  document.querySelector(`.hit[href="${CSS.escape(kept.followed ?? "")}"]`)?.focus({ preventScroll: true });
}
