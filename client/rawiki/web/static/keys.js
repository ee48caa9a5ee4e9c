// An element with data-key is clicked by that key. Arrows move among the items of a data-list.

import { on } from "./dom.js";

const STEPS = { ArrowDown: 1, ArrowUp: -1 };
const searchBox = () => document.querySelector("#search [name=q]");

on("keydown", "body", (_, event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (key === "Escape") closeMenu(document.querySelector(".menu[open] > summary"));
  if (key in STEPS) return step(event);
  if (target.matches("select, input:not([type=checkbox], [type=radio])") || document.querySelector("dialog[open]")) return;
  const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!control) return;
  event.preventDefault();
  if (key === "/" && searchBox()) searchBox().select();
  else if (control.matches("input")) control.select();
  else control.click();
});

function closeMenu(summary) {
  summary?.click();
  summary?.focus();
}

function step(event) {
  const { key, target } = event;
  const unplaced = searchBox() && target.matches("body, main");
  const list = unplaced || target === searchBox() ? document.querySelector("#hits") : target.closest("[data-list]");
  if (!list || target.matches("select")) return;
  const items = [...list.querySelectorAll("[data-item]")].filter((item) => item.checkVisibility());
  event.preventDefault();
  const next = items.indexOf(target) + STEPS[key];
  (next < 0 ? (list.matches(".menu") ? null : searchBox()) : items[next])?.focus();
}
