const NOTICE_MS = 6000;

/** Listen on the document, so that parts which are replaced later need no listeners of their own. */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

export function notify(text, tone = "done") {
  const notices = document.getElementById("notices");
  const notice = Object.assign(document.createElement("p"), { className: tone, textContent: text });
  notices.append(notice);
  // Shown anew, it lies above a dialog that was opened since.
  notices.togglePopover(false);
  notices.togglePopover(true);
  setTimeout(() => notice.remove(), tone !== "done" ? 2 * NOTICE_MS : NOTICE_MS);
  return notice;
}

/** Post to an action, and give its outcome. A failure is thrown with a message for the person. */
export async function post(address, body) {
  const response = await fetch(address, { method: "POST", body }).catch(() => {
    throw new Error(document.body.dataset.unreachable);
  });
  if (response.headers.get("content-type") !== "application/json") throw new Error(await response.text());
  const outcome = await response.json();
  if (outcome.error) throw new Error(outcome.error);
  return outcome;
}
