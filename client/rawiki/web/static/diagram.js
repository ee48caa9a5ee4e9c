// Pointing at a row of the link picture lights up its lines and what they lead to.

import { on } from "./dom.js";

function light(spot, lit) {
  const picture = spot.closest("svg");
  picture.classList.toggle("dimmed", lit);
  spot.classList.toggle("lit", lit);
  for (const curve of picture.querySelectorAll(`[data-ends~="${spot.dataset.spot}"]`)) {
    curve.classList.toggle("lit", lit);
    for (const end of curve.dataset.ends.split(" ")) {
      picture.querySelector(`[data-spot="${end}"]`).classList.toggle("lit", lit);
    }
  }
}

for (const type of ["pointerover", "focusin"]) on(type, "[data-spot]", (spot) => light(spot, true));
for (const type of ["pointerout", "focusout"]) on(type, "[data-spot]", (spot) => light(spot, false));
