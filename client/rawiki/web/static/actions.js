// A button or form with data-post sends its data-args, and its fields, as one of the daemon's requests.

import { notify, on, post } from "./dom.js";
import { refresh } from "./live.js";

function argumentsOf(element) {
  const values = JSON.parse(element.dataset.args ?? "{}");
  for (const field of element.elements ?? []) {
    const isList = field.name.endsWith("[]");
    const isOption = field.type === "radio" || (isList && field.type === "checkbox");
    const value = isOption ? field.value : field.type === "checkbox" ? field.checked : field.value.trim();
    if (!field.name || (isOption && !field.checked) || (value === "" && "optional" in field.dataset)) continue;
    const [name, inner] = field.name.split(".");
    if (inner) values[name] = { ...values[name], [inner]: value };
    else if (isList) (values[name.slice(0, -2)] ??= []).push(value);
    else values[name] = value;
  }
  return values;
}

async function act(element) {
  if (element.ariaBusy) return;
  const { post: address, fills, leadsTo } = element.dataset;
  const problem = element.querySelector(".form-error");
  problem?.replaceChildren();
  element.ariaBusy = true;
  try {
    const outcome = await post(address, JSON.stringify(argumentsOf(element)));
    const next = outcome.location ?? leadsTo;
    if (next) return leave(next, outcome.notice); // It stays busy until then.
    element.closest("#notices p")?.remove();
    if (outcome.notice) notify("", "decided").innerHTML = outcome.notice;
    if (fills) document.getElementById(fills).outerHTML = outcome.html;
    else element.closest("dialog")?.close();
    if ("onChange" in element.dataset) settle(element);
    else element.reset?.();
    refresh();
  } catch (error) {
    if (problem) problem.textContent = error.message;
    else notify(error.message, "error");
    if ("onChange" in element.dataset) element.reset();
  }
  element.ariaBusy = null;
}

function leave(address, notice) {
  if (notice) sessionStorage.notice = notice;
  location.assign(address);
}

if (sessionStorage.notice) notify("", "decided").innerHTML = sessionStorage.notice;
delete sessionStorage.notice;

/** Make what was saved the form's default, so that a later change from elsewhere shows. */
function settle(form) {
  for (const field of form.elements) {
    if (field.options) for (const option of field.options) option.defaultSelected = option.selected;
    else if (field.type === "checkbox") field.defaultChecked = field.checked;
    else field.defaultValue = field.value;
  }
  form.reset();
  if (form.matches(".renamer")) form.elements[0].blur();
}

on("click", "button[data-post]", act);

on("submit", "form[data-post]", (form, event) => {
  event.preventDefault();
  act(form);
});

on("change", "form[data-on-change]", (form) => (form.checkValidity() ? act(form) : form.reset()));

on("keydown", "form[data-on-change]", (form, event) => {
  if (event.key !== "Escape" || event.isComposing) return;
  form.reset();
  event.target.blur();
});

on("change", "[data-replaces]", async (input) => {
  const [file] = input.files;
  const button = input.closest(".button");
  button.ariaBusy = true;
  try {
    leave((await post(`${input.dataset.replaces}?${new URLSearchParams({ name: file.name })}`, file)).location);
  } catch (error) {
    notify(error.message, "error");
    [input.value, button.ariaBusy] = ["", null];
  }
});

on("focusin", ".renamer input", (field) => field.select());

on("click", "[data-opens]", ({ dataset }) => {
  const dialog = document.getElementById(dataset.opens);
  if ("owner" in dataset) dialog.querySelector("[name=bot]").value = dataset.owner;
  document.querySelector(".menu[open]")?.removeAttribute("open");
  dialog.querySelector(".form-error")?.replaceChildren();
  dialog.showModal();
});

on("click", "[data-closes]", (button) => button.closest("dialog").close());

on("click", "[data-copies]", async ({ dataset }) => {
  await navigator.clipboard.writeText(dataset.copies);
  notify(dataset.done);
});
