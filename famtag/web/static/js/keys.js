// Shortcuts. Pressing the `data-key` of an element does what clicking it does; the help lists those on the page.
import { all, drop, enter, isChord, isTyping, keyOf, leave, on, one } from "./dom.js";
import { hasSelection } from "./grid.js";

function press(element) {
  if (element.matches("input")) enter(element);
  else element.click();
}

const withKeys = (within) => all("[data-key]", within).filter((element) => element.checkVisibility());

// These go before every other listener. While an input method composes a word, Enter, Esc and the arrows are its own.
// Safari sends the Enter that ends the word after the composition, and tells it only by its code.
const isComposing = (event) => isTyping(event) && (event.isComposing || event.keyCode === 229);
addEventListener("keydown", (event) => isComposing(event) && event.stopPropagation(), { capture: true });

// A held Enter, or the second half of a double click, would be about the next face, question or edit.
on("keydown", "*", (event) => event.repeat && event.key === "Enter" && drop(event), { capture: true });
on("click", "form[method=post] button, a[data-swap]", (event) => event.detail > 1 && drop(event), { capture: true });

// On the window, so that a grid, a field or a box that is being drawn has the key first.
addEventListener("keydown", (event) => {
  const isUntouched = !isTyping(event) || event.target.value === event.target.defaultValue;
  if (isChord(event, "z") && isUntouched) {
    event.preventDefault();
    if (!event.repeat) one("#undo").requestSubmit();
  }
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  if (isTyping(event)) {
    if (event.key === "Escape" && !one("dialog[open]")) giveUp(event.target);
    return;
  }
  const element = withKeys(one("dialog[open]") ?? document).find(({ dataset }) => dataset.key === keyOf(event));
  if (element) event.preventDefault();
  // A key that is held down must not answer the questions that follow.
  if (element && !event.repeat) press(element);
});

function giveUp(field) {
  if (field.matches("input:not([type=search])")) Object.assign(field, { value: field.defaultValue, ariaInvalid: null });
  leave(field);
}

function listKeys() {
  const lists = { page: one("#page-keys"), common: one("#common-keys") };
  Object.values(lists).forEach((list) => list.replaceChildren());
  for (const element of withKeys(document)) {
    const [term, key, meaning] = ["dt", "kbd", "dd"].map((tag) => document.createElement(tag));
    const words = [...element.childNodes].filter((node) => node.nodeName !== "KBD").map((node) => node.textContent);
    key.textContent = element.dataset.key.replace("Escape", "Esc").replace(/^./, (letter) => letter.toUpperCase());
    meaning.textContent = element.ariaLabel ?? words.join("");
    term.append(key);
    lists[element.matches("[data-everywhere]") ? "common" : "page"].append(term, meaning);
  }
}

on("click", "[data-opens]", (_, button) => {
  if (button.matches("[data-selection]") && !hasSelection()) return;
  const dialog = document.getElementById(button.dataset.opens);
  if (dialog.id === "help") listKeys();
  all("form", dialog).forEach((form) => form.reset());
  dialog.showModal();
});

on("pointerdown", "dialog", (event, dialog) => {
  const { left, right, top, bottom } = dialog.getBoundingClientRect();
  const isOutside = event.x < left || event.x > right || event.y < top || event.y > bottom;
  if (event.target === dialog && isOutside) dialog.close();
});
