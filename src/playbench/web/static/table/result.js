// A table that has ended: who won, and a replay of what you saw.

import { call } from "../api.js";
import { byId, el, fill, toast } from "../dom.js";
import { closeDecision } from "./decision.js";
import { avatar, capitalize, formatValue, listOf, shortName, withNames } from "./format.js";
import { openReview } from "./review.js";

let isDrawn = false;

export function drawResult(table) {
  if (isDrawn) return labelRematch(table.view);
  isDrawn = true;
  const { view } = table;
  closeDecision(table.elements);
  byId("dock").classList.add("over");
  fill(byId("prompt"), el("strong", resultText(view)), view.ending && ` ${capitalize(withNames(view.ending))}`);
  const places = view.seats.map((seat, at) => ({ ...seat, at })).sort((a, b) => a.rank - b.rank);
  const hasScores = places.some((seat) => seat.score);
  const canRecord = table.game.has_questions && !view.cancelled && view.seat !== null && !view.seats[view.seat].left;
  const canReview = table.game.kind === "playbench" && !view.cancelled && view.seat !== null;
  const place = ({ at, score, has_won, left, elo_change }) =>
    el(
      has_won ? "li.winner" : "li",
      avatar(at),
      shortName(at),
      left ? el("small", "left") : hasScores && !view.cancelled && el("b", formatValue(score)),
      elo_change !== null && el("small", `${elo_change < 0 ? "−" : "+"}${Math.abs(elo_change)} Elo`),
    );
  fill(
    byId("choices"),
    (!view.cancelled || places.some((seat) => seat.elo_change !== null)) && el("ol.standings", places.map(place)),
    Boolean(ratingNote(view)) && el("p.hint.elo", ratingNote(view)),
    el("div.pair.afterwards", view.step > 0 && replay(table), canReview && el("button", { onclick: () => openReview(table, showStep) }, "Review"), playAgain(table)),
    canRecord && el("a.recording", { href: `${table.path}/recording`, download: true, title: "A recording that playbench train can learn from" }, "Download my moves"),
  );
  labelRematch(view);
}

/** Return why the player's rating moved as it did, or why a game among people was not rated. */
function ratingNote({ seats, seat, rated, cancelled, why_unrated }) {
  if (rated) return seats[seat]?.elo_reason;
  return !cancelled && seats.filter((one) => !one.is_bot).length > 1 && `This game was not rated, as ${why_unrated}.`;
}

function playAgain({ view, path }) {
  if (view.seat === null || view.step < 0) return el("a.button.primary", { href: `/games/${encodeURIComponent(view.game)}` }, "Start a table");
  const onclick = () => call("POST", `${path}/rematch`).then(({ id }) => location.assign(`/tables/${id}`), (error) => toast(error.message));
  return el("button.primary", { id: "rematch", onclick });
}

const labelRematch = ({ rematch }) => byId("rematch")?.replaceChildren(rematch ? "Join the rematch" : "Rematch");

function resultText({ cancelled, seats, seat }) {
  const winners = [...seats.keys()].filter((at) => seats[at].has_won);
  if (cancelled) return "Cancelled.";
  if (!winners.length) return "Nobody won.";
  if (winners.length === 1) return winners[0] === seat ? "You won!" : `${shortName(winners[0])} won.`;
  return `First place is shared by ${listOf(winners.map((at) => (at === seat ? "you" : shortName(at))))}.`;
}

function showStep(step) {
  byId("replay").value = step;
  byId("replay").dispatchEvent(new Event("input"));
}

function replay(table) {
  const last = table.view.step;
  const slider = el("input.grow", { id: "replay", type: "range", min: 0, max: last, value: last, "aria-label": "Replay", oninput: show });
  const counter = el("small", "Replay");
  let isFetching = false;

  /** Show the step at the slider, with one request at a time however fast it moves. */
  async function show() {
    if (isFetching) return;
    isFetching = true;
    const step = slider.valueAsNumber;
    const earlier = await call("GET", `${table.path}/steps/${step}`).catch((error) => toast(error.message));
    isFetching = false;
    if (!earlier) return;
    table.isJumping = step !== (table.earlier?.step ?? last) + 1;
    table.earlier = step === last ? null : earlier;
    counter.textContent = `${step} of ${last}`;
    table.viewer?.show(earlier.position.state);
    table.draw();
    if (slider.valueAsNumber !== step) show();
  }

  const nudge = (by, words, sign) => el("button", { "aria-label": words, onclick: () => show(slider.stepUp(by)) }, sign);
  return [counter, nudge(-1, "One move back", "‹"), slider, nudge(1, "One move on", "›")];
}
