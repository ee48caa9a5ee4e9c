// An exported site's search of titles and aliases.

import { on } from "./dom.js";

const field = document.getElementById("q");
const rows = [...document.querySelectorAll("[data-names]")];
const folded = (text) => text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "");

function narrow() {
  const words = folded(field.value).split(/[\s_-]+/).filter(Boolean);
  for (const row of rows) {
    const names = folded(row.dataset.names).replace(/[\s_-]+/g, "");
    row.hidden = !words.every((word) => names.includes(word));
  }
  document.getElementById("main")?.toggleAttribute("hidden", words.length > 0);
  document.getElementById("nothing").hidden = rows.some((row) => !row.hidden);
}

if (rows.length) {
  field.value = new URLSearchParams(location.search).get("q") ?? "";
  on("input", "#q", narrow);
  narrow();
}
