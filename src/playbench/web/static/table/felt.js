// The felt: the middle of the table and the seats, at the largest size of card that keeps them all in view.

import { el } from "../dom.js";
import { artVersion, noteTuples } from "./cards.js";
import { avatar } from "./format.js";
import { moveCards, takeStock } from "./motion.js";
import { drawCentre, withoutBookkeeping } from "./position.js";
import { drawSeats } from "./seats.js";
import "./zoom.js";

/** The sizes that cards.css knows, from the largest. */
const SIZES = ["huge", "large", "medium", "narrow", "small", "tiny"];
/** What to try, in order: the sizes for the rivals, the middle, your own things and your hand. Folded rivals show only their first things. */
const LAYOUTS = [
  ["medium", "huge", "large", "huge"],
  ["medium", "large", "medium", "huge"],
  ["small", "large", "medium", "large"],
  ["small", "large", "small", "large"],
  ["tiny", "large", "small", "large"],
  ["small", "medium", "small", "large"],
  ["tiny", "medium", "small", "large"],
  ["tiny", "medium", "tiny", "medium"],
  ["tiny", "narrow", "tiny", "narrow"],
  ["tiny", "small", "small", "medium"],
  ["tiny", "small", "tiny", "narrow"],
  ["folded", "small", "tiny", "narrow"],
  ["folded", "small", "tiny", "small"],
  ["folded", "tiny", "tiny", "small"],
];
/** A felt narrower than this, or with a large supply, begins further down the list. */
const [NARROW_FELT, FIRST_CROWDED_LAYOUT] = [600, 2];
/** Cards shrink at once, but grow only after so many positions, or they would change size at every move. */
const PATIENCE = 16;

let [layout, sinceChange, room, observer] = [0, 0, null, null];
let [drawnCentre, drawnPosition, rest] = [null, null, Promise.resolve()];

/**
 * Draw a position. Call `nameSeats` (format.js) first.
 *
 * - `elements`: the `felt`, and in it `rivals`, `centre` and `own`. Without a `centre`, only the seats are drawn.
 * - `view`, `lastMoves`, `present` and `drop`: as for `drawSeats`.
 * - `position`: a seat's view of a game, as `Match.view` gives it, or null for an empty table.
 * - `scored`: the position whose scores to show, if a picture's motion is yet to give the new ones away.
 * - `boards`: the game's prepared maps by name, which a view leaves out.
 * - `speed`: of motion. 1 is the usual pace, and `Infinity` skips it.
 * - `then()`: draws what else takes room from the felt, before the cards are sized.
 *
 * Returns a promise that resolves once all is at rest. Drawing another position before then cuts the motion short.
 */
export function drawFelt(elements, view, whole, { scored = whole, boards = null, speed = 1, then = () => {}, ...ofSeats } = {}) {
  const { felt, centre } = elements;
  const position = withoutBookkeeping(whole);
  const isNew = drawnPosition !== (drawnPosition = JSON.stringify([position, boards, view.seat]));
  if (isNew && position) noteTuples(position);
  const before = isNew && speed < Infinity && takeStock(felt);
  const focused = felt.contains(document.activeElement) && document.activeElement;
  const middle = JSON.stringify([artVersion, position?.table, position?.text, position?.picture, boards, view.seats.map(({ name }) => name)]);
  const hasBoard = centre?.querySelector(".board");
  if (centre && (middle !== drawnCentre || !centre.firstChild || (hasBoard && isNew))) rest = drawCentre(centre, position, { boards, speed });
  drawnCentre = centre && middle;
  drawSeats(elements, view, withoutBookkeeping(scored), { boards, ...ofSeats });
  if (centre) markWhoPlayed(centre, ofSeats.lastMoves ?? {});
  then();
  if (focused?.isConnected) focused.focus({ preventScroll: true });
  sinceChange += isNew;
  fit(felt);
  if (before) rest = Promise.all([rest, moveCards(felt, before, speed)]);
  observer ??= observe(felt);
  return rest;
}

