// Rows and piles of cards, decks, markets, supplies, dice and tokens.

import { el } from "../dom.js";
import { back, card, cardNamed, emptyPlace, markPiece } from "./cards.js";
import { coloursOf } from "./colours.js";
import { capitalize, formatName, formatValue, unit } from "./format.js";

const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];
/** A row with more different cards than this is folded into a pile where room is short. */
const LONG_ROW = 8;

const held = new WeakMap();

/** Return the `cards` in a pile or a folded row, null for each hidden one, and its `title` if it can be looked through. */
export const contentsOf = (node) => held.get(node);

function holding(node, cards, title = null) {
  held.set(node, { cards, title });
  if (title) node.classList.add("browsable");
  return node;
}

/** Draw a hand, with each of its cards by itself. */
export function hand(values, backs = []) {
  const hidden = values.filter((value) => value === null).length;
  const nodes = values.map((value, at) => (value === null ? back(backs[at]) : card(value)));
  if (hidden > 1) nodes[values.lastIndexOf(null)].dataset.times = hidden;
  return el("span.cards", nodes.length ? nodes : emptyPlace());
}

/** Draw a row of face-up cards. Equal neighbours lie on each other, with their number, unless they are on offer. */
export function row(values, title) {
  const nodes = values.map((value) => card(value));
  let [times, stacks] = [1, 0];
  nodes.forEach((node, at) => {
    if (node.matches(".wordy") && node.dataset.piece === nodes[at + 1]?.dataset.piece) return node.classList.add("under"), times++;
    if (times > 1) node.dataset.times = `×${times}`;
    [times, stacks] = [1, stacks + 1];
  });
  if (stacks <= LONG_ROW || values.every(Number.isFinite)) return el("span.cards", nodes);
  return el("span.cards.long", nodes, holding(el("button.more", `${values.length} cards`), values, capitalize(formatName(title))));
}

/** Return cards with equal ones together, in the order of the first of each. */
export const gathered = (values) => [...Map.groupBy(values, (value) => JSON.stringify(value)).values()].flat();

const pile = (top, count, place) => el("span.pile", { "data-depth": Math.min(count, 3), "data-place": place }, top, el("span.count", count));

export function drawPile({ size, known, back: name }, place) {
  const cards = Array.from({ length: size }, (_, at) => known[at + 1] ?? null);
  const top = !size ? emptyPlace() : cards[0] === null ? back(name) : card(cards[0]);
  return holding(pile(top, size, `${place}.pile`), cards, cards.slice(1).some((one) => one !== null) ? "What you know of the deck, from the top" : null);
}

export const discardPile = (discards, place) =>
  holding(pile(discards.length ? card(discards.at(-1)) : emptyPlace(), discards.length, `${place}.discards`), discards.toReversed(), discards.length ? "Discards, from the top" : null);

export const deck = (part, place) =>
  el(
    "span.deck",
    drawPile(part, place),
    part.display.length > 0 && el("span.cards", { "data-place": `${place}.display` }, part.display.map((value) => card(value))),
    part.discards.length > 0 && discardPile(part.discards, place),
  );

/** Draw a button that shows some cards. */
export const listButton = (words, title, values) => holding(el("button.tally", words), gathered(values), title);

export const ownedCards = (counts) => Object.entries(counts).flatMap(([name, count]) => Array(count).fill(cardNamed(name)));

/** Draw a pile of equal cards. A market's may have no end. */
function stock(value, left, place, price = null) {
  const node = card(value, price);
  node.classList.toggle("spent", left === 0);
  return Number.isFinite(left) ? holding(pile(node, left, place), Array(Math.max(0, Math.min(Math.floor(left), 999))).fill(value)) : node;
}

export const market = (goods, place) => el("span.cards.supply", Object.entries(goods).map(([name, good]) => stock(name, good.stock, `${place}.${name}`, good.price)));

export const supply = (faces, left, place) => el("span.cards.supply", Object.entries(faces).map(([name, face]) => stock(face, left[name], `${place}.${name}`)));

export function dice(values) {
  const face = (value) => PIPS[Number.isInteger(value) && value > 0 ? value : -1]?.map((at) => el("i", { "--x": at % 3, "--y": Math.floor(at / 3) }));
  const die = (value) => el("span.die", { role: "img", "aria-label": value === null ? "a hidden die" : `a die showing ${formatValue(value)}` }, face(value) ?? formatValue(value));
  return el("span.list.dice", values.map((value) => markPiece(value, die(value))));
}

/** Draw amounts by name, such as a player's resources. */
export const tokens = (amounts) =>
  el("span.list.tokens", Object.entries(amounts).map(([name, amount]) => markPiece(name, el(amount ? "span.token" : "span.token.zero", { ...coloursOf(name), title: formatValue(name) }, el("b", formatValue(amount)), el("span", ` ${formatValue(unit(2, name))}`)))));
