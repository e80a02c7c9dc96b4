// Beside the board: each seat's latest move, and its bot's explanation of it.

import { byId, el, fill, svg } from "../dom.js";
import { showPicture } from "../picture/picture.js";
import { capitalize, formatLabel, formatName, formatValue } from "../table/format.js";
import { answer, isHidden, openDecision, viewOf, viewpoint } from "./board.js";
import { recordingName } from "./recordings.js";
import { YOU, botAt, offer, plural, setup, titleAt } from "./setup.js";

const MAX_OPTIONS = 8;
const KINDS = { search: drawSearch, policy: drawPolicy, tree: drawTree, space: drawSpace };

const percent = (share) => `${Math.round(100 * share)}%`;
const figure = (number) => number.toLocaleString("en-GB");

export function drawExplanations(playback, speed) {
  const focus = document.activeElement.id;
  // A person's seat comes first, so that no bot's thought moves its buttons.
  const seats = [...setup.bots.keys()].sort((a, b) => (setup.bots[b] === YOU) - (setup.bots[a] === YOU));
  fill(byId("minds"), playback.frame && seats.map((seat) => card(playback, seat, speed)));
  if (focus.startsWith("goal-")) byId(focus)?.focus({ preventScroll: true });
  const [list, shown] = [byId("minds"), byId("minds").querySelector(".is-latest")];
  const below = shown ? shown.offsetTop + shown.offsetHeight - list.clientHeight : 0;
  if (shown && !playback.isPlaying) list.scrollTop = Math.min(shown.offsetTop, Math.max(list.scrollTop, below));
}

function card(playback, seat, speed) {
  let at = playback.at;
  while (at > 0 && !playback.frames[at].thoughts.some((move) => move.seat === seat)) at -= 1;
  const thought = playback.frames[at].thoughts.find((move) => move.seat === seat);
  const isLatest = Boolean(thought) && at === playback.at;
  return el(
    `section.thought${isLatest ? ".is-latest" : ""}.seat-${seat % 8}`,
    { "aria-label": `Seat ${seat}` },
    el("header", el("span.avatar", seat), el("strong", titleAt(seat)), botAt(seat)?.is_oracle && el("span.tag.urgent", "oracle"), thought && el("small", `move ${at}`)),
    setup.bots[seat] === YOU && goalButtons(playback, seat),
    thought && el("p.choice", el("span", `${capitalize(formatName(thought.decision))}:`), el("strong", isHidden(thought) ? "a secret" : chosen(thought))),
    setup.bots[seat] === YOU ? yours(playback, seat) : thought ? reasoning(thought, playback.frames[at - 1], playback.frames[at], isLatest && !playback.frame.decisions.length, isLatest ? speed : Infinity) : el("p.hint", "What it thinks will show here once it has moved."),
  );
}

const chosen = ({ choice, label }) => (typeof choice === "string" ? formatLabel(label) : formatValue(choice));

/** Draw a bot's reasons. They may give away a card, so they show only from a viewpoint that saw all that the bot did. */
function reasoning(thought, before, after, isInSight, speed) {
  const facts = (whose) => JSON.stringify((({ table, players, parameters }) => [table, players, parameters])(viewOf(before, whose)));
  const knew = botAt(thought.seat)?.is_oracle ? "all" : thought.seat;
  if (viewpoint() !== "all" && (isHidden(thought) || facts(viewpoint()) !== facts(knew))) {
    return el("p.hint", "It knows things that these eyes cannot see. Choose “See everything” to read its mind.");
  }
  const { confidence, reason, explanation } = thought;
  // Only certainty is 100%.
  const sure = percent(confidence >= 1 ? 1 : Math.max(0, Math.min(confidence, 0.99)));
  return [
    confidence !== null && el("p.sureness", el("span.meter", { "--share": sure }), `${sure} sure`),
    explanation?.expected ? expectation(thought, after, isInSight) : null,
    explanation?.grounds && el("p.why", explanation.grounds),
    explanation && KINDS[explanation.kind](explanation, speed),
    !explanation?.grounds && (explanation?.kind !== "tree" || confidence === 0) && el("p.why", reason),
  ];
}

/** Draw what a bot expected and what happened, and unless the move `isInSight`, what it was about. */
function expectation({ about, explanation }, { announced }, isInSight) {
  const happened = announced.map((text) => text.replace(/[^.!?]$/, "$&.")).join(" ");
  const rows = [["At", !isInSight && typeof about === "string" && capitalize(about)], ["Expected", explanation.expected], ["Happened", happened]];
  return el("dl.expectation", rows.map(([name, words]) => (words ? [el("dt", name), el("dd", words)] : null)));
}

