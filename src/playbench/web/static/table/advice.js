// The coach's advice, in the dock.

import { byId, el, fill } from "../dom.js";
import { formatLabel, formatValue, withNames } from "./format.js";

let shownAdvice = null;

/** Show the coach's advice. The player still makes the move. */
export function showAdvice({ seat, seats, decision, advice }) {
  const name = decision && seats[seat].coach;
  byId("advice").hidden = !name;
  if (!name || shownAdvice === (shownAdvice = JSON.stringify([name, advice]))) return;
  const sure = Math.round(100 * (advice?.confidence ?? 0));
  fill(
    byId("advice"),
    el("span.tag", "Coach", seats[seat].is_oracle && ", seeing everything"),
    !advice && el("span.thinking", "is thinking"),
    Boolean(advice?.label) && el("strong", formatLabel(decision.options?.length ? advice.label : formatValue(advice.choice))),
    sure > 0 && [el("span.meter", { "--share": `${sure}%` }), el("span", `${sure}% sure`)],
    advice && el("span.reason", withNames(advice.reason)),
  );
}
