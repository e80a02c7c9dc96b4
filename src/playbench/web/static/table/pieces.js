// Cards, decks, dice, markets and supplies.

import { el } from "../dom.js";
import { capitalize, formatName, formatValue, initial, unit } from "./format.js";

const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];
const COLOURS = { red: 2, orange: 26, yellow: 44, green: 140, blue: 214, purple: 275, pink: 325 };
const WORDS = /text|description|effect|rule/;
const FOR_THE_RULES = /^(resolver|amount|on_\w+|start|copies|stock|pile\w*)$/;
const SUITS = { clubs: "♣", diamonds: "♦", spades: "♠", hearts: "♥" };
const MAX_DETAILS = 5;
const HUES = 12;

const hues = new Map();

let [before, now] = [null, new Set()];

/** Begin a drawing. A piece that was not in its place at the last one is animated. */
export function startDrawing() {
  [before, now] = [now.size ? now : null, new Set()];
}

function freshClass(place, value) {
  const key = `${place}=${JSON.stringify(value)}`;
  now.add(key);
  return before && !before.has(key) ? ".fresh" : "";
}

/** Mark a piece with the value that it stands for, so that it can be clicked if that is an option. */
export function markPiece(value, node) {
  if (value !== null) node.dataset.piece = JSON.stringify(value);
  return node;
}

function hueOf(value) {
  if (typeof value === "number") return (200 + 9 * value) % 360;
  const family = formatValue(value.colour ?? value.color ?? value.suit ?? value.kind ?? value.type ?? value).toLowerCase();
  const colour = /[♥♦]|heart|diamond/.test(family) ? "red" : Object.keys(COLOURS).find((name) => family.split(/\W/).includes(name));
  return COLOURS[colour] ?? hues.get(family) ?? newHue(family);
}

/** Choose a family's hue: the one that its name hashes to, or else one apart from those in use, while there are any. */
function newHue(family) {
  const first = [...family].reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) % 359, 7);
  const wheel = Array.from({ length: HUES }, (_, turn) => (((first + 5 * turn) % HUES) * 360) / HUES);
  const taken = [...hues.values()];
  const hue = wheel.find((candidate) => taken.every((other) => 180 - Math.abs(180 - Math.abs(candidate - other)) > 360 / HUES)) ?? wheel.find((candidate) => !taken.includes(candidate)) ?? wheel[0];
  return hues.set(family, hue).get(family);
}

/**
 * Return what is printed under a card's name. If it has words for people, that leaves out what they repeat, and what
 * only the rules need.
 */
export function detailsOf(record, name) {
  if (isPlayingCard(record)) return [];
  const isFirstStock = (key) => key === "stock" && "cost" in record && Number.isInteger(record.stock);
  const details = Object.entries(record).filter(([key, item]) => item && item !== name && String(item) && !isFirstStock(key));
  const words = details.filter(([key]) => WORDS.test(key));
  const text = words.map(([, item]) => formatValue(item).toLowerCase()).join(" ");
  const isNeedless = ([key, item]) => WORDS.test(key) || FOR_THE_RULES.test(key) || item === true || text.includes(`${formatValue(item)} ${unit(1, key)}`);
  return words.length ? [...details.filter((detail) => !isNeedless(detail)), ...words] : details;
}

/** Draw a card face down. Where there are several decks, the `name` of its own gives it a colour and an initial. */
function back(name) {
  if (!name) return el("span.card.back", { role: "img", "aria-label": "a hidden card" });
  const words = formatValue(formatName(name));
  const mark = /\d+$/.exec(words)?.[0] ?? initial(words.replace(/^decks? (?=.)/, ""));
  return el("span.card.back.named", { role: "img", "aria-label": `a hidden card: ${words}`, title: capitalize(words), "--hue": hueOf(words), "data-initial": mark });
}

const isPlayingCard = (value) => Object.keys(value).sort().join() === "name,rank,suit" && Object.hasOwn(SUITS, value.suit) && String(value.name).endsWith(` of ${value.suit}`);

/** Return a hand of playing cards by suit and rank, with red and black suits in turn. Any other stays as it is. */
export function sortedHand(values) {
  if (!values.every((value) => value !== null && isPlayingCard(value))) return values;
  const suits = Object.keys(SUITS);
  return values.toSorted((a, b) => suits.indexOf(a.suit) - suits.indexOf(b.suit) || a.rank - b.rank);
}

