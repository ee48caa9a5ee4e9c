// A form with data-narrows replaces that part of the page as one types. The search form also asks.

import { notify, on, post } from "./dom.js";
import { morph } from "./morph.js";
import { fetchPage } from "./prepare.js";

const TYPING_PAUSE_MS = 120;
let timer, pending;
let questions = 0;

function queryOf(form) {
  const given = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  return given.size ? `?${given}` : "";
}

async function narrow(form) {
  clearTimeout(timer);
  pending?.abort();
  pending = new AbortController();
  const address = location.pathname + queryOf(form);
  const region = document.getElementById(form.dataset.narrows);
  try {
    const { page } = await fetchPage(address, pending.signal);
    const fresh = page.getElementById(region.id);
    if (!fresh) return notify(page.querySelector("#failure p")?.textContent ?? page.body.textContent, "error");
    history.replaceState(null, "", address);
    document.title = page.title;
    morph(region, fresh);
  } catch (error) {
    if (error.name !== "AbortError") notify(document.body.dataset.unreachable, "error");
  }
}

function soon(form, event) {
  // While Chinese is being composed, the field holds its spelling and not yet its words.
  if (event.isComposing || event.target.id === "scope") return;
  clearTimeout(timer);
  timer = setTimeout(narrow, TYPING_PAUSE_MS, form);
}

async function ask(form) {
  const question = form.elements.q.value.trim();
  if (!question) return form.elements.q.focus();
  const answer = document.getElementById("answer");
  const mine = ++questions;
  answer.replaceChildren(document.getElementById("asking").content.cloneNode(true));
  const outcome = await post("/ask", JSON.stringify({ question, kb: document.body.dataset.kb || null })).catch(
    (error) => notify(error.message, "error"),
  );
  if (mine === questions) answer.innerHTML = outcome?.html ?? "";
}

on("input", "form[data-narrows]", soon);
on("compositionend", "form[data-narrows]", soon);

on("submit", "form[data-narrows]", (form, event) => {
  event.preventDefault();
  narrow(form);
});

on("input", "#search [name=q]", () => {
  questions++;
  document.getElementById("answer").replaceChildren();
});

on("change", "#scope", (scope) => location.assign(scope.value + queryOf(scope.form)));
on("click", "#ask", (button) => ask(button.form));

on("keydown", "#search", (form, event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  ask(form);
});
