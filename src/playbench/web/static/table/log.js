// The log, a line for each turn, and what the felt says of the latest moves.

import { byId, el, fill } from "../dom.js";
import { cornerOf, isPlayingCard } from "./cards.js";
import { avatar, formatMove, shortName } from "./format.js";
import { append } from "./panels.js";
import { Turns } from "./turns.js";

/** A seat's latest move is shown if it is among so many. */
const RECENT_MOVES = 12;

let [turns, lines, moves] = [new Turns(), new Map(), []];
/** By round, the seats that have moved in it. */
let movers = new Map();

/** Add entries to the log, as the player in `seat` reads them, or with null a spectator. */
export function addLog(entries, { seat, position }) {
  if (!entries.length) return;
  turns.cleansUp = Boolean(position?.players?.some((player) => Object.values(player).some((value) => value?.part === "personal_deck")));
  const fresh = [];
  for (const turn of new Set(entries.map((entry) => turns.add(entry)))) {
    if (!lines.has(turn)) {
      if (turn.round && !movers.has(turn.round)) fresh.push(el("li.divider", `Round ${turn.round}`));
      movers.set(turn.round, movers.get(turn.round) ?? new Set());
      fresh.push(lines.set(turn, el(turn.clauses ? "li" : "li.told")).get(turn));
    }
    fill(lines.get(turn), turn.clauses ? [avatar(turn.seat), el("span", sentence(turn, seat))] : turns.wordsOf(turn));
  }
  for (const entry of entries.filter(({ decision }) => decision)) {
    moves.push(entry);
    movers.get(entry.round)?.add(entry.seat);
  }
  // Where a round is one player's turn, a heading for each would only be in the way.
  const shared = [...movers.values()].filter((seats) => seats.size > 1).length;
  byId("log").classList.toggle("has-rounds", 2 * shared >= movers.size);
  append(byId("log"), fresh);
  fill(byId("news"), turns.all.slice(-2).map((turn) => el("span", sentence(turn, seat), " ")));
}

function sentence(turn, seat) {
  const words = turns.wordsOf(turn);
  if (!turn.clauses) return words;
  return turn.seat === seat ? [el("b", "You"), " ", words.replace(/(?<=^|, |and )was\b/g, "were")] : [el("b", shortName(turn.seat)), " ", words];
}

/** Empty the log, to fill it again. */
export function clearLog() {
  [turns, lines, moves, movers] = [new Turns(), new Map(), [], new Map()];
  fill(byId("log"));
  fill(byId("news"));
}

/** Add lines that an npm game's viewer has written. */
export const addLines = (texts) => append(byId("log"), texts.map((text) => el("li.told", String(text).replaceAll("**", ""))));

/** Return each seat's latest move as `{choice, words}`, among the few that led up to a step. */
export function lastMoves(step = Infinity) {
  const latest = new Map(moves.filter((move) => move.step <= step).slice(-RECENT_MOVES).map((move) => [move.seat, move]));
  const wordsOf = (move) => turns.phrasesOf(turns.all.findLast((turn) => turn.seat === move.seat && turn.clauses.some((clause) => clause.step === move.step)), step).at(-1);
  return Object.fromEntries([...latest].map(([seat, move]) => [seat, { choice: move.choice, words: isPlayingCard(move.choice) ? cornerOf(move.choice).join("") : formatMove(move.choice, wordsOf(move)) }]));
}
