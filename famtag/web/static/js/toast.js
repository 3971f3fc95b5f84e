import { isTyping, one } from "./dom.js";

const SHOWN_MS = 8000;
let timer;

/** Problems and notices stay until they are dismissed, since they take reading. */
export function showToast(toast) {
  clearTimeout(timer);
  one("#toasts").replaceChildren(toast);
  if (!one(".notice", toast)) timer = setTimeout(() => toast.remove(), SHOWN_MS);
}

export function say(text) {
  showToast(Object.assign(document.createElement("div"), { className: "toast", textContent: text }));
}

export const fromTemplate = (template) => template.content.firstElementChild.cloneNode(true);
export const unreachable = () => fromTemplate(one("#unreachable"));

// The Esc that leaves a field keeps the toast, whose keys work only outside one.
document.addEventListener("keydown", (event) => event.key === "Escape" && !isTyping(event) && one("#toasts").replaceChildren());
document.addEventListener("pointerdown", (event) => event.target.closest("#toasts") || one(".toast.problem")?.remove());
