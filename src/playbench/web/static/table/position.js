// Drawing a position with no help from the game: from its parts, the shapes of its values, and hints in their names.

import { el, fill } from "../dom.js";
import { keepLegible, showPicture } from "../picture/picture.js";
import { drawBoard, drawTrack, isAboutSpaces } from "./boards.js";
import { card, hasFace, isCard, isTupleCard, markPiece, sortedHand } from "./cards.js";
import { avatar, formatName, formatValue, isRecord, seatIn, shortName, unit, withNames } from "./format.js";
import { deck, dice, discardPile, drawPile, gathered, hand, listButton, market, ownedCards, row, supply, tokens } from "./pieces.js";

const CARDS = /(^|_)(cards?|tiles?|hand|discards?|tableau|trick|in_play)$/;
const MONEY = /(^|_)(chips?|coins?|gold|money|tokens?|stake|pot|cash)(_|$)/;
const ON_TURN = /^(to_move|to_play|turn|(current|active)(_player)?)$/;
const COUNT = /(^|_)((low|high)est|max|min|on|per|n|num)_/;
/** What a drawing in characters has, and sentences do not. */
const DIAGRAM = /\S {2,}\S|[|│─+#.]{2}|\. \.|\|/;
const MAX_ROWS = 30;

const precedence = (value) => Boolean(value?.part) + (value?.part === "deck");
const isSimple = (value) => typeof value !== "object" || value === null;

/** Whether the reader has unfolded the game's own account of the position. */
let isTextOpen = false;

/**
 * Draw the middle of the table in `centre`: the game's own picture if it has one.
 *
 * - `position`: a seat's view of a game, without its bookkeeping, or null for an empty table.
 * - `boards`: the game's prepared maps by name, which a view leaves out.
 * - `speed`: of a picture's motion. 1 is the game's own pace, and `Infinity` skips it.
 *
 * Returns a promise that resolves once a picture is at rest. Drawing again before then cuts its motion short.
 */
export function drawCentre(centre, position, { boards: prepared, speed }) {
  if (position?.picture) return showPicture(centre, position.picture, { speed, reword: withNames, isLegible: true });
  const boards = position ? boardsOf(position, prepared) : [];
  fill(centre, position?.text ? drawText(position) : null, boards.map((board) => drawBoard(board, position)), position && drawValues(position.table, "table", boards));
  centre.querySelectorAll(".board").forEach(keepLegible);
  return Promise.resolve();
}

/** Draw a game's `as_text`. In a card game it is folded away, as the cards say the same, unless it is a diagram. */
function drawText({ text, players }) {
  const sheet = el("pre.text", { tabindex: 0 }, withNames(text));
  const hasHands = players.some((player) => Object.values(player).some((value) => ["hand", "personal_deck"].includes(value?.part)));
  if (!hasHands || DIAGRAM.test(text)) return sheet;
  return el("details.account", { open: isTextOpen, ontoggle: ({ target }) => (isTextOpen = target.open) }, el("summary", "In words"), sheet);
}

/** Return a position without the attributes that its game keeps off the table. */
export function withoutBookkeeping(position) {
  if (!position?.bookkeeping) return position;
  const shown = (values) => Object.fromEntries(Object.entries(values).filter(([name]) => !position.bookkeeping.includes(name)));
  return { ...position, table: shown(position.table), players: position.players.map(shown) };
}

export const boardsOf = (position, prepared) =>
  [...Object.values(prepared ?? {}), ...Object.values(position.table)].filter((value) => value?.part === "board");

/**
 * Draw named values with captions, without those that `boards` or the seats show. `place` tells them from others alike.
 * Decks and other parts come first, then other collections, and then the single numbers and words together.
 */
export function drawValues(values, place, boards = []) {
  const isShownElsewhere = ([name, value]) =>
    boards.some((board) => board === value || isAboutSpaces(board, value)) || (ON_TURN.test(name) && seatIn(value) !== null);
  const things = Object.entries(values)
    .filter((entry) => !isShownElsewhere(entry))
    .sort(([, a], [, b]) => precedence(b) - precedence(a))
    .flatMap(([name, value]) => (value?.part === "personal_deck" ? drawPersonalDeck(value, `${place}.${name}`) : drawThing(name, value, `${place}.${name}`)))
    .filter(Boolean);
  const facts = things.filter((node) => node.dataset.kind === "fact");
  return things.length > 0 && el("div.things", things.filter((node) => !facts.includes(node)), facts.length > 0 && el("div.facts", facts));
}

const thing = (kind, place, drawn, caption) => el("figure.thing", { "data-kind": kind, "data-place": place }, drawn, caption && el("figcaption", withNames(caption)));

function drawThing(name, value, place) {
  const drawn = drawValue(value, name, place);
  if (!drawn) return null;
  const kind = value.part ?? (drawn.matches(".supply") ? "supply" : isSimple(value) && !drawn.matches(".card") ? "fact" : "many");
  const node = thing(kind, place, drawn, value !== true && (typeof value === "number" && kind === "fact" ? unit(value, name) : formatName(name)));
  if (kind === "deck" && value.discards.length) fill(node.lastChild, el("span.captions", el("span", node.lastChild.textContent), el("span", "discards")));
  return node;
}

function drawValue(value, name, place) {
  if (value === null || value === false || value === "" || (!isSimple(value) && !Object.keys(value).length)) return null;
  if (value === true) return el("span.pill.flag", formatName(name));
  const isCards = CARDS.test(name) && !COUNT.test(name);
  switch (value.part) {
    case "deck":
      return deck(value, place);
    case "hand":
      return hand(name === "hand" ? sortedHand(value.cards) : value.cards, value.backs);
    case "dice":
      return dice(value.values);
    case "secret":
      return card(value.known ? value.value : null);
    case "track":
      return drawTrack(value);
    case "market":
      return market(value.goods, place);
    case "supply":
      return supply(value.cards, value.left, place);
    case "personal_deck":
      return el("div.things", drawPersonalDeck(value, place));
    case "board":
      return drawBoard(value, { table: {}, players: [] });
  }
  if (isCards && isTupleCard(value)) return card(value);
  if (Array.isArray(value)) return drawList(value, isCards, name, place);
  if (isRecord(value)) return drawRecord(value, isCards, place);
  if (seatIn(value) !== null) return markPiece(value, el("span.pill", avatar(seatIn(value)), shortName(seatIn(value))));
  if (isCards && !(typeof value === "number" && name.endsWith("s"))) return card(value);
  if (typeof value === "string") return el("span.pill", formatValue(value));
  return el("span.number", MONEY.test(name) && Number.isInteger(value) && chips(value), formatValue(value));
}

function drawRecord(record, isCards, place) {
  const [names, items] = [Object.keys(record), Object.values(record)];
  if (names.every(hasFace) && items.every(Number.isInteger)) return supply(Object.fromEntries(names.map((name) => [name, name])), record, place);
  if (isCard(record) || (isCards && items.every(isSimple) && !items.every(Number.isFinite))) return card(record);
  if (items.every(Number.isFinite)) return tokens(record);
  const things = drawValues(record, place);
  return things && el("div.group", things);
}

function drawPersonalDeck({ draw_pile, hand: held, in_play, trashed, owned }, place) {
  const all = ownedCards(owned);
  const lists = [listButton(`Owns ${all.length}`, "All the cards owned", all), trashed.length > 0 && listButton(`Trashed ${trashed.length}`, "Trashed", trashed)];
  return [
    thing("deck", `${place}.draw_pile`, drawPile(draw_pile, `${place}.draw_pile`), "deck"),
    thing("deck", `${place}.discards`, discardPile(draw_pile.discards, `${place}.draw_pile`), "discards"),
    thing("lists", `${place}.owned`, lists),
    in_play.length > 0 && thing("played", `${place}.in_play`, row(gathered(in_play), "in play"), "in play"),
    drawThing("hand", held, `${place}.hand`),
  ];
}

function drawList(items, isCards, name, place) {
  if (items.length > MAX_ROWS && items.every(Array.isArray)) return el("span.pill", `${items.length} rows`);
  const isNumbers = (item) => isRecord(item) && Object.values(item).every(Number.isFinite);
  if (!isCards && items.every(isNumbers)) return el("div.list", items.map((item) => markPiece(item, el("span.pill", formatValue(item)))));
  if (items.every((item) => hasFace(item) || isTupleCard(item) || (isRecord(item) && !item.part))) return row(items, name);
  if (isCards && items.every(isSimple)) return row(items.every(Number.isFinite) ? items.toSorted((a, b) => a - b) : items, name);
  if (items.every((line) => Array.isArray(line) && line.length === items[0].length && line.length > 2 && line.every(isSimple))) {
    const cell = (value) => el("td", seatIn(value) !== null ? avatar(seatIn(value)) : formatValue(value ?? ""));
    return el("table.grid", items.map((line) => el("tr", line.map(cell))));
  }
  const drawItem = (item, at) =>
    isSimple(item) && seatIn(item) === null
      ? markPiece(item, el("span.pill", item === null || item === "" ? "·" : formatValue(item)))
      : (drawValue(item, name, `${place}.${at}`) || el("span.pill", "·"));
  return el("div.list", items.map((item, at) => el(Array.isArray(item) ? "div.group" : "div", { "data-place": `${place}.${at}` }, drawItem(item, at))));
}

const chips = (count) => el("span.chips", { "aria-hidden": "true" }, Array.from({ length: Math.max(0, Math.min(count, 5)) }, () => el("i")));
