// Brings an element in line with a newer copy. What is unchanged stays the same node, and so keeps
// its focus, selection, scroll position and half-typed value.

// How far ahead an unchanged node is looked for.
const REACH = 60;
// The browser sets these, so the server's copy lacks them.
const KEPT = ["open", "aria-busy", "aria-describedby", "data-src"];

export function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  if (fresh.dataset?.loads && !old.dataset.loads) return; // It has been filled since.
  copyAttributes(old, fresh);
  const wanted = [...fresh.childNodes];
  let next = old.firstChild;
  wanted.forEach((node, index) => {
    const kept = findAhead(next, (each) => isSame(each, node)) ?? (canBecome(next, node, wanted, index) ? next : null);
    if (!kept) {
      old.insertBefore(node, next);
      glow(node);
      return;
    }
    for (; next !== kept; next = dropped(next));
    morph(kept, node);
    next = kept.nextSibling;
  });
  for (; next; next = dropped(next));
}

function dropped(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

function findAhead(node, test) {
  for (let steps = 0; node && steps < REACH; steps++, node = node.nextSibling) {
    if (test(node)) return node;
  }
  return null;
}

function isSame(old, fresh) {
  if (fresh.nodeType !== Node.ELEMENT_NODE || old.nodeName !== fresh.nodeName) return false;
  if (fresh.id) return old.id === fresh.id;
  return old.isEqualNode(fresh);
}

function canBecome(old, fresh, wanted, index) {
  if (old?.nodeName !== fresh.nodeName || old.id || fresh.id) return false;
  return !wanted.slice(index + 1, index + REACH).some((later) => isSame(old, later));
}

function copyAttributes(old, fresh) {
  for (const { name } of [...old.attributes]) {
    if (!KEPT.includes(name) && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
}

function glow(node) {
  if (!node.animate || !node.closest("[data-shows-changes]")) return;
  const colour = getComputedStyle(node).getPropertyValue("--mark");
  node.animate({ backgroundColor: [colour, "transparent"] }, { duration: 2500, easing: "ease-in" });
}
