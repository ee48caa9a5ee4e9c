// Pointing at a citation, or tabbing to it, shows its quotation in the source's own context.

import { on } from "./dom.js";

const GAP = 8;
// Long enough to move the pointer from the citation onto the passage.
const LINGER_MS = 200;
const passage = document.getElementById("passage");
let timer;

function show(citation) {
  clearTimeout(timer);
  passage.replaceChildren(...document.getElementById(citation.dataset.cite).cloneNode(true).children);
  citation.setAttribute("aria-describedby", passage.id);
  passage.hidden = false;
  const box = citation.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = passage;
  const fitsBelow = box.bottom + height + 2 * GAP < innerHeight || box.top < height + GAP;
  const left = Math.min(box.left - width / 2, document.documentElement.clientWidth - width - GAP);
  passage.style.left = `${scrollX + Math.max(GAP, left)}px`;
  passage.style.top = `${scrollY + (fitsBelow ? box.bottom + GAP : box.top - height - GAP)}px`;
}

function hideSoon() {
  clearTimeout(timer);
  timer = setTimeout(() => (passage.hidden = true), LINGER_MS);
}

on("pointerover", "[data-cite]", show);
on("focusin", "[data-cite]", show);
on("pointerover", "#passage", () => clearTimeout(timer));
on("pointerout", "[data-cite], #passage", hideSoon);
on("focusout", "[data-cite]", hideSoon);
on("keydown", "body", (_, { key }) => key === "Escape" && (passage.hidden = true));
