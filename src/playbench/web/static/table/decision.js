// The open decision: a button for each option or a slider for each range, and the pieces that stand for options.

import { el, fill } from "../dom.js";
import { offerAim } from "../picture/aiming.js";
import { offerPicking } from "../picture/picking.js";
import { ariaNameOf, capOf, keyPressed, keysOf } from "./keys.js";
import { detailsOf } from "./pieces.js";
import { sliders } from "./sliders.js";
import { heading, spoken, unit, worded } from "./words.js";

const DOUBLE_CLICK = 450;
const MAX_KEYS_AHEAD = 8;

let [open, shown, sentAt, isSending, wantsFocus] = [null, null, 0, false, false];
/** The sliders on show, if any, and the function that turns the picture's arrow with them. */
let [form, turnArrow] = [null, null];
/** By the decision as it was asked: the last answer, from which the next can be adjusted. */
const lastPoints = new Map();
/** Keys pressed while a move is on its way. They count in a game with keys of its own, if the same question comes straight back. */
let keysAhead = [];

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
  const hasOptions = Boolean(decision?.options?.length);
  const ranges = decision && !hasOptions && !controls ? decision.ranges : null;
  const keys = hasOptions ? keysOf(decision, felt) : [];
  open = decision && { decision, move, choices, keys, hasOwnKeys: Boolean(felt.querySelector("[data-key]")) };
  dock.classList.toggle("yours", Boolean(decision));
  // Buttons that have not changed stay, so that another seat's move costs nobody their focus or their aim.
  const asked = JSON.stringify([decision ?? idleWords, keys]);
  if (asked !== shown) {
    [shown, keysAhead] = [asked, []];
    wantsFocus ||= choices.contains(document.activeElement);
    form = ranges && sliders(ranges, { start: lastPoints.get(asked), onSubmit: () => send(lastPoints.set(asked, form.values()).get(asked)), onInput: () => turnArrow?.(form.values()) });
    fill(prompt, decision ? [question(decision, controls), el("span.how")] : idleWords);
    fill(choices, decision && (controls?.() ?? form?.node ?? buttons(decision, keys)));
    if (decision && wantsFocus && document.activeElement === document.body) choices.querySelector("input, button")?.focus({ preventScroll: true });
    wantsFocus &&= !decision;
  }
  offerPieces(felt, choices, hasOptions ? decision : { options: [], labels: [] }, advice);
  const how = offerGestures(felt.querySelector(".picture"), choices, ranges, advice);
  if (decision && prompt.lastChild.textContent !== how) prompt.lastChild.textContent = how;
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
  if (keysAhead.length) press(keysAhead.shift());
}

function buttons({ options, labels }, keys) {
  const detail = (option) =>
    option?.name ? detailsOf(option, option.name).map(([key, value]) => (typeof value === "number" ? `${spoken(value)} ${unit(value, key)}` : spoken(value))) : [];
  return options.map((option, at) =>
    el(
      "button.option",
      { onclick: (event) => send(option, event), "aria-keyshortcuts": keys[at].map(ariaNameOf).join(" ") || null, value: JSON.stringify(option) },
      keys[at].filter((key) => key !== labels[at]).map((key) => el("kbd", { "aria-hidden": "true" }, capOf(key))),
      el("span", worded(labels[at]), detail(option).length > 0 && el("small", detail(option).join(", "))),
    ),
  );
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
  const source = sourceOf(pieces.filter(({ at }) => at >= 0)) ?? felt;
  for (const { node, at } of pieces) {
    const isPlayable = at >= 0 && source.contains(node) && (typeof options[at] !== "number" || hasAllNumbers || "option" in node.dataset);
    node.classList.toggle("playable", isPlayable);
    node.classList.toggle("advised", isPlayable && at === advised);
    node.onclick = isPlayable ? (event) => send(options[at], event) : null;
  }
  choices.querySelectorAll(".option").forEach((button, at) => button.classList.toggle("advised", at === advised));
}

/** The one place that has all the pieces on offer, a hand for choice. Their likes elsewhere, such as cards already played, are no options. */
function sourceOf(offered) {
  const places = [...new Set(offered.map(({ node }) => node.closest(".thing")))];
  const hasAll = (place) => place && offered.every(({ at }) => offered.some((one) => one.at === at && place.contains(one.node)));
  const whole = places.filter(hasAll);
  return whole.length === 1 ? whole[0] : whole.find((place) => place.dataset.kind === "hand");
}

/** Let the picture aim, or have its pieces picked up. Returns words that say how. */
function offerGestures(picture, choices, ranges, advice) {
  function narrowTo(targets) {
    const wanted = targets?.map((target) => JSON.stringify(JSON.parse(target.dataset.option)));
    choices.querySelectorAll(".option[value]").forEach((button) => (button.disabled = Boolean(wanted) && !wanted.includes(button.value)));
  }
  narrowTo(null);
  turnArrow = picture && offerAim(picture, ranges, { onAim: (values) => form?.set(values), onRelease: () => form?.node.requestSubmit(), advice: advice?.label && advice.choice });
  const canPick = picture && offerPicking(picture, narrowTo);
  return turnArrow ? "Drag from the ring, and let go." : canPick ? "Pick a piece, then where it goes." : "";
}

function press(key) {
  const at = open?.keys.findIndex((keys) => keys.includes(key)) ?? -1;
  if (at >= 0) send(open.decision.options[at]);
}

addEventListener("keydown", (event) => {
  const key = keyPressed(event);
  if (!open?.keys.flat().includes(key)) return;
  event.preventDefault();
  if (event.repeat) return;
  if (!isSending) press(key);
  else if (keysAhead.length < MAX_KEYS_AHEAD && open.hasOwnKeys) keysAhead.push(key);
});
