// Making elements. Text only ever becomes text nodes, so nothing that a player or a game says can be markup.

export const byId = (id) => document.getElementById(id);

/**
 * Make an element, as in `el("button.primary", {onclick}, "Go")`. Attributes and children that are null, undefined or
 * false are left out.
 */
export const el = (kind, ...rest) => build((tag) => document.createElement(tag), kind, rest);
export const svg = (kind, ...rest) => build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), kind, rest);

export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter(isWanted));
}

const isWanted = (value) => value !== null && value !== undefined && value !== false;

function build(create, kind, rest) {
  const [tag, ...classes] = kind.split(".");
  const node = create(tag);
  node.classList.add(...classes.filter(Boolean));
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes).filter(([, value]) => isWanted(value))) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else node.setAttribute(name, value === true ? "" : value);
  }
  fill(node, rest);
  return node;
}

let toastTimer;

export function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").textContent = ""), 3000 + 40 * text.length);
}
