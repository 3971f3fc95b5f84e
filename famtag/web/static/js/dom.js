export const one = (selector, within = document) => within.querySelector(selector);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];

/** Handles an event on anything that matches the selector, now or later. */
export function on(type, selector, handle, options) {
  const listener = (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(event, element);
  };
  document.addEventListener(type, listener, options);
}

/** In a listener that captures: as if the event had not happened. */
export function drop(event) {
  event.preventDefault();
  event.stopPropagation();
}

/** From HTML that the server made, and so escaped. */
export function parsed(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

/** Puts the user in a text field, ready to replace what it holds. */
export function enter(field) {
  field.focus({ preventScroll: true });
  field.select();
  field.scrollIntoView({ block: "nearest" });
}

/** And out of it, back to its tile if it has one. */
export function leave(field) {
  field.blur();
  field.closest(".tile")?.querySelector("a").focus();
}

export const isTyping = (event) => event.target.matches?.("input:not([type=checkbox]), select");

/** In small letters. On a keyboard without Latin letters, the letter that has that place on an English one. */
export function keyOf({ key, code }) {
  const place = /^([^ -~]|Process$)/.test(key) && /^(?:Key|Digit)(.)$/.exec(code);
  const name = place ? place[1] : key;
  return name.length === 1 ? name.toLowerCase() : name;
}

export const isChord = (event, letter) => (event.ctrlKey || event.metaKey) && !event.shiftKey && keyOf(event) === letter;

/** Whether a key press is free to be a shortcut of the page. */
export const isShortcut = (event) =>
  !(event.defaultPrevented || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey || one("dialog[open]"));

export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
