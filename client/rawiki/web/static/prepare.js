// What only the browser can know: how long ago a moment is, and whether it can show a PDF.

const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60]];
const LONG_AGO_SECONDS = 7 * 86400;
const relative = new Intl.RelativeTimeFormat(document.documentElement.lang, { numeric: "auto" });

function ago(time) {
  const seconds = (Date.now() - Date.parse(time.dateTime)) / 1000;
  if (seconds > LONG_AGO_SECONDS) return time.title.slice(0, 10);
  const [unit, length] = UNITS.find(([, length]) => seconds >= length) ?? [];
  return unit ? relative.format(-Math.floor(seconds / length), unit) : document.body.dataset.justNow;
}

export function prepare(page) {
  for (const time of page.querySelectorAll("time[data-ago]")) time.textContent = ago(time);
  if (!navigator.pdfViewerEnabled) return;
  for (const frame of page.querySelectorAll("[data-pdf][hidden]")) {
    frame.src = frame.dataset.pdf;
    frame.hidden = false;
  }
}

export async function fetchPage(address, signal) {
  const response = await fetch(address, { signal });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  prepare(page);
  return { page, status: response.status };
}
