// Name fields: completion, and going on to the next person without a name.
import { saved, send } from "./actions.js";
import { all, enter, leave, on, one, parsed } from "./dom.js";
import { current } from "./grid.js";
import { swap, withValue } from "./page.js";
import { say } from "./toast.js";

const FIELD = "input[data-names]";
const list = Object.assign(document.createElement("div"), { className: "names" });
list.dataset.own = "";

// What is chosen depends only on the text and the arrow keys, and not on how soon the list arrives.
let offered;
let steps = 0;

async function offers(url) {
  await saved(); // the name before may be one of them
  return (await fetch(url)).text();
}

function chosen(within, moved) {
  const options = all("[role=option]", within);
  const meant = options.findIndex((option) => option.matches("[data-meant]"));
  return options.at((meant + moved) % options.length);
}

function highlight(field) {
  const option = chosen(list, steps);
  for (const other of all("[role=option]", list)) other.ariaSelected = other === option;
  field.setAttribute("aria-activedescendant", option?.id ?? "");
}

async function offer(field) {
  const url = new URL(field.dataset.names, location);
  url.searchParams.set("q", field.value === field.defaultValue ? "" : field.value);
  const mine = (offered = offers(url));
  steps = 0;
  const html = await mine.catch(() => "");
  if (mine !== offered || field !== document.activeElement) return;
  list.replaceChildren(parsed(html));
  field.after(list);
  field.ariaExpanded = true;
  field.setAttribute("aria-controls", "options");
  list.classList.toggle("leftward", field.getBoundingClientRect().left + list.offsetWidth > innerWidth - 16);
  highlight(field);
}

const isChanged = (field) => field.value.trim() && field.value !== field.defaultValue;

async function commit(field, clicked) {
  const [html, moved, form] = [offered, steps, field.form];
  const choice = async () => (clicked ?? chosen(parsed(await html), moved))?.dataset ?? {};
  if (form.matches("[data-centres]")) {
    const { person } = await choice();
    field.blur();
    if (person) swap(withValue("person", person));
    return;
  }
  if (!isChanged(field) && field.closest("dialog")) return;
  if (isChanged(field)) {
    field.defaultValue = field.value; // or leaving the field would put the old name back
    send(form, { complete: async (fields) => Object.entries(await choice()).forEach((pair) => fields.set(...pair)) });
  } else if (!field.value.trim() && field.defaultValue && one("[name=who]", form)) {
    send(form); // an emptied field takes the name away
  }
  if (!field.closest("dialog")) goOn(field);
}

const fields = () => all(`:is(.tile, .sitter:not(.ignored)) ${FIELD}`);

function goOn(field) {
  const next = fields().includes(field) && fields().slice(fields().indexOf(field) + 1).find(({ value }) => !value);
  if (next) enter(next);
  else leave(field);
}

on("click", "#start-naming", () => {
  const field = current() ? one(FIELD, current()) : fields().find(({ value }) => !value);
  if (field) enter(field);
  else say("Everybody here has a name. To change one, click it.");
});

on("focusin", FIELD, (_, field) => offer(field));
on("input", FIELD, (_, field) => offer(field));

on("focusout", FIELD, (_, field) => {
  if (!document.hasFocus()) return; // they may be looking the name up in another window
  list.remove();
  field.ariaExpanded = false;
  if (field.ariaInvalid) return;
  // A person's name is kept like their dates are. Only Enter moves a face, or takes what the list offers.
  if (isChanged(field) && field.form.matches(".name:has([name=who])")) {
    field.defaultValue = field.value;
    send(field.form, { keepsQuestion: true });
  } else field.value = field.defaultValue;
});

on("keydown", FIELD, (event, field) => {
  if (!["Enter", "ArrowDown", "ArrowUp"].includes(event.key)) return;
  event.preventDefault();
  if (event.key === "Enter") return commit(field);
  steps += event.key === "ArrowDown" ? 1 : -1;
  highlight(field);
});

on("mousedown", ".names", (event) => {
  event.preventDefault(); // the field keeps the focus
  const option = event.target.closest("[role=option]");
  if (option) commit(one(FIELD, list.parentNode), option);
});
