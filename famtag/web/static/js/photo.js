// Drawing a box around a missed face, by dragging or with the keys, and pairing each box with its name.
import { send } from "./actions.js";
import { ARROWS, all, enter, on, one } from "./dom.js";

const SMALLEST = 8; // of the 1,000 units along the photo; a smaller drag is a click
const STEP = 10;
const FIRST_SIZE = 120;

const outline = document.createElementNS("http://www.w3.org/2000/svg", "rect");
outline.classList.add("drawing");
outline.dataset.own = "";
let corners; // of the box being drawn: x, y, x, y

const size = () => one("#canvas").viewBox.baseVal;

/** Left, top, right and bottom, kept inside the photo. */
function sides() {
  const [xs, ys] = [size().width, size().height].map((length, axis) =>
    [corners[axis], corners[axis + 2]].map((at) => Math.min(Math.max(at, 0), length)).sort((a, b) => a - b),
  );
  return [xs[0], ys[0], xs[1], ys[1]];
}

function show(drawn) {
  corners = drawn;
  if (!corners) return outline.remove();
  const [x, y, right, bottom] = sides();
  for (const pair of Object.entries({ x, y, width: right - x, height: bottom - y })) outline.setAttribute(...pair);
  one("#canvas").append(outline);
}

function finish() {
  const [left, top, right, bottom] = sides();
  const { width, height } = size();
  const box = [left / width, top / height, right / width, bottom / height];
  show(undefined);
  if (Math.min(right - left, bottom - top) < SMALLEST) return;
  send(one("#add-face"), { complete: (fields) => box.forEach((side) => fields.append("box", side)) });
}

function pointed(event) {
  const { x, y } = new DOMPoint(event.x, event.y).matrixTransform(one("#canvas").getScreenCTM().inverse());
  return [x, y];
}

on("pointerdown", "#canvas", (event, canvas) => {
  const isScrolling = event.pointerType === "touch" && !corners;
  if (!one("#add-face") || event.button || isScrolling || event.target.closest(".box")) return;
  canvas.setPointerCapture(event.pointerId);
  show([...pointed(event), ...pointed(event)]);
});

const isDragging = (event, canvas) => corners && canvas.hasPointerCapture(event.pointerId);
on("pointermove", "#canvas", (event, canvas) => isDragging(event, canvas) && show([...corners.slice(0, 2), ...pointed(event)]));
on("pointerup", "#canvas", (event, canvas) => isDragging(event, canvas) && finish());

on("click", "#draw", () => {
  const [x, y] = [(size().width - FIRST_SIZE) / 2, (size().height - FIRST_SIZE) / 2];
  show([x, y, x + FIRST_SIZE, y + FIRST_SIZE]);
  one("#canvas").focus();
});

on("keydown", "#canvas", (event) => {
  if (!corners) return;
  if (event.key in ARROWS) {
    show(sides().map((side, at) => side + (event.shiftKey && at < 2 ? 0 : STEP * ARROWS[event.key][at % 2])));
  } else if (event.key === "Enter") finish();
  else if (event.key === "Escape") show(undefined);
  else return;
  event.preventDefault();
});

on("focusout", "#canvas", () => show(undefined));

on("click", ".box", (_, box) => enter(document.getElementById(box.dataset.field)));

for (const type of ["focusin", "pointerover"]) {
  on(type, ".sitter", (_, row) => all(".box").forEach((box) => box.classList.toggle("marked", box.id === row.dataset.box)));
}