function drawSearch({ games, has_wins, options }) {
  const maxVisits = Math.max(...options.map(({ visits }) => visits), 1);
  const proof = (share) => (share === 1 ? "wins" : share ? "ties" : "loses");
  const hasScores = options.some(({ score }) => score);
  const worth = ({ share, proven, score }) => {
    if (hasScores) return proven === null ? score : `${score} by force`;
    return proven !== null ? `${proof(proven)} by force` : has_wins ? percent(share) : share.toFixed(2);
  };
  const row = ({ label, visits, share, proven, score }) =>
    el(
      "tr",
      el("th", { scope: "row", title: label }, formatLabel(label)),
      el("td.bar", { "--share": percent(hasScores ? share : (proven ?? share)) }, el("span", worth({ share, proven, score }))),
      el("td.bar.visits", { "--share": percent(visits / maxVisits) }, el("span", figure(visits))),
    );
  const more = options.length - MAX_OPTIONS;
  return el(
    "table.values",
    el("caption", plural(games, "imagined game"), more > 0 && `, ${MAX_OPTIONS} of ${plural(options.length, "option")}`),
    el("thead", el("tr", el("th", "Option"), el("th", { title: !has_wins && !hasScores && "How well its games ended beside the others', from 0 to 1" }, hasScores ? "Mean score" : has_wins ? "Win share" : "Value"), el("th", "Visits"))),
    el("tbody", options.slice(0, MAX_OPTIONS).map(row)),
  );
}

/** Draw how strongly a learned bot prefers each option. The one that it took comes first. */
function drawPolicy({ options }) {
  const row = ({ label, share }) => el("tr", el("th", { scope: "row", title: label }, formatLabel(label)), el("td.bar", { "--share": percent(share) }, el("span", percent(share))));
  return el(
    "table.values",
    options.length > MAX_OPTIONS && el("caption", `${MAX_OPTIONS} of ${plural(options.length, "option")}`),
    el("thead", el("tr", el("th", "Option"), el("th", "Preference"))),
    el("tbody", options.slice(0, MAX_OPTIONS).map(row)),
  );
}

function drawTree({ forks, leaf }) {
  const untaken = (actions) => actions.slice(0, 2).map(formatName).join(", ") + (actions.length > 2 ? ` or ${actions.length - 2} more` : "");
  const fork = (step) => el("li", yesOrNo(step), el("small", `${step.answer ? "no" : "yes"} would lead to ${untaken(step.else)}`));
  return el(
    "ol.path",
    { "aria-label": "The path through its tree" },
    forks.map(fork),
    el("li.leaf", el("strong", formatLabel(leaf.action)), el("small", leaf.words, leaf.rows > 0 && ` Learned from ${plural(leaf.rows, "move")}.`)),
  );
}

const yesOrNo = ({ name, words, answer }) =>
  el("span.question", { title: name }, el("span", words || `${capitalize(formatName(name))}?`), el(`b.${answer ? "yes" : "no"}`, answer ? "yes" : "no"));

/** Draw a phase space. The samples appear in the order in which they were tried. */
function drawSpace({ plot, key, ranges, best, legend }, speed) {
  if (!plot) {
    const cells = (tag, row) => el("tr", row.map((value) => el(tag, formatValue(value))));
    return el("table.values", el("caption", "The best samples"), el("thead", cells("th", [...ranges, "score"])), el("tbody", best.map((row) => cells("td", row))));
  }
  const holder = el("div.plot");
  showPicture(holder, plot, { speed: Infinity });
  const waves = [...holder.querySelectorAll("g > title")].filter(({ textContent }) => ["samples", "chosen"].includes(textContent));
  if (speed < Infinity && !matchMedia("(prefers-reduced-motion: reduce)").matches) {
    waves.forEach(({ parentNode }, at) => parentNode.animate({ opacity: [0, 1] }, { duration: 80 / speed, delay: (45 * at) / speed, fill: "backwards" }));
  }
  const swatch = (colour, words) => colour && el("span", el("i", { "--colour": colour }), words);
  const round = (score) => formatValue(Number(score.toPrecision(3)));
  const scale = el("span", "score ", round(key.low), el("i.scale", { "--colour": `linear-gradient(90deg, ${key.scale})` }), round(key.high));
  const marks = [swatch(key.jackpot, "jackpot"), swatch(key.foul, "foul"), el("span", el("i.dot"), "sample"), el("span", crosshair(), "played")];
  return el("figure.phase", holder, el("figcaption", scale, marks, el("p", legend || "The higher the score, the better.")));
}

const crosshair = () => svg("svg.crosshair", { viewBox: "-16 -16 32 32" }, svg("circle", { r: 9 }), svg("path", { d: "M-15 0h6M9 0h6M0 -15v6M0 9v6" }));

/** Draw the buttons of the goal actions, which keep their place while it is not the person's move. */
function goalButtons(playback, seat) {
  const isOpen = openDecision(playback.frame)?.seat === seat;
  const isOwn = (decision) => decision.seat === seat;
  const { goals = [] } = playback.frames.find(({ decisions }) => decisions.some(isOwn))?.decisions.find(isOwn) ?? {};
  const button = ({ name, words }) => el("button", { id: `goal-${seat}-${name}`, title: words, disabled: !isOpen, onclick: () => answer(playback, { goal: name }) }, formatLabel(name));
  return goals.length > 0 && el("div.goals", { role: "group", "aria-label": "Goal actions" }, goals.map(button));
}

/** Draw a person's card. Where a game has questions, it shows what a tree would see. */
function yours(playback, seat) {
  const decision = openDecision(playback.frame);
  const { questions = [] } = decision?.seat === seat ? decision : {};
  return [
    offer?.has_questions && recordingName && el("p.hint", "Your moves are recorded. The tab Train has them."),
    questions.length > 0 && el("ul.questions", { "aria-label": "What a tree could ask now" }, questions.map((question) => el("li", yesOrNo(question)))),
    !questions.length && el("p.hint", "Step back to try another move."),
  ];
}
