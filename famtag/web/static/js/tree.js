// Panning and zooming the tree, and stepping through its dashed links.
import { ARROWS, all, drop, isShortcut, on, one } from "./dom.js";
import { swap } from "./page.js";

const [SMALLEST, LARGEST, LARGEST_FIT] = [0.1, 3, 1.3];
const READABLE = 0.55;
const [STEP_PX, CLICK_PX, EDGE_PX] = [80, 5, 60];

const camera = { x: 0, y: 0, scale: 1 };
const pointers = new Map();
let fitted; // which tree the camera was set for
let isMoved = false;
let dragged = 0;
let lastAsked = 0;

const frame = () => one("#view").getBoundingClientRect();

function pan(across, down) {
  camera.x += across;
  camera.y += down;
  isMoved = true;
  one("#drawing").style.transform = `translate(${camera.x}px, ${camera.y}px) scale(${camera.scale})`;
}

/** The point that is given stays where it is. */
function zoom(factor, x = frame().x + frame().width / 2, y = frame().y + frame().height / 2) {
  const change = Math.min(Math.max(camera.scale * factor, SMALLEST), LARGEST) / camera.scale;
  camera.scale *= change;
  pan((x - frame().x - camera.x) * (1 - change), (y - frame().y - camera.y) * (1 - change));
}

function fit(least = 0) {
  const [width, height] = ["width", "height"].map((side) => one("#drawing").getAttribute(side));
  const scale = Math.max(Math.min(frame().width / width, frame().height / height, LARGEST_FIT), least);
  Object.assign(camera, { x: 0, y: 0, scale });
  pan((frame().width - width * scale) / 2, (frame().height - height * scale) / 2);
  bringIntoView(one(".member.centre"));
  isMoved = !least; // asking for the whole tree counts as moving it
}

function bringIntoView(element) {
  const [outer, inner] = [frame(), element.getBoundingClientRect()];
  const [x, y] = [inner.x + inner.width / 2 - outer.x, inner.y + inner.height / 2 - outer.y];
  const shift = (at, length) => (at < EDGE_PX || at > length - EDGE_PX ? length / 2 - at : 0);
  if (shift(x, outer.width) || shift(y, outer.height)) pan(shift(x, outer.width), shift(y, outer.height));
}

function frameTree() {
  const shows = one("#view")?.dataset.shows;
  if (shows && (shows !== fitted || !isMoved)) fit(READABLE);
  fitted = shows;
  all(".line.opened").slice(-1).forEach(bringIntoView);
}

document.addEventListener("drawn", frameTree);
addEventListener("resize", frameTree);

on("pointerdown", "#view", (event) => {
  pointers.set(event.pointerId, event);
  dragged = 0;
});

addEventListener("pointermove", (event) => {
  const before = pointers.get(event.pointerId);
  if (!before) return;
  const other = [...pointers.values()].find((pointer) => pointer !== before);
  const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
  if (other) zoom(apart(event, other) / apart(before, other), other.x, other.y);
  else pan(event.x - before.x, event.y - before.y);
  dragged += apart(event, before);
  pointers.set(event.pointerId, event);
});

for (const type of ["pointerup", "pointercancel"]) addEventListener(type, (event) => pointers.delete(event.pointerId));
on("dragstart", "#view", (event) => event.preventDefault());

// The end of a drag is no click.
on("click", "#view", (event) => dragged > CLICK_PX && event.detail && drop(event), { capture: true });

const turnWheel = (event) => {
  event.preventDefault();
  const isPinch = event.ctrlKey;
  zoom(Math.exp(-event.deltaY / (isPinch ? 100 : 500)), event.x, event.y);
};
on("wheel", "#view", turnWheel, { passive: false });

on("click", "[data-zoom]", (_, { dataset }) => (dataset.zoom === "fit" ? fit() : zoom(Number(dataset.zoom))));
on("focusin", "#drawing a", (_, link) => link.matches(":focus-visible") && bringIntoView(link));

document.addEventListener("keydown", (event) => {
  if (!one("#view") || !isShortcut(event) || !(event.key in ARROWS)) return;
  event.preventDefault();
  pan(...ARROWS[event.key].map((way) => -way * STEP_PX));
});

// A link that was answered has left the list, so the next one has taken its place.
on("click", "#next-link", () => {
  const links = all("[data-asks]");
  const opened = links.findLastIndex((link) => link.matches(".opened"));
  lastAsked = (opened < 0 ? lastAsked : opened + 1) % links.length;
  swap(links[lastAsked].getAttribute("href"));
});
