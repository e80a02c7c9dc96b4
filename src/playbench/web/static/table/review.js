// The review of a finished game: a plot of everyone's chances as they looked from your seat, and your costliest moves.

import { call } from "../api.js";
import { el, fill, svg } from "../dom.js";
import { capitalize, formatChance, formatLabel, formatName, formatValue, shortName } from "./format.js";

/** Open the review, which fills in as the server works through the game. `showStep(step)` takes the replay there. */
export async function openReview(table, showStep) {
  const body = el("div.stack", el("p.hint", { role: "status" }, "Looking at your moves…"));
  const heading = el("div.pair", el("h2.grow", { id: "review-title" }, "Review"), el("button", { onclick: () => dialog.close() }, "Close"));
  const dialog = el("dialog.review", { "aria-labelledby": "review-title", onclose: () => dialog.remove() }, heading, body);
  document.body.append(dialog);
  dialog.showModal();
  const show = (step) => (dialog.close(), showStep(step));
  try {
    for (let review; dialog.open && !(review && review.done === review.total); ) {
      review = await call("POST", `${table.path}/review`);
      fill(body, drawReview(review, table.view, show));
    }
  } catch (error) {
    body.append(el("p.error", { role: "alert" }, error.message));
  }
}

function drawReview(review, view, show) {
  const { done, total, points, mistakes, measure } = review;
  const progress = done < total && el("p.hint", { role: "status" }, `Looking at your moves: ${done} of ${total}…`);
  if (!points.length) return progress || el("p", "There is nothing to review: search could judge none of your moves in this game.");
  return [
    el("p.hint", `Each player's ${measure === "score" ? "expected score" : "chance of winning"} at your decisions, judged by search from only what you could see.`),
    plot(review, view),
    el("ul.legend", view.seats.map((_, at) => el(`li.seat-${at % 8}`, at === view.seat ? "You" : shortName(at)))),
    progress,
    mistakes.length > 0 && [el("h3", "The moves that cost you most"), el("ol.mistakes", mistakes.map((one, place) => mistake(one, place, measure, show)))],
    !progress && !mistakes.length && el("p", "Search found no move of yours that was clearly worse than another."),
  ];
}

function plot({ points, mistakes, measure }, view) {
  const all = points.flatMap(({ values }) => values);
  const [low, high] = measure === "score" ? [Math.floor(Math.min(...all)), Math.ceil(Math.max(...all))] : [0, 1];
  const x = (step) => (100 * (step - points[0].step)) / (view.step + 1 - points[0].step);
  const y = (value) => (100 * (high - value)) / (high - low || 1);
  const line = (at) => svg(`polyline.seat-${at % 8}${at === view.seat ? ".own" : ""}`, { points: points.map(({ step, values }) => `${x(step)},${y(values[at])}`).join(" ") });
  const mark = ({ step }, place) => el("span.mark", { "--x": `${x(step)}%`, "--y": `${y(points.find((point) => point.step === step).values[view.seat])}%` }, place + 1);
  const format = measure === "score" ? formatValue : formatChance;
  const own = points.map(({ values }) => values[view.seat]);
  const summary = `Yours began at ${format(own[0])}, and lay between ${format(Math.min(...own))} and ${format(Math.max(...own))}.`;
  const seats = [...view.seats.keys()].sort((a, b) => (a === view.seat) - (b === view.seat));
  return el(
    "div.plot",
    { role: "img", "aria-label": summary },
    el("div.axis", [high, (low + high) / 2, low].map((value) => el("span", format(value)))),
    el("div.lines", svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, seats.map(line)), mistakes.map(mark)),
    el("div.span", el("span", "Start"), el("span", "End")),
  );
}

function mistake({ seen_at, round, decision, played, better, cost }, place, measure, show) {
  const loss = measure === "score" ? `${formatValue(Number(cost.toPrecision(2)))} of your score` : `${Math.round(100 * cost)} points of your chance`;
  return el(
    "li.pair",
    el("span.mark", place + 1),
    el("span.grow", el("small", round ? `Round ${round}, ${formatName(decision)}` : capitalize(formatName(decision))), "You chose ", el("b", formatLabel(played)), `, which cost about ${loss}. Better: `, el("b", formatLabel(better)), "."),
    el("button", { onclick: () => show(seen_at), "aria-label": `Show move ${place + 1}` }, "Show"),
  );
}
