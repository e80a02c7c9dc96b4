// Drawing a position with no help from the game: from its parts, the shapes of its values, and hints in their names.

import { el, fill } from "../dom.js";
import { showPicture } from "../picture/picture.js";
import { drawBoard, drawTrack, isAboutSpaces } from "./boards.js";
import { avatar, formatName, formatValue, seatIn, shortName, withNames } from "./format.js";
import { card, cards, deck, dice, markPiece, market, sortedHand, startDrawing, supply, tally } from "./pieces.js";

const CARDS = /(^|_)(cards?|tiles?|hand|discards?|tableau|trick|in_play)$/;
const MONEY = /(^|_)(chips?|coins?|gold|money|tokens?|stake|pot|cash)(_|$)/;
const ON_TURN = /^(to_move|to_play|turn|(current|active)(_player)?)$/;
const COUNT = /(^|_)((low|high)est|max|min|on|per|n|num)_/;
const MAX_ROWS = 30;

const isRecord = (value) => value?.constructor === Object;
const isSimple = (value) => typeof value !== "object" || value === null;

/**
 * Draw the middle of the table in `centre`: the game's own picture if it has one. Call `nameSeats` (format.js) first.
 *
 * - `whole`: a seat's view of a game, as `Match.view` gives it, or null for an empty table.
 * - `boards`: the game's prepared maps by name, which a view leaves out.
 * - `speed`: of a picture's motion. 1 is the game's own pace, and `Infinity` skips it.
 *
 * Returns a promise that resolves once all is at rest. Drawing again before then cuts the motion short.
 */
export function drawPosition(centre, whole, { boards: prepared = null, speed = 1 } = {}) {
  const position = withoutBookkeeping(whole);
  startDrawing();
  if (position?.picture) return showPicture(centre, position.picture, { speed, reword: withNames });
  const boards = position ? boardsOf(position, prepared) : [];
  fill(
    centre,
    position?.text ? el("pre.text", withNames(position.text)) : null,
    boards.map((board) => drawBoard(board, position)),
    position && drawValues(position.table, "table", boards),
  );
  return Promise.resolve();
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
 */
export function drawValues(values, place, boards = []) {
  const isShownElsewhere = ([name, value]) =>
    boards.some((board) => board === value || isAboutSpaces(board, value)) || (ON_TURN.test(name) && seatIn(value) !== null);
  const things = Object.entries(values).filter((entry) => !isShownElsewhere(entry)).map(([name, value]) => {
    const drawn = drawValue(value, name, `${place}.${name}`);
    const kind = value?.part ?? (isSimple(value) ? "simple" : "many");
    const caption = value !== true && kind !== "personal_deck" && el("figcaption", withNames(formatName(name)));
    return drawn && { isPart: Boolean(value.part), node: el("figure.thing", { "data-kind": kind, "data-place": `${place}.${name}` }, drawn, caption) };
  });
  const shown = things.filter(Boolean).sort((a, b) => b.isPart - a.isPart);
  return shown.length > 0 && el("div.things", shown.map((thing) => thing.node));
}

function drawValue(value, name, place) {
  if (value === null || value === false || value === "" || (!isSimple(value) && !Object.keys(value).length)) return null;
  if (value === true) return el("span.pill", formatName(name));
  const isCards = CARDS.test(name) && !COUNT.test(name);
  switch (value.part) {
    case "deck":
      return deck(value, place);
    case "hand":
      return cards(name === "hand" ? sortedHand(value.cards) : value.cards, place, value.backs);
    case "dice":
      return dice(value.values, place);
    case "secret":
      return card(value.known ? value.value : null, place);
    case "track":
      return drawTrack(value);
    case "market":
      return market(value.goods);
    case "supply":
      return supply(value, place);
    case "personal_deck":
      return drawPersonalDeck(value, place);
    case "board":
      return drawBoard(value, { table: {}, players: [] });
  }
  if (Array.isArray(value)) return drawList(value, isCards, name, place);
  if (isRecord(value)) return isCards || value.name ? card(value, place) : el("div.group", drawValues(value, place));
  if (seatIn(value) !== null) return markPiece(value, el("span.pill", avatar(seatIn(value)), shortName(seatIn(value))));
  if (isCards && typeof value === "number" && name.endsWith("s")) return el("span.number", formatValue(value));
  if (isCards) return card(value, place);
  if (typeof value === "string") return el("span.pill", formatValue(value));
  return el("span.number", MONEY.test(name) && Number.isInteger(value) && chips(value), formatValue(value));
}

function drawPersonalDeck({ draw_pile, hand, in_play, trashed, owned }, place) {
  const gone = trashed.length > 0 && el("small.tally", `Trashed ${formatValue(trashed)}`);
  return el("div.personal", drawValues({ draw_pile, hand, in_play }, place), tally("Owns", owned), gone);
}

function drawList(items, isCards, name, place) {
  if (items.length > MAX_ROWS && items.every(Array.isArray)) return el("span.pill", `${items.length} rows`);
  if (items.every((item) => isRecord(item) && !item.part)) return cards(items, place);
  if (isCards && items.every(isSimple)) return cards(items.every(Number.isFinite) ? items.toSorted((a, b) => a - b) : items, place);
  if (items.every((row) => Array.isArray(row) && row.length === items[0].length && row.length > 2 && row.every(isSimple))) {
    const cell = (value) => el("td", seatIn(value) !== null ? avatar(seatIn(value)) : formatValue(value ?? ""));
    return el("table.grid", items.map((row) => el("tr", row.map(cell))));
  }
  const drawItem = (item, at) =>
    isSimple(item) && seatIn(item) === null
      ? markPiece(item, el("span.pill", item === null || item === "" ? "·" : formatValue(item)))
      : (drawValue(item, name, `${place}.${at}`) ?? el("span.pill", "·"));
  return el("div.list", items.map((item, at) => el(Array.isArray(item) ? "div.group" : "div", drawItem(item, at))));
}

const chips = (count) => el("span.chips", { "aria-hidden": "true" }, Array.from({ length: Math.max(0, Math.min(count, 8)) }, () => el("i")));