/** Put a player's mark on a card in the middle that was their latest move, as in a trick. */
function markWhoPlayed(centre, lastMoves) {
  centre.querySelectorAll(".by").forEach((mark) => mark.remove());
  const cards = [...centre.querySelectorAll("[data-kind=many] .cards > .card")];
  for (const [seat, { choice }] of Object.entries(lastMoves)) {
    const alike = cards.filter((node) => node.dataset.piece === JSON.stringify(choice));
    if (alike.length === 1) alike[0].append(el("span.by", avatar(Number(seat))));
  }
}

function observe(felt) {
  const watcher = new ResizeObserver(() => requestAnimationFrame(() => fit(felt)));
  watcher.observe(felt);
  return watcher;
}

/** Size the cards so that the felt need not scroll, if any size does that. */
function fit(felt) {
  const first = felt.offsetWidth < NARROW_FELT || felt.querySelector(".supply > :nth-child(7)") ? FIRST_CROWDED_LAYOUT : 0;
  const isAnew = room !== (room = `${felt.offsetWidth} ${innerHeight} ${first} ${artVersion}`);
  if (isAnew || sinceChange > PATIENCE) [layout, sinceChange] = [first, 0];
  const was = layout;
  while (!tryLayout(felt, LAYOUTS[layout]) && layout < LAYOUTS.length - 1 && felt.querySelector(".things")) layout++;
  if (layout > was) sinceChange = 0;
  const isScrolling = isOverfull(felt);
  felt.classList.toggle("scrolling", isScrolling);
  isScrolling ? felt.setAttribute("tabindex", 0) : felt.removeAttribute("tabindex");
}

function tryLayout(felt, [rivals, centre, own, hand]) {
  const resize = (selector, size) => felt.querySelectorAll(selector).forEach((node) => (node.dataset.size = size));
  resize("#rivals", rivals === "folded" ? "tiny" : rivals);
  felt.classList.toggle("folded", rivals === "folded");
  resize("#centre", centre);
  resize("#own", own);
  felt.querySelectorAll("#own .holding .cards").forEach((row) => (row.style.width = ""));
  felt.querySelectorAll("#own .holding").forEach((holding) => fitHand(holding, hand));
  felt.querySelectorAll("#own .holding .cards").forEach(evenOut);
  return !isOverfull(felt);
}

/**
 * Put a hand in one row if its cards can then be read: beside its owner's name, or else across the whole seat.
 * One that has to wrap is laid out in the way that takes least height.
 */
function fitHand(holding, largest) {
  const [seat, first] = [holding.closest(".seat"), SIZES.indexOf(largest)];
  const sizes = SIZES.slice(first, Math.max(first, SIZES.indexOf("narrow")) + 1);
  const ways = [false, true].flatMap((isAcross) => sizes.map((size) => ({ size, isAcross })));
  function layOut({ size, isAcross }) {
    holding.dataset.size = size;
    seat.classList.toggle("across", isAcross);
  }
  for (const way of ways) {
    layOut(way);
    if ([...holding.querySelectorAll(".cards")].every((row) => row.offsetHeight < 1.5 * row.lastChild.offsetHeight)) return;
    way.height = seat.offsetHeight;
  }
  layOut(ways.reduce((best, way) => (way.height < best.height ? way : best)));
}

/** Return whether the felt's rows are higher than it is. Its `scrollHeight` would count cards that are on their way. */
function isOverfull(felt) {
  const { flexDirection, rowGap, paddingTop, paddingBottom } = getComputedStyle(felt);
  const heights = [...felt.children].map((row) => row.getBoundingClientRect().height).filter(Boolean);
  const needed = heights.reduce((sum, height) => sum + height + parseFloat(rowGap), parseFloat(paddingTop) + parseFloat(paddingBottom) - parseFloat(rowGap));
  return flexDirection === "column" && needed > felt.getBoundingClientRect().height + 0.5;
}

/** Narrow a row that wraps, so that its lines are equally long. */
function evenOut(row) {
  const lines = new Set([...row.children].map((node) => node.offsetTop)).size;
  if (lines > 1) row.style.width = `${Math.ceil(row.children.length / lines) * (row.lastChild.offsetWidth + 1 + parseFloat(getComputedStyle(row).columnGap))}px`;
}
