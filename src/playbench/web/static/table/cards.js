// A card: what is printed on it, worked out from its values, and its element.

import { el } from "../dom.js";
import { coloursOf, useColoursOf } from "./colours.js";
import { capitalize, formatName, formatValue, initial, isRecord, unit } from "./format.js";

const SUITS = { clubs: "♣", diamonds: "♦", spades: "♠", hearts: "♥" };
const WORDS = /text|description|effect|rule|ability/;
const PICTURES = ["picture", "image", "art"];
const FAMILIES = ["colour", "color", "suit", "kind", "type"];
const EFFECTS = /^(resolver|on_\w+)$/;
const FOR_THE_RULES = /^(id|start|copies|count|stock|pile\w*)$/;
/** As in "plum 3" and "plum-gift". */
const SUIT_IN_NAME = /^(\p{L}+)(?:[ _:-]\d+|[_:-]\p{L}+)$/u;
const EMOJI = /^\p{Extended_Pictographic}[\p{Extended_Pictographic}\p{Emoji_Component}]{0,7}$/u;

let art = { effects: {}, pictures: {}, faces: {} };
/** It rises whenever the same values would be drawn differently. */
export let artVersion = 0;
/** The cards that have been drawn, by name, for places that list only names. */
const seen = new Map();
const tupleShapes = new Set();
const values = new WeakMap();

const lookUp = (table, key) => (Object.hasOwn(table, key) ? table[key] : undefined);

/**
 * Tell the cards of their game: the words of its `effects` by resolver, the addresses of its `pictures` by file, and
 * the `faces` of cards that a view only names.
 */
export function useCardsOf(game, { effects = {}, pictures = {}, faces = {} } = {}) {
  art = { effects, pictures, faces };
  artVersion++;
  seen.clear();
  tupleShapes.clear();
  useColoursOf(game);
}

export const pointsOf = (name) => lookUp(art.faces, name)?.points;

export const hasFace = (name) => typeof name === "string" && Object.hasOwn(art.faces, name);

const shapeOf = (tuple) => tuple.map((item) => typeof item).join();

/** Note what the tuples in a position's hands and decks look like, as others of that shape are cards too. */
export function noteTuples({ table, players }) {
  const parts = [table, ...players].flatMap(Object.values).filter((value) => ["hand", "deck"].includes(value?.part));
  for (const value of parts.flatMap((part) => part.cards ?? [...part.display, ...part.discards])) {
    if (Array.isArray(value) && value.some((item) => typeof item === "string")) tupleShapes.add(shapeOf(value));
  }
}

export const isTupleCard = (value) => Array.isArray(value) && tupleShapes.has(shapeOf(value));

/** Return the card that goes by a name, as far as it is known. */
export const cardNamed = (name) => seen.get(name) ?? name;

/** Return the value that a card's element shows. */
export const valueOf = (node) => values.get(node);

/** Mark a piece with the value that it stands for, so that it can be clicked if that is an option. */
export function markPiece(value, node) {
  if (value !== null) node.dataset.piece = JSON.stringify(value);
  return node;
}

export const isPlayingCard = (value) =>
  isRecord(value) && Object.keys(value).sort().join() === "name,rank,suit" && Object.hasOwn(SUITS, value.suit) && String(value.name).endsWith(` of ${value.suit}`);

/** Return the rank and the suit that a playing card has in its corner. */
export const cornerOf = ({ suit, name }) => [/^\d+/.exec(name)?.[0] ?? initial(name), SUITS[suit]];

/** Return whether a value is a card wherever it turns up, even among a decision's options. */
export const isCard = (value) => hasFace(value) || (isRecord(value) && !value.part && ["name", "title", "suit"].some((key) => key in value));

/** Return a hand by suit and rank if all its cards have those, with red and black suits in turn. Any other stays as it is. */
export function sortedHand(hand) {
  if (!hand.every((value) => isRecord(value) && typeof value.suit === "string" && "rank" in value)) return hand;
  const suits = Object.keys(SUITS);
  return hand.toSorted((a, b) => suits.indexOf(a.suit) - suits.indexOf(b.suit) || a.suit.localeCompare(b.suit) || a.rank - b.rank || 0);
}

// What is printed

