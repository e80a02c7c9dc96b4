// The coach's advice, in the dock.

import { byId, el, fill } from "../dom.js";
import { formatChance, formatLabel, formatValue, withNames } from "./format.js";

const PATIENCE_MS = 8000;
const STILL_THINKING = "is still thinking. Bots are slow until their code is compiled. You need not wait.";

let shownAdvice = null;

/** Show the coach's advice. The player still makes the move. */
export function showAdvice({ seat, seats, decision, advice }) {
  const name = decision && seats[seat].coach;
  byId("advice").hidden = !name;
  if (!name || shownAdvice === (shownAdvice = JSON.stringify([name, advice]))) return;
  const options = advice?.options ?? [];
  const sure = options.length ? 0 : Math.round(100 * (advice?.confidence ?? 0));
  fill(
    byId("advice"),
    el("span.tag", "Coach", seats[seat].is_oracle && ", seeing everything"),
    !advice && thinking(),
    options.length > 0 && el("span.reason", options[0].chance === null ? "Score, roughly:" : "To win, roughly:"),
    options.map(option),
    Boolean(advice?.label) && !options.length && el("strong", formatLabel(decision.options?.length ? advice.label : formatValue(advice.choice))),
    sure > 0 && [el("span.meter", { "--share": `${sure}%` }), el("span", `${sure}% sure`)],
    advice && el(options.length ? "span.reason.below" : "span.reason", withNames(advice.reason)),
  );
}

function thinking() {
  const sign = el("span.thinking", "is thinking");
  setTimeout(() => (sign.textContent = STILL_THINKING), PATIENCE_MS);
  return sign;
}

const option = ({ label, chance, score }, place) =>
  el(place ? "span.weighed" : "strong.weighed", formatLabel(label), " ", el("span", chance === null ? formatValue(Number(score.toFixed(2))) : formatChance(chance)));
