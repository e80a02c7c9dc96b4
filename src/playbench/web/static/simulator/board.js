// The board and the seats, from the chosen viewpoint, and a person's move.

import { byId, el, fill } from "../dom.js";
import { useCardsOf } from "../table/cards.js";
import { drawDecision } from "../table/decision.js";
import { drawFelt } from "../table/felt.js";
import { formatMove, nameSeats } from "../table/format.js";
import { YOU, botAt, setup, titleAt, viewing } from "./setup.js";

const elements = Object.fromEntries(["rivals", "centre", "own", "dock", "prompt", "choices"].map((id) => [id, byId(id)]));
elements.felt = elements.centre.parentNode;

const wantsPieces = () => byId("pieces").ariaPressed === "true";

/** Where a person has several seats that decide at once, the answers given so far. */
let answers = { frame: null, plays: [] };

let shownArt = null;

const people = () => setup.bots.flatMap((bot, seat) => (bot === YOU ? [seat] : []));

/** Return "all", "spectator" or a seat. By default, a lone person has their own. */
export function viewpoint() {
  const isKnown = ["all", "spectator", ...setup.bots.map((_, seat) => String(seat))].includes(viewing.viewpoint);
  return isKnown ? viewing.viewpoint : people().length === 1 ? String(people()[0]) : "all";
}

export const viewOf = ({ views }, whose) => ({ ...views.all, ...(whose === "spectator" ? views.spectator : views.seats[whose]) });

export function startBoard(redraw) {
  byId("pieces").onclick = () => {
    byId("pieces").ariaPressed = String(!wantsPieces());
    redraw();
  };
  // The picture gets whatever height the rest leaves.
  new ResizeObserver(([{ contentRect }]) => elements.centre.style.setProperty("--spare", `${contentRect.height}px`)).observe(elements.centre);
}

export function drawViewpoints() {
  const seats = setup.bots.map((_, seat) => el("option", { value: seat }, `See as seat ${seat}`));
  fill(byId("eyes"), el("option", { value: "all" }, "See everything"), el("option", { value: "spectator" }, "See as a spectator"), seats);
  byId("eyes").value = viewpoint();
}

export function clearBoard() {
  fill(elements.centre);
  fill(elements.rivals);
  fill(elements.own);
  byId("pieces").hidden = elements.dock.hidden = true;
}

/** Draw the current frame, and return a promise that resolves when it is at rest. */
export function drawBoard(playback, speed) {
  const { frame } = playback;
  const { boards, art } = playback.frames[0];
  if (shownArt !== (shownArt = art)) useCardsOf(setup.game, art);
  const seats = frame.views.all.players.map((_, seat) => ({
    name: `Seat ${seat}`,
    bot: setup.bots[seat] === YOU ? null : titleAt(seat),
    is_oracle: botAt(seat)?.is_oracle,
    is_waited_for: frame.waiting.includes(seat),
    has_won: frame.ending?.winners.includes(seat),
  }));
  nameSeats(seats);
  const seen = viewOf(frame, viewpoint());
  const position = seen.picture && wantsPieces() ? { ...seen, picture: "", text: "" } : seen;
  byId("pieces").hidden = !seen.picture;
  byId("round").textContent = seen.round ? `Round ${seen.round}` : "";
  elements.centre.classList.toggle("has-recap", !frame.decisions.length);
  const lastMoves = Object.fromEntries(frame.thoughts.filter((move) => !isHidden(move)).map(({ seat, choice, label }) => [seat, { choice, words: formatMove(choice, label) }]));
  const view = { seat: people().find((seat) => String(seat) === viewpoint()) ?? null, seats, status: "active" };
  const rest = drawFelt(elements, view, position, { boards, speed, lastMoves, then: () => ask(playback) });
  // Here a seat goes by its number, where a table would show its player's initial.
  for (const mark of elements.felt.querySelectorAll(".avatar, .pawn text")) {
    mark.textContent = /seat-(\d)/.exec(mark.closest("[class*=seat-]")?.classList.value)?.[1] ?? mark.textContent;
  }
  return rest;
}

export const isHidden = ({ seat, secret }) => secret && !["all", String(seat)].includes(viewpoint());

/** Return the decision that a person faces in this frame, if any. */
export function openDecision(frame) {
  if (answers.frame !== frame) answers = { frame, plays: [] };
  return frame.decisions[answers.plays.length] ?? null;
}

/** Answer the open decision. `play` has a `choice` or a `goal`. */
export async function answer(playback, play) {
  const { frame } = playback;
  if (!frame || !openDecision(frame)) return;
  const plays = [...answers.plays, play];
  answers.plays = plays.length < frame.decisions.length ? plays : [];
  if (answers.plays.length) playback.draw(Infinity);
  else await playback.play(plays);
}

function ask(playback) {
  const { frame } = playback;
  const decision = openDecision(frame);
  elements.dock.hidden = !people().length;
  const asked = decision && { ...decision, questions: null, goals: null };
  drawDecision(elements, asked, {
    move: (choice) => answer(playback, { choice }),
    idleWords: frame.ending?.words ?? `Seat ${frame.waiting.join(" and ")} to move.`,
  });
  if (decision && people().length > 1) elements.prompt.querySelector("strong").textContent = `Your turn as seat ${decision.seat}`;
}
