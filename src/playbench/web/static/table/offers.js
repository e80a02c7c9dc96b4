// Which pieces on the felt stand for which options, and choosing by clicking them.

import { isAbridged, isCard } from "./cards.js";
import { enlarge } from "./zoom.js";

const GETTING = /\b(buy|gain|purchase|recruit|acquire)/i;

const encode = (value) => JSON.stringify(value);

/** Return whether `all` has each of `some`, and as often. */
const isWithin = (some, all) => some.every((item) => some.filter((one) => one === item).length <= all.filter((one) => one === item).length);

/** Return the element that shows a decision's source, or else the nearest that holds it. */
function placeOf({ seat, path }, felt) {
  const places = new Map([...felt.querySelectorAll("[data-place]")].map((node) => [node.dataset.place, node]));
  const names = path.map((_, at) => [seat === null ? "table" : `seat ${seat}`, ...path.slice(0, at + 1)].join("."));
  return places.get(names.findLast((name) => places.has(name)));
}

/** Return the one card that an option such as `("build", card)` is about, if there is one. */
function subjectOf(option) {
  const cards = Array.isArray(option) ? option.filter(isCard) : [];
  return cards.length === 1 && option.length > 1 ? cards[0] : undefined;
}

/**
 * Return the pieces that take part in a decision, each as `{node, key, ats}`: its element, its value as JSON, and the
 * positions of the options that it stands for. A picture's shapes name their options. Other pieces match by value,
 * in the decision's source or else in the likeliest place.
 */
export function findOffers(felt, decision) {
  const { options, labels, source } = decision;
  const [encoded, subjects] = [options.map(encode), options.map((option) => encode(subjectOf(option)))];
  function offerOf(node) {
    const value = JSON.parse(node.dataset.option ?? node.dataset.piece);
    const key = encode(value);
    const at = encoded.includes(key) || typeof value !== "string" ? encoded.indexOf(key) : labels.indexOf(value);
    return { node, key, ats: at >= 0 ? [at] : node.matches(".card") ? [...options.keys()].filter((other) => subjects[other] === key) : [] };
  }
  const within = (place, selector) => [...(place?.querySelectorAll(selector) ?? [])].map(offerOf);
  const shapes = within(felt, "[data-option]");
  const players = within(felt, ".seat > header[data-piece]").filter(({ ats }) => ats.length);
  const pieces = source ? within(placeOf(source, felt), "[data-piece]") : guessOffers(within(felt, "[data-piece]:not(header, .rival *)"), decision);
  return [...shapes, ...players, ...pieces];
}

/**
 * Return the pieces of the one place that has all that is on offer, or else those of several places. Pieces that only
 * look like options, such as the cards in your hand when you are to buy, are left out.
 */
function guessOffers(pieces, { name, prompt, kind, secret, at_most, options, picked = [] }) {
  const isGetting = GETTING.test(`${name.replaceAll("_", " ")} ${prompt ?? ""}`);
  const unlikely = isGetting ? "#own .card" : secret || kind === "several" || kind === "order" ? ".supply .card" : ":not(*)";
  const offered = pieces.filter(({ node, ats }) => ats.length && !node.matches(unlikely));
  const isFound = (at, among = offered) => among.some(({ ats }) => ats.includes(at));
  const isLacking = (test) => options.some((option, at) => test(option) && !isFound(at));
  const real = offered.filter(({ ats: [at] }) => ![Number.isFinite, isCard].some((test) => test(options[at]) && isLacking(test)));
  const zoneOf = ({ node }) => node.closest(".thing, .board");
  function hasAll(zone) {
    const here = real.filter((piece) => zoneOf(piece) === zone);
    return real.every(({ ats }) => isFound(ats[0], here)) && (kind !== "order" || picked.length > 0 || here.length === at_most);
  }
  const whole = [...new Set(real.map(zoneOf))].filter(hasAll);
  const best = whole.find((zone) => zone?.matches(isGetting ? "[data-kind=supply], [data-kind=market]" : "#own .holding")) ?? (whole.length === 1 || real[0]?.node.matches(".card") ? whole[0] : undefined);
  if (!best && (whole.length || kind === "order")) return [];
  return best ? pieces.filter((piece) => zoneOf(piece) === best && (real.includes(piece) || !piece.ats.length)) : real;
}

/** Return whether every option is a group of the pieces' cards, such as a meld. */
export function areGroups(offers, { options, source }) {
  const [keys, groups] = [offers.map(({ key }) => key), options.filter((option) => option !== null)];
  const cards = (option) => option.map(encode);
  return (Boolean(source) || groups.flat().every(isCard)) && groups.length > 0 && groups.every((option) => Array.isArray(option) && !keys.includes(encode(option)) && isWithin(cards(option), keys));
}

/** Return the groups that have all these pieces. */
export const groupsWith = (pieces, options) => options.filter((group) => group !== null && isWithin(pieces.map(({ key }) => key), group.map(encode)));

/** Show what can be done with a piece: `onclick` makes it playable, and `order` numbers one that is picked. */
export function markOffer(node, { onclick = null, isPicked = false, isAdvised = false, order = null, shortcut = null } = {}) {
  node.classList.toggle("picked", isPicked);
  node.classList.toggle("playable", Boolean(onclick) && !isPicked);
  node.classList.toggle("advised", Boolean(onclick) && isAdvised);
  node.onclick = onclick;
  if (!node.matches(".card")) return;
  const isButton = Boolean(onclick) || node.matches(".wordy:not(.rival *)");
  const attributes = { role: isButton ? "button" : "img", tabindex: isButton ? 0 : null, "aria-pressed": onclick && isPicked ? "true" : null, "data-order": order, "data-shortcut": shortcut };
  for (const [name, value] of Object.entries(attributes)) value === null ? node.removeAttribute(name) : node.setAttribute(name, value);
}

/**
 * Return what a click on a piece does, given its `actions`: `{words, take}` for each of its options. A card is enlarged
 * first if there are several, or if a finger taps one that cannot be read.
 */
export function clickFor(node, actions, isWhole) {
  return (event) => {
    const isUnread = event.pointerType === "touch" && node.matches(".card") && isAbridged(node);
    return actions.length > 1 || !isWhole || isUnread ? enlarge(node, actions) : actions[0].take(event);
  };
}
