// Moving and selecting in a grid. With nothing selected, an action is about the current tile.
import { ARROWS, all, isChord, isShortcut, isTyping, on, one } from "./dom.js";
import { say } from "./toast.js";

let anchor; // where a range starts

const tiles = () => all(".tile");
const box = (tile) => one("[type=checkbox]", tile);
const checked = () => tiles().filter((tile) => box(tile).checked);
export const current = () => one(".tile[data-current]");
const targets = () => (checked().length ? checked() : all(".tile[data-current]"));

export function hasSelection() {
  if (!targets().length) say("Select something first: click its circle, or use the arrow keys and Space.");
  return targets().length > 0;
}

/** The values that an action is about. The focus goes on to the next tile, for the next key. */
export function takeSelection() {
  if (!hasSelection()) return [];
  const taken = new Set(targets());
  const last = tiles().findLastIndex((tile) => taken.has(tile));
  const rest = (some) => some.filter((tile) => !taken.has(tile));
  const next = rest(tiles().slice(last))[0] ?? rest(tiles()).at(-1);
  select(tiles(), false);
  if (next) focusOn(next);
  return [...taken].map((tile) => box(tile).value);
}

function focusOn(tile) {
  one("a", tile).focus({ preventScroll: true });
  tile.scrollIntoView({ block: "nearest" });
}

function select(some, state) {
  for (const tile of some) box(tile).checked = state;
  showState();
}

function between(first, second) {
  const every = tiles();
  const [from, to] = [every.indexOf(first), every.indexOf(second)].sort((a, b) => a - b);
  return from < 0 ? [second] : every.slice(from, to + 1);
}

function toggle(tile, state, asRange) {
  select(asRange ? between(anchor, tile) : [tile], asRange || state);
  anchor = tile;
}

function showState() {
  const count = checked().length;
  const entry = current() ?? one(".tile");
  for (const link of all(".tile > a[tabindex='0']")) link.tabIndex = -1;
  if (entry) one("a", entry).tabIndex = 0;
  for (const label of all("#select-all span")) label.textContent = count ? `${count} selected: clear` : "Select all";
}

function step(tile, [across, down]) {
  const every = tiles();
  const columns = getComputedStyle(one("#grid")).gridTemplateColumns.split(" ").length;
  const place = every.indexOf(tile) + across + down * columns;
  return place < 0 ? tile : (every[place] ?? every.at(-1));
}

document.addEventListener("keydown", (event) => {
  if (!one(".tile") || one("dialog[open]")) return;
  const tile = event.target.closest(".tile");
  if (event.target.matches("#search") && ["Enter", "ArrowDown"].includes(event.key)) focusOn(one(".tile"));
  else if (isChord(event, "a") && !isTyping(event)) select(tiles(), true);
  else if (!isShortcut(event)) return;
  else if (event.key in ARROWS) {
    const inSight = tiles().find((other) => other.getBoundingClientRect().top > 100);
    const next = tile ? step(tile, ARROWS[event.key]) : (current() ?? inSight ?? one(".tile"));
    if (event.shiftKey && tile) select(between(tile, next), true);
    focusOn(next);
  } else if (event.key === " " && tile) toggle(tile, !box(tile).checked, event.shiftKey);
  else if (event.key === "Escape") select(tiles(), false);
  else return;
  event.preventDefault();
});

on("focusin", ".tile", (_, tile) => {
  current()?.removeAttribute("data-current");
  tile.setAttribute("data-current", "");
  showState();
});

on("click", ".tile > [type=checkbox]", (event, input) => toggle(input.parentNode, input.checked, event.shiftKey));

on("click", ".tile > a", (event, link) => {
  const tile = link.parentNode;
  const isByPointer = event.detail > 0;
  if (isByPointer && (event.shiftKey || checked().length)) {
    event.preventDefault();
    toggle(tile, !box(tile).checked, event.shiftKey);
  } else history.replaceState({ tile: tile.id }, ""); // for coming back to it
});

on("click", "#select-all", () => select(tiles(), !checked().length));

on("click", "#compare", (_, button) => {
  const people = checked().map((tile) => box(tile).value);
  if (people.length === 2) location.assign(`${button.dataset.href}?people=${people}`);
  else say("Select the two people to merge: click their circles, or use the arrow keys and Space.");
});

document.addEventListener("drawn", showState);
document.addEventListener(
  "drawn",
  () => {
    const left = document.getElementById(history.state?.tile);
    if (left) focusOn(left);
  },
  { once: true },
);
