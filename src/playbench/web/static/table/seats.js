// A panel for each seat: who it is, their clock, and what they hold.

import { el, fill } from "../dom.js";
import { withoutPawns } from "./boards.js";
import { artVersion } from "./cards.js";
import { avatar, formatDuration, formatValue, shortName } from "./format.js";
import { boardsOf, drawValues } from "./position.js";

const ALWAYS_SHOWN_SECONDS = 3 * 3600;
const DAY = 86400;

/** By seat, what it held when last drawn, and the element. One that is kept goes on with its motion. */
const holdings = new Map();

let tickers = [];
setInterval(() => tickers.forEach((tick) => tick()), 500);

/**
 * Draw the seats in the elements `rivals` and `own`.
 *
 * - `view`: `{seat, seats, status}` as a table's view has them. `seat` is whose eyes these are, or null. Each of `seats` needs only
 *   a `name`, and may have `is_bot`, `bot`, `is_oracle`, `is_waited_for` and `has_won`. Clocks are drawn if the view has a `clock`.
 * - `position` and `boards`: as for `drawCentre`.
 * - `lastMoves`: by seat, its latest move as `{choice, words}`.
 * - `present`: the seats whose players are online.
 * - `drop(seat)`: called to drop a seat that is out of time.
 */
export function drawSeats({ rivals, own }, view, position, { boards = null, lastMoves = {}, present = [], drop = null } = {}) {
  const { seat, seats, status } = view;
  tickers = [];
  const panels = seats.map((_, at) => panel(view, at, position, { boards, lastMove: lastMoves[at], isPresent: present.includes(at), drop }));
  // The game's own drawing shows what each player has, so then the panels need only a row.
  const isApart = seat !== null && status !== "open" && position && !position.picture;
  fill(rivals, isApart ? [...panels.slice(seat + 1), ...panels.slice(0, seat)] : panels);
  fill(own, isApart && panels[seat]);
}

function panel(view, at, position, { boards, lastMove, isPresent, drop }) {
  const who = view.seats[at];
  const { seat, name, score = who.score, ...held } = position?.players[at] ?? {};
  const hasScores = (position?.players ?? view.seats).some((player) => player.score);
  const badges = [
    at === view.seat && "you",
    who.bot && `bot: ${who.bot}`,
    who.is_open && who.name && "invited",
    who.is_guest && at !== view.seat && "guest",
    who.coach && view.status !== "ended" && "coached",
    who.is_oracle && "sees everything",
    who.faction,
    who.left && `${who.left}, played for`,
    who.votes_to_cancel && view.status === "active" && "votes to cancel",
  ];
  const states = [at !== view.seat && "rival", who.is_waited_for && "turn", who.is_open && "vacant", who.has_won && "winner", isPresent && "online"];
  return el(
    `section.seat.seat-${at % 8}.${states.filter(Boolean).join(".")}`,
    { "aria-label": who.name ?? "An open seat" },
    el(
      "header",
      { "data-piece": JSON.stringify(`Seat ${at}`) },
      avatar(at),
      el("span.who", el("strong", who.name ? shortName(at) : "Open seat"), el("small", { title: badges.filter(Boolean).join(" · ") }, badges.filter(Boolean).join(" · "))),
      view.status === "active" && view.clock && !who.left && clock(view, at, drop),
      hasScores && el("span.score", { title: "Score" }, formatValue(score)),
    ),
    position && !position.picture && drawHoldings(view, at, withoutPawns(held, boardsOf(position, boards))),
    lastMove && !who.is_waited_for && el("span.said", lastMove.words),
  );
}

/** Draw what a seat holds. Its hand, or else the first of its things that is one, is marked as its `holding`. */
function drawHoldings(view, at, held) {
  const key = JSON.stringify([artVersion, held, at === view.seat, view.seats.map(({ name }) => name)]);
  if (holdings.get(at)?.key !== key) {
    const node = drawValues(held, `seat ${at}`);
    const hands = node ? [...node.children].filter((thing) => thing.matches("[data-kind=hand], [data-place$='.hand']")) : [];
    const hand = hands.find((thing) => thing.matches("[data-place$='.hand']")) ?? hands.find((thing) => thing.querySelector(".card:nth-child(2)"));
    hand?.classList.add("holding");
    holdings.set(at, { key, node });
  }
  return holdings.get(at).node;
}

/**
 * Draw a seat's clock. A long one shows only once it runs low. Any other player may drop a seat that is out of time.
 */
function clock(view, at, onDrop) {
  const { remaining, deadline } = view.seats[at];
  const drop = el("button.drop", { onclick: () => onDrop(at) }, "Drop");
  const time = el("span", { role: "timer" });
  const node = el("span.clock", time, drop);
  function tick() {
    const now = view.now + Date.now() / 1000 - view.receivedAt;
    const left = remaining - (deadline ? clockReading(view.clock, now) - clockReading(view.clock, view.now) : 0);
    time.textContent = formatDuration(left);
    node.hidden = left > ALWAYS_SHOWN_SECONDS && left > view.clock.per_game / 3;
    node.classList.toggle("low", left < 20);
    drop.hidden = !deadline || now < deadline || view.seat === null || view.seat === at || Boolean(view.seats[view.seat].left);
  }
  tickers.push(tick);
  tick();
  return node;
}

/** Return what a clock that had run in every daily window would show, as on the server. */
function clockReading({ start, end }, moment) {
  const length = (end - start + DAY) % DAY;
  const window = length === 0 || length === DAY - 1 ? DAY : length;
  return Math.floor((moment - start) / DAY) * window + Math.min((moment - start) % DAY, window);
}