/** Format a word of a card. The members of an enum come in capitals. */
const wordOf = (value) => formatValue(value).replace(/^[A-Z_]{3,}$/, (word) => word.toLowerCase()).replace(/(?<=\p{L})_(?=\p{L})/gu, " ");

/** Return `[amount, resource]` pairs if a value is a price in resources, as a dict or as pairs. */
function amountsOf(value) {
  const pairs = isRecord(value) ? Object.entries(value) : Array.isArray(value) ? value : [null];
  const isPrice = pairs.every((pair) => Array.isArray(pair) && typeof pair[0] === "string" && Number.isFinite(pair[1]));
  return isPrice ? pairs.filter(([, amount]) => amount).map(([what, amount]) => [amount, what]) : null;
}

/** Return whether a card's text has an amount next to its unit, as in "Deal 2 damage" and "Heal 2". */
function mentions(text, amount, what) {
  const spaced = (words) => ` ${words.toLowerCase().replace(/[^\p{L}\d.,;-]+|(?=[.,;](?!\d))/gu, " ").trim()}`;
  const [all, number, noun] = [text, amount, what].map(spaced);
  return [number + noun, `${noun}${number} `, `${noun}s${number} `].some((phrase) => `${all} `.includes(phrase));
}

/** Return a card's `name`, `family`, `cost`, `rank`, `kind`, `picture`, `price`, `details`, `text`, and the amounts in its text as `brief`. */
function faceOf(value) {
  if (hasFace(value)) return faceOf(art.faces[value]);
  if (Array.isArray(value)) return { name: value.map(wordOf).join(" "), family: value.find((item) => typeof item === "string") ?? "", price: [], details: [] };
  if (!isRecord(value)) return { name: wordOf(value), family: SUIT_IN_NAME.exec(value)?.[1] ?? value, price: [], details: [] };
  const left = new Map(Object.entries(value).filter(([, item]) => item !== null && item !== ""));
  /** Return the first of these values that the card has, which is then no detail. */
  function take(keys, fits = () => true) {
    const key = keys.find((one) => left.has(one) && fits(left.get(one)));
    const item = left.get(key);
    left.delete(key);
    return item;
  }
  const keysLike = (pattern) => [...left.keys()].filter((key) => pattern.test(key));
  const isWord = (item) => typeof item === "string";
  const name = take(["name", "title"]) ?? take(["rank", "number", "value", "id", ...left.keys()]) ?? "";
  const picture = take(PICTURES, isWord);
  const isEffect = (key) => EFFECTS.test(key) || (WORDS.test(key) && Object.hasOwn(art.effects, left.get(key)));
  const effects = [...left.keys()].filter(isEffect).map((key) => lookUp(art.effects, String(take([key])).trim().toLowerCase().replace(/[ -]/g, "_")));
  const written = keysLike(WORDS).map((key) => take([key], isWord)).filter(Boolean).map(wordOf).join(" ");
  keysLike(FOR_THE_RULES).forEach((key) => take([key], Number.isInteger));
  const [cost, rank] = [take(["cost", "price"], Number.isFinite), take(["rank"], Number.isFinite)];
  const colour = take(["colour", "color"], isWord);
  const kind = take(FAMILIES, isWord) ?? take([...left.keys()], (item) => isWord(item) && item.length <= 12);
  const price = amountsOf(take([...keysLike(/cost|price/), ...left.keys()], amountsOf)) ?? [];
  const isSaid = ([key, item]) => written && (key === "amount" || item === true || mentions(written, formatValue(item), unit(1, key)));
  const isInName = (item) => isWord(item) && wordOf(name).toLowerCase().includes(wordOf(item).toLowerCase());
  const details = [...left].filter(([key, item]) => item && !isSaid([key, item]) && !isInName(item)).flatMap(([key, item]) => amountsOf(item) ?? [Number.isFinite(item) ? [item, key] : [null, item === true ? formatName(key) : wordOf(item)]]);
  const brief = [...left].filter(([key, item]) => item && Number.isFinite(item) && key !== "amount" && isSaid([key, item])).map(([key, item]) => [item, key]);
  const family = colour ?? kind ?? name;
  return { name: wordOf(name), family, isColour: colour !== undefined, cost, rank, kind: kind && wordOf(kind), picture, price, details, brief, text: written || effects.filter(Boolean).join(" ") };
}

