// Who is this? The browser holds the picture, and sends it again for each face that is asked about.
import { post } from "./actions.js";
import { on, one } from "./dom.js";
import { fromTemplate, showToast } from "./toast.js";

let picture;
let turn = 0;

async function ask(file, face = "") {
  const form = one("#drop");
  if (!form || !file) return;
  if (file.size > form.dataset.mostBytes) return showToast(fromTemplate(one("template", form)));
  const mine = ++turn;
  const body = new FormData();
  body.set("picture", file);
  body.set("face", face);
  document.body.ariaBusy = true;
  const answer = await post(form, body);
  if (mine !== turn) return;
  document.body.ariaBusy = null;
  if (answer.matches(".problem")) return showToast(answer);
  picture = file;
  one("#toasts").replaceChildren();
  one("#answer").replaceChildren(answer);
  one("[aria-pressed=true]", answer).focus({ preventScroll: true });
}

on("click", "#choose", () => one("#picture").click());
on("click", "[data-face]", (_, button) => ask(picture, button.dataset.face));
on("change", "#picture", (_, input) => {
  ask(input.files[0]);
  input.value = ""; // so that the same file can be chosen again
});

addEventListener("paste", (event) => ask(event.clipboardData.files[0]));
addEventListener("dragover", (event) => one("#drop") && event.preventDefault());
addEventListener("drop", (event) => {
  if (one("#drop")) event.preventDefault();
  ask(event.dataTransfer.files[0]);
});
