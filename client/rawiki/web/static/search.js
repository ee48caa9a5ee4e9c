// The search view: its answer, which is a step of the history, its ticked sources and its further hits.

import { keep, kept, ownAddress, setAddress } from "./address.js";
import { notify, on, post } from "./dom.js";
import { narrow, queryOf } from "./narrow.js";

const form = document.getElementById("search");
const answer = document.getElementById("answer");
const { lang } = document.documentElement;
let questions = 0;

async function ask() {
  const { q, only, ask: asking } = form.elements;
  if (!q.value.trim()) return q.focus();
  if (!asking.value) setAddress(ownAddress(), "pushState");
  asking.value = 1;
  narrow(form);
  const mine = ++questions;
  answer.replaceChildren(document.getElementById("asking").content.cloneNode(true));
  const sources = [...new Set(new FormData(form).getAll("in"))];
  const request = { question: q.value.trim(), kb: document.body.dataset.kb || null, only: only.value || null, sources };
  const outcome = await post("/ask", JSON.stringify(request)).catch((error) => notify(error.message, "error"));
  if (mine !== questions) return;
  answer.innerHTML = outcome?.html ?? "";
  keepAnswer();
}

function keepAnswer() {
  keep({ lang, answer: answer.querySelector(".busy") ? "" : answer.innerHTML });
}

function startAfresh() {
  const { ask: asking, k, weak } = form.elements;
  if (asking.value) setAddress(ownAddress(), "pushState");
  asking.value = k.value = weak.value = "";
  questions++;
  answer.replaceChildren();
}

/** A path may be listed twice: among the ticked, and in its folder. */
function showTicks(changed) {
  const boxes = [...form.querySelectorAll("[name=in]")];
  for (const box of boxes) if (box.value === changed?.value) box.checked = changed.checked;
  const ticked = new Set(boxes.filter((box) => box.checked).map((box) => box.value));
  for (const box of boxes) box.checked = ticked.has(box.value);
  document.getElementById("ticked").textContent = ticked.size || "";
}

if (form) {
  form.addEventListener("input", startAfresh);
  form.addEventListener("loaded", () => showTicks());
  on("input", "#search [name=in]", showTicks);
  on("click", "#asker", ask);
  on("click", "#scope a", (link) => (link.search = queryOf(form).replace(/[?&]in=[^&]*/g, "")));

  on("keydown", "#search", (_, event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    ask();
  });

  on("click", "#hits [data-sets]", async ({ dataset, value }) => {
    const known = document.querySelectorAll(".hit").length;
    form.elements[dataset.sets].value = value;
    await narrow(form);
    document.querySelectorAll(".hit")[known]?.focus({ preventScroll: true });
  });

  on("click", "#hits a, #answer a", (link) => {
    keepAnswer();
    keep({ followed: link.getAttribute("href") });
  });

  if (form.elements.ask.value && kept.answer && kept.lang === lang) answer.innerHTML = kept.answer;
  else if (form.elements.ask.value) ask();
  document.querySelector(`.hit[href="${CSS.escape(kept.followed ?? "")}"]`)?.focus({ preventScroll: true });
}
