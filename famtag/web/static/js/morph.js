// Makes what is on the screen match a fresh copy, and keeps the focus, the pictures and what is being typed.

const SET_BY_SCRIPTS = /^(style|open|data-current|aria-(invalid|expanded|controls|activedescendant))$/;

const idOf = (node) => node.getAttribute?.("id");
const isOwn = (node) => node.hasAttribute?.("data-own");

export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (isOwn(old)) return;
  const isField = old.matches("input:not([type=checkbox], [type=file]), select");
  const isUnsaved = old.ariaInvalid || (old === document.activeElement && old.value !== old.defaultValue);
  const value = fresh.value;
  for (const { name } of [...old.attributes]) {
    if (!fresh.hasAttribute(name) && !SET_BY_SCRIPTS.test(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  morphChildren(old, fresh);
  if (isField && old.value !== value && (old.matches("select") || !isUnsaved)) old.value = value;
}

function morphChildren(old, fresh) {
  const wanted = new Set([...fresh.children].map(idOf));
  const named = new Map([...old.children].filter(idOf).map((child) => [idOf(child), child]));
  for (const [id, child] of named) if (!wanted.has(id) && !isOwn(child)) child.remove();

  let next = old.firstChild;
  const dropNext = () => {
    const node = next;
    next = next.nextSibling;
    if (!isOwn(node)) node.remove();
  };
  for (const child of [...fresh.childNodes]) {
    const isAlike = next?.nodeName === child.nodeName && !idOf(next) && !isOwn(next);
    const match = idOf(child) ? named.get(idOf(child)) : isAlike && next;
    // Moving an element would take the focus from it, so what stands before it gives way.
    const keepsPlace = match && match.isConnected && match.contains(document.activeElement);
    while (match && next && next !== match && (keepsPlace || !idOf(next))) dropNext();
    if (match && match === next) next = next.nextSibling;
    else old.insertBefore(match || child, next);
    if (match) morph(match, child);
  }
  while (next) dropNext();
}