const amountInWords = ([amount, what]) => (amount === null ? what : `${formatValue(amount)} ${unit(amount, what)}`);

/** Return all that is printed on a card, as a sentence or two. */
function describe({ name, kind, cost, rank, price, details, text }) {
  const facts = [kind, rank !== undefined && `rank ${rank}`, cost !== undefined && `costs ${formatValue(cost)}`, ...details.map(amountInWords), price.map(amountInWords).join(" and ")];
  return [[capitalize(name), ...facts].filter(Boolean).join(", "), text].filter(Boolean).join(". ");
}

// Elements

/** Draw a card face down. Where there are several decks, the `name` of its own gives it a colour and an initial. */
export function back(name) {
  if (!name) return el("span.card.back", { role: "img", "aria-label": "a hidden card" });
  const words = formatValue(formatName(name));
  const mark = /\d+$/.exec(words)?.[0] ?? initial(words.replace(/^decks? (?=.)/, ""));
  return el("span.card.back.named", { role: "img", "aria-label": `a hidden card: ${words}`, title: capitalize(words), ...coloursOf(words), "data-initial": mark });
}

export const emptyPlace = () => el("span.card.none", { role: "img", "aria-label": "no cards" });

/** Draw a card, face down if it is null. `price` stands in for that of a good which has only a name. */
export function card(value, price = null) {
  if (value === null) return back(null);
  const node = isPlayingCard(value) ? playingCard(value) : printedCard({ ...faceOf(value), ...(price && { price: amountsOf(price), cost: undefined }) });
  if (isRecord(value) && typeof value.name === "string") seen.set(value.name, value);
  values.set(node, { value, price });
  return markPiece(value, node);
}

function playingCard({ suit, name }) {
  const colour = suit === "hearts" || suit === "diamonds" ? ".red" : "";
  return el(`span.card.playing${colour}`, { role: "img", "aria-label": name, "data-suit": SUITS[suit] }, el("strong", cornerOf({ suit, name }).join("\n")));
}

function printedCard(face) {
  const { name, family, isColour, cost, rank, kind, picture, price, details, brief = [], text } = face;
  const attributes = { role: "img", "aria-label": describe(face), ...coloursOf(family, isColour) };
  const address = picture && lookUp(art.pictures, picture);
  const drawing = address ? el("img.art", { src: address, alt: "", draggable: "false" }) : picture && EMOJI.test(picture) && el("span.art", picture);
  const hasMore = drawing || text || price.length || details.length || cost !== undefined || rank !== undefined;
  if (!hasMore && [...name].length <= 3 && !/\p{L}{3}/u.test(name)) return el("span.card.plain", attributes, el("strong", name), kind && !isColour && el("small", kind));
  const lone = details.length + Boolean(text) === 1 && /^([+−-]?\d+) (\p{L}{1,8})\.?$/u.exec(text || amountInWords(details[0]));
  const line = ([amount, what]) => el("span", amount === null ? what : [el("b", formatValue(amount)), ` ${unit(amount, what)}`]);
  const body = lone ? el("span.lone", el("b", lone[1]), ` ${lone[2]}`) : (details.length > 0 || text) && el("span.body", brief.length > 0 && el("span.brief", brief.map(line)), details.length > 0 && el("span.details", details.map(line)), text && el("span.words", text));
  return el(
    `span.card.wordy${drawing || body || price.length ? "" : ".bare"}`,
    { ...attributes, "data-initial": /(?<!\d)\d{1,2}(?!\d)/.exec(name)?.[0] ?? initial(name || "?") },
    el("strong", capitalize(name)),
    drawing || null,
    body || null,
    price.length > 0 && el("span.price", price.map(([amount, what]) => el("span", coloursOf(what), el("b", formatValue(amount)), el("span", ` ${unit(amount, what)}`)))),
    el("span.foot", cost !== undefined && el("b.cost", formatValue(cost)), rank !== undefined && el("b.rank", rank), kind && !name.toLowerCase().includes(kind.toLowerCase()) && el("small", kind)),
  );
}

/** Return whether some of what is printed on a card cannot be read at its size. */
export const isAbridged = (node) => [...node.querySelectorAll(".words, .details, .lone, .price > * > span")].some((part) => !part.offsetHeight || part.scrollHeight > part.clientHeight + 2);
