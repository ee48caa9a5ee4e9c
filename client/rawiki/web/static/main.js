import "./actions.js";
import "./diagram.js";
import "./import.js";
import "./keys.js";
import "./narrow.js";
import "./passage.js";
import "./search.js";
import "./tree.js";
import "./unfold.js";
import { followAddress } from "./address.js";
import { on } from "./dom.js";
import { connect } from "./live.js";
import { prepare } from "./prepare.js";

const YEAR_SECONDS = 365 * 24 * 3600;
const CLOCK_MS = 30_000;

// Cookies, because they reach the server and outlive the port, which changes at each start.
function remember(name, value) {
  document.cookie = `rawiki-${name}=${value}; path=/; max-age=${YEAR_SECONDS}; samesite=strict`;
}

on("click", "[data-language]", (button) => {
  remember("language", button.dataset.language);
  location.reload();
});

on("click", "[data-switches-theme]", () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
  remember("theme", dataset.theme);
});

on("click", ".side-switch", (button) => {
  button.ariaExpanded = button.ariaExpanded !== "true";
});

on("click", "body", (_, event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(event.target);
});

followAddress();

const side = document.getElementById("side");
const current = [...(side?.querySelectorAll("[aria-current]") ?? [])].at(-1);
if (current && current.offsetTop > side.clientHeight * 0.8) side.scrollTop = current.offsetTop - side.clientHeight / 2;

prepare(document);
setInterval(() => prepare(document), CLOCK_MS);
connect();
