// Sending a form: one at a time and in order, so that typing never has to wait for the library.
import { all, on, one, parsed } from "./dom.js";
import { takeSelection } from "./grid.js";
import { draw, isSwapping, withValue } from "./page.js";
import { showToast, unreachable } from "./toast.js";

let queue = Promise.resolve();
let waiting = 0;
let answering = 0; // of those waiting, the ones that may bring another question
let isBehind = false; // the page does not show the last edit, since more were waiting

/** Resolves when everything that was sent so far is saved. */
export const saved = () => queue;

/** The element that the server answers with, which has the class "problem" if it refused. */
export async function post(form, body) {
  try {
    // Under the page's own policy, which sends no referrer, a browser may withhold the Origin that the server checks.
    const response = await fetch(form.action, { method: "POST", body, referrerPolicy: "same-origin" });
    return response.status === 403 ? unreachable() : parsed(await response.text()).firstElementChild;
  } catch {
    return unreachable();
  }
}

/** `complete` may add to the fields just before they go. */
export function send(form, { submitter, complete, keepsQuestion = false } = {}) {
  if ((answering || isSwapping()) && form.matches("[data-waits]")) return; // the next question is not on the screen yet
  const fields = new URLSearchParams(new FormData(form, submitter));
  form.closest("dialog")?.close();
  if (form.matches("[data-selection]")) {
    const selected = takeSelection();
    if (!selected.length) return;
    selected.forEach((value) => fields.append("selected", value));
  }
  document.body.ariaBusy = ++waiting > 0;
  if (!keepsQuestion) answering++;
  queue = queue
    .then(() => run(form, fields, complete))
    .catch(() => showToast(unreachable()))
    .finally(() => {
      if (!keepsQuestion) answering--;
      if (!--waiting) document.body.ariaBusy = null;
    });
}

async function run(form, fields, complete) {
  await complete?.(fields);
  // The page's Undo means the latest edit, which may have been waiting in line when the key was pressed.
  const isLate = form.matches("[data-late]");
  if (isLate && isBehind) await draw();
  const toast = await post(form, isLate ? new URLSearchParams(new FormData(form)) : fields);
  const { go, focus, person } = toast.dataset;
  const url = go ?? (person && form.dataset.remember ? withValue(form.dataset.remember, person) : undefined);
  showToast(toast);
  for (const field of all("input:not([type=hidden])", form)) field.ariaInvalid = toast.matches(".problem") || null;
  isBehind = waiting > 1 && !url && !focus;
  if (!isBehind) await draw(url);
  if (focus) document.getElementById(focus)?.focus();
}

/** For work that can take minutes, and that edits need not wait for. */
async function sendAside(form) {
  const button = one("button", form);
  if (button.disabled) return;
  button.disabled = true;
  const problem = await post(form, new URLSearchParams(new FormData(form)));
  if (problem) showToast(problem);
  await saved();
  await draw();
}

on("submit", "form[method=post]", (event, form) => {
  event.preventDefault();
  if (form.matches("[data-aside]")) sendAside(form);
  else if (!form.matches("[data-on-change]")) send(form, { submitter: event.submitter });
});

on("change", "form[data-on-change]", (_, form) => send(form));
on("input", "[aria-invalid]", (_, field) => (field.ariaInvalid = null));

// Only as a page opens: later, it could change a question while the user is answering it.
document.addEventListener("drawn", () => all("form[data-at-once]").forEach(sendAside), { once: true });
