// A closer look: a card that is tapped or pointed at, the cards of a pile, and all that a rival holds.

import { el, fill } from "../dom.js";
import { card, isAbridged, valueOf } from "./cards.js";
import { contentsOf, row } from "./pieces.js";

const HOVER_MS = 350;
const GAP = 10;

const dialog = el("dialog.zoom", { onclick: () => dialog.close() });
const preview = el("div.preview", { "data-size": "full", "aria-hidden": "true", hidden: true });
document.body.append(dialog, preview);

let hoverTimer;

const copyOf = (node) => card(valueOf(node).value, valueOf(node).price);

function show(title, ...content) {
  hidePreview();
  dialog.ariaLabel = title;
  fill(dialog, content);
  if (!dialog.open) dialog.showModal();
}

/** Enlarge a card, with a button for each of the `actions` that can be taken with it: `{words, take}`. */
export function enlarge(node, actions = []) {
  const buttons = actions.map(({ words, take }) => el("button.option", { onclick: take }, words));
  show(node.ariaLabel, el("div", { "data-size": "full" }, copyOf(node)), el("div.actions", buttons, el("button", "Close")));
}

/** Close an enlarged card whose buttons answer a decision that is over. */
export const withdrawActions = () => dialog.querySelector(".option") && dialog.close();

const showMany = (title, content) =>
  show(title, el("h2", title), el("div.browsing", { "data-size": "medium", tabindex: 0, role: "group", "aria-label": title }, content), el("div.actions", el("button", { autofocus: true }, "Close")));

const browse = ({ title, cards }) => showMany(title, row(cards.slice(0, cards.findLastIndex((value) => value !== null) + 1), title));

function showSeat(seat) {
  const copy = seat.querySelector(".things").cloneNode(true);
  copy.querySelectorAll("[data-kind=lists]").forEach((node) => node.remove());
  showMany(seat.querySelector(".who strong").textContent, copy);
}

function look({ target }) {
  const [pile, node, seat] = [".browsable", ".card.wordy", ".rival:has(.things)"].map((kind) => target.closest?.(`:is(.felt, #choices) ${kind}`));
  if (target.closest?.(".drop")) return false;
  if (seat?.matches(".folded *") || (seat && !pile && !node)) showSeat(seat);
  else if (pile) browse(contentsOf(pile));
  else if (node) enlarge(node);
  return Boolean(pile || node || seat);
}

// On the way down, as a click on a card that is on offer may redraw the table.
addEventListener("click", (event) => event.target.closest(".playable, .picked") || look(event), true);
addEventListener("contextmenu", (event) => look(event) && event.preventDefault());
addEventListener("keydown", (event) => {
  if (!["Enter", " "].includes(event.key) || !event.target.matches("span[role=button]")) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  event.target.click();
}, true);

function hidePreview() {
  clearTimeout(hoverTimer);
  preview.hidden = true;
}

/** Show a card at full size beside a small one, within the window. */
function showPreview(node) {
  if (!node.isConnected || dialog.open) return;
  fill(preview, copyOf(node));
  preview.hidden = false;
  const [box, { width, height }] = [node, preview].map((one) => one.getBoundingClientRect());
  const left = box.right + GAP + width < innerWidth ? box.right + GAP : Math.max(0, box.left - GAP - width);
  preview.style.translate = `${left}px ${Math.max(GAP, Math.min(box.y + (box.height - height) / 2, innerHeight - height - GAP))}px`;
}

function pointAt({ target, pointerType }) {
  const node = target.closest?.(".felt .card.wordy");
  hidePreview();
  if (node && (pointerType ? pointerType === "mouse" : node.matches(":focus-visible")) && isAbridged(node)) hoverTimer = setTimeout(showPreview, HOVER_MS, node);
}

for (const kind of ["pointerover", "focusin"]) addEventListener(kind, pointAt);
for (const kind of ["pointerdown", "focusout", "scroll"]) addEventListener(kind, hidePreview, true);
