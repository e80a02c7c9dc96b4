// A panel for each seat: who it is, their clock, and what they hold.

import { byId, el, fill } from "../dom.js";
import { withoutPawns } from "./boards.js";
import { boardsOf, drawValues } from "./position.js";
import { avatar, duration, shortName, spoken } from "./words.js";

const LIVE = 3 * 3600;
const DAY = 86400;

let tickers = [];
setInterval(() => tickers.forEach((tick) => tick()), 500);

export function drawSeats(table, position, lastMoves) {
  const { seat, seats, status } = table.view;
  tickers = [];
  const panels = seats.map((_, at) => panel(table, at, position, lastMoves[at]));
  // The game's own drawing shows what each player has, so then the panels need only a row.
  const isApart = seat !== null && status !== "open" && position && !position.picture;
  fill(byId("rivals"), isApart ? [...panels.slice(seat + 1), ...panels.slice(0, seat)] : panels);
  fill(byId("own"), isApart && panels[seat]);
}

function panel(table, at, position, lastMove) {
  const { view } = table;
  const who = view.seats[at];
  const { seat, name, score = who.score, ...held } = position?.players[at] ?? {};
  const hasScores = (position?.players ?? view.seats).some((one) => one.score);
  const badges = [
    at === view.seat && "you",
    who.is_bot && `bot: ${who.bot}`,
    who.is_open && who.name && "invited",
    who.is_guest && at !== view.seat && "guest",
    who.coach && view.status !== "ended" && "coached",
    who.is_oracle && "sees everything",
    who.faction,
    who.left && `${who.left}, played for`,
    who.votes_to_cancel && view.status === "active" && "votes to cancel",
  ];
  const states = [who.is_waited_for && "turn", who.is_open && "vacant", who.has_won && !table.earlier && "winner", table.present.includes(at) && "online"];
  return el(
    `section.seat.seat-${at % 8}.${states.filter(Boolean).join(".")}`,
    { "aria-label": who.name ?? "An open seat" },
    el(
      "header",
      avatar(at),
      el("span.who", el("strong", who.name ? shortName(at) : "Open seat"), el("small", badges.filter(Boolean).join(" · "))),
      view.status === "active" && !who.left && clock(table, at),
      hasScores && el("span.score", { title: "Score" }, spoken(score)),
    ),
    position && !position.picture && drawValues(withoutPawns(held, boardsOf(position, table.boards)), `seat ${at}`),
    lastMove && !who.is_waited_for && (view.status === "active" || table.earlier) && el("span.said", lastMove),
  );
}

/** A leisurely clock shows only once it is running low. Anyone else who plays may drop a seat that is out of time. */
function clock(table, at) {
  const { view } = table;
  const { remaining, deadline } = view.seats[at];
  const drop = el("button.drop", { onclick: () => table.act("POST", "/drop", { seat: at }) }, "Drop");
  const time = el("span", { role: "timer" });
  const node = el("span.clock", time, drop);
  function tick() {
    const now = view.now + Date.now() / 1000 - view.receivedAt;
    const left = remaining - (deadline ? running(view.clock, now) - running(view.clock, view.now) : 0);
    time.textContent = duration(left);
    node.hidden = left > LIVE && left > view.clock.per_game / 3;
    node.classList.toggle("low", left < 20);
    drop.hidden = !deadline || now < deadline || view.seat === null || view.seat === at || Boolean(view.seats[view.seat].left);
  }
  tickers.push(tick);
  tick();
  return node;
}

/** What a clock that had run in every daily window would show, as on the server. */
function running({ start, end }, moment) {
  const length = (end - start + DAY) % DAY;
  const window = length === 0 || length === DAY - 1 ? DAY : length;
  return Math.floor((moment - start) / DAY) * window + Math.min((moment - start) % DAY, window);
}
