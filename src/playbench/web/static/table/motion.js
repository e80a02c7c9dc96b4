// Cards that move from place to place. A view says only where cards are, so the moves are worked out from two of them.

import { el } from "../dom.js";
import { isMotionWanted } from "../picture/picture.js";
import { card, hasFace, valueOf } from "./cards.js";
import { contentsOf } from "./pieces.js";

const [FLIGHT_MS, STAGGER_MS, MAX_DELAY_MS] = [420, 45, 300];
const MAX_FLIGHTS = 24;
/** In pixels, the width from which a card flies at its large size. */
const LARGE_CARD = 90;
const HIDDEN = "null";

/**
 * Return every card on the felt, those inside piles too, with its `value` and `key`, its `place`, that place's `owner`, and its `box`
 * on the page; and what the dice show. Without motion, return null.
 */
export function takeStock(felt) {
  if (!isMotionWanted()) return null;
  const cards = [...felt.querySelectorAll(".pile, .card:not(.none, .pile *)")].flatMap((node) => {
    const place = node.closest("[data-place]")?.dataset.place ?? "";
    const spot = { node, place, owner: place.split(".")[0], box: boxOf(node), isPile: node.matches(".pile") };
    const values = spot.isPile ? contentsOf(node).cards : [valueOf(node)?.value ?? null];
    // A card for sale may be only a name in the view, and a record once it is bought.
    return values.map((value) => ({ ...spot, value, key: JSON.stringify(hasFace(value?.name) ? value.name : value) }));
  });
  return { cards, dice: new Set([...felt.querySelectorAll(".dice")].map(throwOf)) };
}

const throwOf = (dice) => `${dice.closest("[data-place]").dataset.place} ${[...dice.children].map((die) => die.dataset.piece)}`;

/** Return where a card is on the page. One that lies under others is where they are. */
function boxOf(node) {
  while (!node.offsetWidth && (node.nextElementSibling || node.parentElement)) node = node.nextElementSibling ?? node.parentElement;
  const { x, y, width, height } = node.getBoundingClientRect();
  return { x: x + scrollX + width / 2, y: y + scrollY + height / 2, width };
}

/** Take out of both lists the pairs that `fit`, and return them. */
function pairOff(gone, come, fit) {
  const pairs = [];
  for (const to of [...come]) {
    const at = gone.findIndex((from) => fit(from, to));
    if (at < 0) continue;
    pairs.push([gone.splice(at, 1)[0], to]);
    come.splice(come.indexOf(to), 1);
  }
  return pairs;
}

/** Show how the cards got from where they were `before`. The promise resolves when they have all arrived. */
export function moveCards(felt, before, speed) {
  const now = takeStock(felt);
  if (!now || !(before.cards.length + before.dice.size)) return Promise.resolve();
  const [gone, come] = [[...before.cards], [...now.cards]];
  const stayed = pairOff(gone, come, (from, to) => from.key === to.key && from.place === to.place);
  const isSame = (from, to) => from.key === to.key && from.key !== HIDDEN;
  const mayBeSame = (from, to) => from.key === HIDDEN || to.key === HIDDEN;
  // The likeliest accounts come first: a card that is seen in both places, and one that stays with its owner.
  const moved = [
    (from, to) => isSame(from, to) && from.owner === to.owner,
    isSame,
    (from, to) => mayBeSame(from, to) && from.owner === to.owner,
    mayBeSame,
  ].flatMap((fit) => pairOff(gone, come, fit));
  const flights = moved.filter(([from, to]) => from.place !== to.place).slice(0, MAX_FLIGHTS);
  const duration = FLIGHT_MS / speed;
  const animations = [
    ...stayed.filter(([, to]) => !to.isPile).map(([from, to]) => slide(from, to, duration)),
    ...flights.map(([from, to], at) => fly(from, to, { duration, delay: Math.min(at * STAGGER_MS, MAX_DELAY_MS) / speed })),
    ...come.filter((to) => !to.isPile).map((to) => to.node.animate({ opacity: [0, 1], scale: [0.8, 1] }, duration / 2)),
    ...[...felt.querySelectorAll(".dice")].filter((dice) => !before.dice.has(throwOf(dice))).flatMap((dice) => [...dice.children].map((die) => die.animate({ rotate: ["-150deg", "0deg"], scale: [0.6, 1] }, { duration, easing: "ease-out" }))),
  ];
  return Promise.allSettled(animations.filter(Boolean).map((animation) => animation.finished));
}

function slide(from, to, duration) {
  const [x, y] = [from.box.x - to.box.x, from.box.y - to.box.y];
  return Math.hypot(x, y) > 2 && Math.abs(from.box.width - to.box.width) < 1 && to.node.animate({ transform: [`translate(${x}px, ${y}px)`, "none"] }, { duration, easing: "ease-in-out" });
}

/** Fly a copy of a card over the table. The card itself appears when that lands. */
function fly(from, to, { duration, delay }) {
  const size = Math.max(from.box.width, to.box.width) > LARGE_CARD ? "large" : "narrow";
  const copy = el("div.flying", { "data-size": size, "data-from": from.place, "data-to": to.place, "aria-hidden": "true" }, card(to.value ?? from.value));
  document.body.append(copy);
  const at = ({ x, y, width }) => `translate(${x - scrollX}px, ${y - scrollY}px) translate(-50%, -50%) scale(${Math.min(1.6, Math.max(0.45, width / copy.offsetWidth))})`;
  if (!to.isPile) to.node.animate({ opacity: [0, 0] }, delay + duration);
  const flight = copy.animate({ transform: [at(from.box), at(to.box)] }, { duration, delay, easing: "cubic-bezier(0.3, 0, 0.2, 1)", fill: "both" });
  flight.onfinish = flight.oncancel = () => copy.remove();
  return flight;
}
