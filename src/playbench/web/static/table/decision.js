// The open decision: a button for each option or a slider for each range, and the pieces that stand for options.

import { el, fill } from "../dom.js";
import { heading, spoken, unit, worded } from "./words.js";

const ARROWS = { ArrowUp: ["up", "north"], ArrowDown: ["down", "south"], ArrowLeft: ["left", "west"], ArrowRight: ["right", "east"] };
const DOUBLE_CLICK = 450;

let [open, shown, sentAt, isSending, wantsFocus] = [null, null, 0, false, false];

/**
 * Ask a decision, by buttons, keys and the pieces or picture on the felt. A page asks one at a time. Call this after each drawing.
 *
 * - `felt` holds the position and the seats; `dock` holds `prompt`, for the question, and `choices`, for the buttons.
 * - `decision`: as a view has it, or null to ask nothing and say `idleWords`.
 * - `move(choice)`: called with one of the options, or a number for each range. Until its promise is kept, no other answer is taken.
 * - `advice`: a coach's `{choice, label}`, to be marked.
 * - `controls()`: makes what stands in place of the buttons, for a decision with neither options nor ranges.
 */
export function drawDecision({ felt, dock, prompt, choices }, decision, { move, advice = null, idleWords = "", controls = null } = {}) {
  open = decision && { decision, move, choices };
  dock.classList.toggle("yours", Boolean(decision));
  // Buttons that have not changed stay, so that another seat's move costs nobody their focus or their aim.
  const asked = JSON.stringify(decision ?? idleWords);
  if (asked !== shown) {
    shown = asked;
    wantsFocus ||= choices.contains(document.activeElement);
    fill(prompt, decision ? question(decision, controls) : idleWords);
    fill(choices, decision && (controls?.() ?? (decision.options?.length ? buttons(decision) : sliders(decision.ranges))));
    if (decision && wantsFocus && document.activeElement === document.body) choices.querySelector("input, button")?.focus({ preventScroll: true });
    wantsFocus &&= !decision;
  }
  offerPieces(felt, choices, decision?.options ? decision : { options: [], labels: [] }, advice);
}

/** Stop asking, before putting something else in `prompt` and `choices`. */
export function closeDecision(elements) {
  drawDecision(elements, null);
  shown = null;
}

const question = ({ name, about, secret }, controls) => [
  el("strong", "Your turn"),
  !controls && ` · ${heading(name)}`,
  about !== null && about !== undefined && `: ${spoken(about)}`,
  secret && el("span.tag", "only you see your answer"),
];

async function send(choice, event) {
  if (!open || isSending || (event?.detail > 1 && Date.now() - sentAt < DOUBLE_CLICK)) return;
  [isSending, sentAt] = [true, Date.now()];
  const { choices, move } = open;
  choices.ariaBusy = "true";
  try {
    await move(choice);
  } finally {
    [choices.ariaBusy, isSending] = [null, false];
  }
}

function buttons({ options, labels }) {
  // Beside options that are numbers, the number of a key would only mislead.
  const hasKeys = !labels.some((label) => /^-?\d/.test(label));
  const detail = (option) =>
    option?.name ? Object.entries(option).filter(([key, value]) => key !== "name" && value && String(value)).map(([key, value]) => (typeof value === "number" ? `${spoken(value)} ${unit(value, key)}` : spoken(value))) : [];
  return options.map((option, at) => {
    const key = hasKeys ? options.length <= 12 && at < 9 && String(at + 1) : /^\d$/.test(labels[at]) && labels[at];
    return el(
      "button.option",
      { onclick: (event) => send(option, event), "aria-keyshortcuts": key },
      hasKeys && key && el("kbd", { "aria-hidden": "true" }, key),
      el("span", worded(labels[at]), detail(option).length > 0 && el("small", detail(option).join(", "))),
    );
  });
}

function sliders(ranges) {
  const fields = Object.entries(ranges).map(([name, [min, max]]) => {
    const middle = Number(((min + max) / 2).toPrecision(4));
    const number = el("input", { type: "number", min, max, step: "any", value: middle, name, required: true, "aria-label": `${name}, as a number` });
    const slider = el("input", { type: "range", min, max, step: 10 ** Math.floor(Math.log10((max - min || 1) / 100)), value: middle });
    slider.oninput = () => (number.value = slider.value);
    number.oninput = () => (slider.value = number.value);
    return { name, number, node: el("div.slider", el("label", el("span", heading(name)), slider), number) };
  });
  const onsubmit = (event) => {
    event.preventDefault();
    send(Object.fromEntries(fields.map(({ name, number }) => [name, number.valueAsNumber])));
  };
  return el("form.sliders", { onsubmit }, fields.map((field) => field.node), el("button.option", "Go"));
}

/** A picture's shapes name their options. Other pieces are matched by value, numbers only if all can be found. */
function offerPieces(felt, choices, { options, labels }, advice) {
  const spelt = options.map((option) => JSON.stringify(option));
  const pieces = [...felt.querySelectorAll("[data-option], [data-piece]:not(.rival *)")].map((node) => {
    const value = JSON.parse(node.dataset.option ?? node.dataset.piece);
    const at = spelt.indexOf(JSON.stringify(value));
    return { node, at: at < 0 && typeof value === "string" ? labels.indexOf(value) : at };
  });
  const hasAllNumbers = options.every((option, at) => typeof option !== "number" || pieces.some((piece) => piece.at === spelt.indexOf(spelt[at])));
  const advised = advice?.label ? spelt.indexOf(JSON.stringify(advice.choice)) : -1;
  for (const { node, at } of pieces) {
    const isPlayable = at >= 0 && (typeof options[at] !== "number" || hasAllNumbers || "option" in node.dataset);
    node.classList.toggle("playable", isPlayable);
    node.classList.toggle("advised", isPlayable && at === advised);
    node.onclick = isPlayable ? (event) => send(options[at], event) : null;
  }
  choices.querySelectorAll(".option").forEach((button, at) => button.classList.toggle("advised", at === advised));
}

addEventListener("keydown", (event) => {
  if (!open?.decision.options?.length || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.closest("input, textarea, select, dialog, [role=tab]")) return;
  const all = [...open.choices.querySelectorAll(".option")];
  const direction = open.decision.labels.findIndex((label) => ARROWS[event.key]?.includes(label.toLowerCase().replace(/^(move|go|walk|step)[ _-]/, "")));
  const chosen = all[direction] ?? all.find((button) => button.getAttribute("aria-keyshortcuts") === event.key);
  if (chosen) event.preventDefault();
  if (chosen && !event.repeat) chosen.click();
});
