// Drawing the page again after a change, and loading a long grid as it scrolls.
import { all, on, one, parsed } from "./dom.js";
import { morph } from "./morph.js";
import { say, showToast, unreachable } from "./toast.js";

const POLL_MS = 4000;
let turn = 0; // an answer that a later request has overtaken is dropped
let swaps = 0;

/** Whether what is on the screen is about to be replaced, as after Skip. */
export const isSwapping = () => swaps > 0;

export const announce = () => document.dispatchEvent(new Event("drawn"));

/** This page's address with one value changed. */
export function withValue(name, value) {
  const url = new URL(location);
  if (value) url.searchParams.set(name, value);
  else url.searchParams.delete(name);
  return url;
}

export function swap(url) {
  swaps++;
  return draw(url)
    .catch(() => showToast(unreachable()))
    .finally(() => swaps--);
}

/** An edit changes how certain the other faces are. They stay where they are, under the user's hand. */
function keepOrder(old, fresh) {
  if (!old || !fresh || old.dataset.order !== fresh.dataset.order) return;
  const [before, tiles] = [all(".tile", old), all(".tile", fresh)];
  const [shown, byId] = [new Set(before.map(({ id }) => id)), new Map(tiles.map((tile) => [tile.id, tile]))];
  const staying = before.map(({ id }) => byId.get(id)).filter(Boolean);
  fresh.prepend(...tiles.map((tile) => (shown.has(tile.id) ? staying.shift() : tile)));
}

/** Shows an address in place of this one; by default, this one afresh. */
export async function draw(url = location.href) {
  const mine = ++turn;
  history.replaceState(history.state, "", url);
  const response = await fetch(url);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (mine !== turn) return;
  if (response.status === 403) throw new Error("Another run of famtag has this port.");
  if (response.status === 404) {
    if (!one(".toast")) say("What that page showed has been merged or forgotten.");
    return draw(document.documentElement.dataset.home);
  }
  keepOrder(one("#grid"), one("#grid", fresh));
  morph(one("#page"), one("#page", fresh));
  document.title = fresh.title;
  announce();
}

async function loadMore(marker) {
  const mine = turn;
  const response = await fetch(one("a", marker).href);
  const tiles = parsed(await response.text());
  if (!response.ok || mine !== turn || !marker.isConnected) return;
  marker.removeAttribute("id");
  // A scan may have moved someone across the end of the page before.
  marker.replaceWith(...[...tiles.children].filter((tile) => !document.getElementById(tile.id)));
  history.replaceState(history.state, "", withValue("count", all(".tile").length));
  announce();
}

const nearing = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => loadMore(entry.target)),
  { rootMargin: "1200px" },
);

document.addEventListener("drawn", () => {
  nearing.disconnect();
  all("#more").forEach((marker) => nearing.observe(marker));
});

on("click", "a[data-swap]", (event, link) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  swap(link.getAttribute("href"));
});

on("click", "#back", () => history.back());
on("input", "[data-sets]", (_, field) => swap(withValue(field.name, field.value)));

// A scan or a command may have changed the library meanwhile. If famtag has stopped, the next edit says so.
const catchUp = () => document.hidden || one("[aria-busy]") || draw().catch(() => {});
addEventListener("focus", catchUp);
addEventListener("pageshow", (event) => event.persisted && catchUp());
setInterval(() => one("[data-poll]") && catchUp(), POLL_MS);
