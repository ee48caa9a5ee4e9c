// A form with data-narrows replaces that part of the page as one types.

import { setAddress } from "./address.js";
import { notify, on } from "./dom.js";
import { morph } from "./morph.js";
import { fetchPage } from "./prepare.js";

const TYPING_PAUSE_MS = 120;
let timer, pending;

export function queryOf(form) {
  const pairs = [...new FormData(form)].filter(([, value]) => value);
  const given = new Set(pairs.map((pair) => new URLSearchParams([pair]).toString()));
  return given.size ? `?${[...given].join("&")}` : "";
}

/** What an older query found never stays. If there is no reply now, the region catches up later. */
export async function narrow(form) {
  clearTimeout(timer);
  pending?.abort();
  pending = new AbortController();
  const address = location.pathname + queryOf(form);
  const region = document.getElementById(form.dataset.narrows);
  setAddress(address);
  region.ariaBusy = document.querySelector("#daemon-down:not([hidden])") ? null : true;
  if (!region.ariaBusy) return region.replaceChildren();
  try {
    const { page } = await fetchPage(address, pending.signal);
    const fresh = page.getElementById(region.id);
    region.ariaBusy = null;
    if (!fresh) return region.replaceChildren(page.querySelector("#failure .empty") ?? page.body.textContent);
    document.title = page.title;
    morph(region, fresh);
  } catch (error) {
    if (error.name === "AbortError") return;
    region.ariaBusy = null;
    region.replaceChildren();
    notify(document.body.dataset.unreachable, "error");
  }
}

function soon(form, event) {
  // While Chinese is being composed, the field holds its spelling and not yet its words.
  if (event.isComposing) return;
  clearTimeout(timer);
  timer = setTimeout(narrow, TYPING_PAUSE_MS, form);
}

on("input", "form[data-narrows]", soon);
on("compositionend", "form[data-narrows]", soon);

on("submit", "form[data-narrows]", (form, event) => {
  event.preventDefault();
  narrow(form);
});