function playingCard(value, place) {
  const { suit, name } = value;
  const face = el("strong", `${/^\d+/.exec(name)?.[0] ?? initial(name)}\n${SUITS[suit]}`);
  const colour = suit === "hearts" || suit === "diamonds" ? ".red" : "";
  return markPiece(value, el(`span.card.playing${colour}${freshClass(place, value)}`, { role: "img", "aria-label": name, title: capitalize(name) }, face));
}

export function card(value, place, extra = null) {
  if (value === null) return back(null);
  if (isPlayingCard(value)) return playingCard(value, place);
  const isRecord = value.constructor === Object;
  const name = isRecord ? (value.name ?? value.title ?? value.id ?? Object.values(value)[0]) : value;
  const details = isRecord ? detailsOf(value, name) : [];
  const title = capitalize(formatValue(name ?? ""));
  const line = ([key, item]) => el("span", typeof item === "string" ? formatValue(item) : [el("b", formatValue(item)), ` ${unit(item, key)}`]);
  const size = details.length || extra || title.length > 8 ? ".wordy" : title.length > 3 || /^\p{L}{3}$/u.test(title) ? ".word" : "";
  const node = el(
    `span.card${size}${freshClass(place, value)}`,
    { "--hue": hueOf(value), "data-initial": /^\p{L}+$/u.test(title) && [...title][0], title: details.map(([key, item]) => `${formatName(key)}: ${formatValue(item)}`).join("\n") || null },
    el("strong", title),
    details.slice(0, MAX_DETAILS).map(line),
    extra,
  );
  return markPiece(value, node);
}

export const cards = (values, place, backs = []) =>
  el("span.cards", { "data-place": place }, values.length ? values.map((value, at) => (value === null ? back(backs[at]) : card(value, place))) : el("span.card.none", { role: "img", "aria-label": "no cards" }));

const pile = (top, count, words) => el("span.pile", { "data-depth": Math.min(count, 3), title: words }, top, el("span.count", count));

export function deck({ size, known, display, discards, back: name }, place) {
  const below = Object.entries(known).filter(([depth]) => depth !== "1");
  const top = !size ? el("span.card.none") : 1 in known ? card(known[1], `${place}.top`) : back(name);
  return el(
    "span.list",
    pile(top, size, below.map(([depth, value]) => `Card ${depth} is ${formatValue(value)}`).join("\n") || null),
    display.length > 0 && cards(display, `${place}.display`),
    discards.length > 0 && el("span.discards", pile(card(discards.at(-1), `${place}.discards`), discards.length, `Discards: ${formatValue(discards)}`)),
  );
}

export function dice(values, place) {
  const face = (value) => PIPS[Number.isInteger(value) && value > 0 ? value : -1]?.map((at) => el("i", { "--x": at % 3, "--y": Math.floor(at / 3) }));
  const die = (value) => el(`span.die${freshClass(place, values)}`, { role: "img", "aria-label": `a die showing ${formatValue(value)}` }, face(value) ?? formatValue(value));
  return el("span.list", values.map((value) => markPiece(value, die(value))));
}

export function market(goods) {
  const good = ([name, { price, stock }]) => {
    const cost = Object.entries(price).filter(([, amount]) => amount);
    const lines = [el("span.price", cost.map(([what, amount]) => el("span", el("b", formatValue(amount)), ` ${unit(amount, what)}`))), Number.isFinite(stock) && el("small", `${stock} left`)];
    const node = card(name, "market", lines);
    node.classList.toggle("spent", stock === 0);
    return node;
  };
  return el("span.cards", Object.entries(goods).map(good));
}

export function supply({ cards: faces, left }, place) {
  const one = ([name, face]) => {
    const node = card(face, place);
    node.classList.toggle("spent", left[name] === 0);
    return pile(node, left[name], `${left[name]} left`);
  };
  return el("span.cards.supply", Object.entries(faces).map(one));
}

/** Draw a count of cards by name, as a line of words. */
export const tally = (words, counts) =>
  el("small.tally", `${words} `, Object.entries(counts).map(([name, count]) => `${count}\u00a0${formatValue(name)}`).join(", ") || "nothing");
