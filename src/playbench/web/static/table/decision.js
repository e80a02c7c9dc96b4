// The open decision: a button for each option or a slider for each range, their keys, and the pieces that stand for
// options.

import { el, fill } from "../dom.js";
import { enableAiming, enablePicking } from "../picture/input.js";
import { formatLabel, formatName, formatValue, unit, withNames } from "./format.js";
import { detailsOf } from "./pieces.js";

const DOUBLE_CLICK_MS = 450;
const MAX_KEYS_AHEAD = 8;
const SERIES = ["several", "order"];

let [open, shown, sentAt, isSending, wantsFocus] = [null, null, 0, false, false];
/** The sliders on show, if any, and the function that turns the picture's arrow with them. */
let [form, turnArrow] = [null, null];
/** By the decision as it was asked: the last answer, from which the next can be adjusted. */
const lastPoints = new Map();
/** Keys pressed while a move is on its way. They count in a game with keys of its own, if the same question comes straight back. */
let keysAhead = [];
/** Where options are groups of cards: the positions, among the source's pieces, of those that have been clicked. */
const marked = new Set();

/**
 * Ask a decision, by buttons, keys and the pieces or picture on the table. A page asks one at a time. Call this after each drawing.
 *
 * - `felt` is the table's surface, with the position and the seats; `dock` holds `prompt`, for the question, and `choices`, for the buttons.
 * - `given`: the decision as a view has it, or null to ask nothing and say `idleWords`.
 * - `move(choice)`: called with one of the options, or a number for each range. Until its promise settles, no other answer is taken.
 * - `advice`: a coach's `{choice, label}`, to be marked.
 * - `controls()`: makes what stands in place of the buttons, for a decision with neither options nor ranges.
 */
export function drawDecision({ felt, dock, prompt, choices }, given, { move, advice = null, idleWords = "", controls = null } = {}) {
  const decision = given?.options ? withoutRepeats(given) : given;
  const hasOptions = Boolean(decision?.options?.length);
  const ranges = decision && !hasOptions && !controls ? decision.ranges : null;
  const keys = hasOptions ? keysOf(decision, felt) : [];
  open = decision && { decision, move, choices, keys, hasOwnKeys: Boolean(felt.querySelector("[data-key]")) };
  dock.classList.toggle("yours", Boolean(decision));
  // Buttons that have not changed stay, so that another seat's move costs nobody their focus or their aim.
  const asked = JSON.stringify([decision ?? idleWords, keys]);
  if (asked !== shown) {
    [shown, keysAhead] = [asked, []];
    marked.clear();
    wantsFocus ||= choices.contains(document.activeElement);
    form = ranges && sliders(ranges, { start: lastPoints.get(asked), onSubmit: () => send(lastPoints.set(asked, form.values()).get(asked)), onInput: () => turnArrow?.(form.values()) });
    fill(prompt, decision ? [question(decision, controls), el("span.how")] : idleWords);
    fill(choices, decision && (controls?.() ?? form?.node ?? buttons(decision, keys)));
    if (decision && wantsFocus && document.activeElement === document.body) choices.querySelector("input, button")?.focus({ preventScroll: true });
    wantsFocus &&= !decision;
  }
  enablePieces(felt, choices, hasOptions ? decision : { options: [], labels: [] }, advice);
  const how = enableGestures(felt.querySelector(".picture"), choices, ranges, advice);
  if (hasOptions && decision.source) enableGroups(felt, choices, decision);
  if (decision && prompt.lastChild.textContent !== how) prompt.lastChild.textContent = how;
}

/** Stop asking, before putting something else in `prompt` and `choices`. */
export function closeDecision(elements) {
  drawDecision(elements, null);
  shown = null;
}

/** Return a decision with one of each of its equal options. */
function withoutRepeats(decision) {
  const firsts = new Map(decision.options.map((option, at) => [JSON.stringify([option, decision.labels[at]]), at]).reverse());
  const kept = [...firsts.values()].sort((a, b) => a - b);
  return { ...decision, options: kept.map((at) => decision.options[at]), labels: kept.map((at) => decision.labels[at]) };
}

const question = (decision, controls) => [
  el("strong", "Your turn"),
  !controls && ` · ${decision.prompt ? withNames(decision.prompt) : formatName(decision.name)}`,
  decision.about !== null && decision.about !== undefined && (/[?.!:]$/.test(decision.prompt) ? ` (${formatValue(decision.about)})` : `: ${formatValue(decision.about)}`),
  decision.secret && el("span.tag", "only you see your answer"),
  SERIES.includes(decision.kind) && progress(decision),
];

/** Show the picks so far of a choice of several or of an order, and how many are to come. */
function progress({ kind, picked_labels: picked, at_least, at_most }) {
  const [least, most] = [at_least - picked.length, at_most - picked.length];
  const count = least === most ? most : `${least > 0 ? least : "up"} to ${most}`;
  const task = kind === "order" ? `Pick the ${picked.length ? "next" : "first"}.` : `Pick ${count}${picked.length ? " more" : ""}.`;
  const chip = (label, at) => el("span.pick", kind === "order" && `${at + 1}. `, formatLabel(label));
  return el("span.picks", picked.length > 0 && "So far: ", picked.flatMap((label, at) => [chip(label, at), " "]), task);
}

async function send(choice, event) {
  if (!open || isSending || (event?.detail > 1 && Date.now() - sentAt < DOUBLE_CLICK_MS)) return;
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
    option?.name ? detailsOf(option, option.name).map(([key, value]) => (typeof value === "number" ? `${formatValue(value)} ${unit(value, key)}` : formatValue(value))) : [];
  return options.map((option, at) =>
    el(
      option === null ? "button.option.decline" : "button.option",
      { onclick: (event) => send(option, event), "aria-keyshortcuts": keys[at].map(ariaNameOf).join(" ") || null, value: JSON.stringify(option) },
      keys[at].filter((key) => key !== labels[at]).map((key) => el("kbd", { "aria-hidden": "true" }, capOf(key))),
      el("span", formatLabel(labels[at]), detail(option).length > 0 && el("small", detail(option).join(", "))),
    ),
  );
}

/**
 * Make the pieces that stand for options clickable, and mark those that are picked. A picture's shapes name their
 * options. Other pieces match by value: in the decision's source, or without one, numbers only if all are found.
 */
function enablePieces(felt, choices, { options, labels, source, picked = [] }, advice) {
  const encoded = options.map((option) => JSON.stringify(option));
  const named = source && placeOf(source, felt);
  const isCandidate = (node) => "option" in node.dataset || (source ? named?.contains(node) : !node.closest(".rival"));
  const pieces = [...felt.querySelectorAll("[data-option], [data-piece]")].map((node) => {
    const value = JSON.parse(node.dataset.option ?? node.dataset.piece);
    const [key, isNear] = [JSON.stringify(value), isCandidate(node)];
    const at = isNear ? encoded.indexOf(key) : -1;
    return { node, key, isNear, at: isNear && at < 0 && typeof value === "string" ? labels.indexOf(value) : at };
  });
  const hasAllNumbers = Boolean(source) || options.every((option, at) => typeof option !== "number" || pieces.some((piece) => piece.at === at));
  const advised = advice?.label ? encoded.indexOf(JSON.stringify(advice.choice)) : -1;
  const within = (!source && guessSource(pieces.filter(({ at }) => at >= 0))) || felt;
  const unmarked = picked.map((pick) => JSON.stringify(pick));
  for (const { node, key, isNear, at } of pieces) {
    const isPicked = isNear && within.contains(node) && "piece" in node.dataset && unmarked.includes(key);
    if (isPicked) unmarked.splice(unmarked.indexOf(key), 1);
    const isPlayable = at >= 0 && !isPicked && within.contains(node) && (typeof options[at] !== "number" || hasAllNumbers || "option" in node.dataset);
    node.classList.toggle("picked", isPicked);
    node.classList.toggle("playable", isPlayable);
    node.classList.toggle("advised", isPlayable && at === advised);
    node.onclick = isPlayable ? (event) => send(options[at], event) : null;
  }
  choices.querySelectorAll(".option").forEach((button, at) => button.classList.toggle("advised", at === advised));
}

/**
 * Let options that are groups of the source's cards, such as melds, be chosen card by card. Each click narrows the
 * buttons, and a group is sent once it is whole and no larger one has it.
 */
function enableGroups(felt, choices, decision) {
  const nodes = [...(placeOf(decision.source, felt)?.querySelectorAll("[data-piece]") ?? [])];
  const pieces = nodes.map((node) => node.dataset.piece);
  const itemsOf = (option) => option.map((item) => JSON.stringify(item));
  const groups = decision.options.filter((option) => option !== null);
  if (!groups.length || !groups.every((option) => Array.isArray(option) && !pieces.includes(JSON.stringify(option)) && isWithin(itemsOf(option), pieces))) return;
  const groupsWith = (positions) => groups.filter((group) => isWithin(positions.map((at) => pieces[at]), itemsOf(group)));
  function show() {
    const left = groupsWith([...marked]);
    choices.querySelectorAll(".option").forEach((button, at) => (button.disabled = decision.options[at] !== null && !left.includes(decision.options[at])));
    nodes.forEach((node, at) => {
      const fits = !marked.has(at) && groupsWith([...marked, at]).length > 0;
      node.classList.toggle("picked", marked.has(at));
      node.classList.toggle("playable", fits);
      node.onclick = fits || marked.has(at) ? () => toggle(at) : null;
    });
  }
  function toggle(at) {
    if (!marked.delete(at)) marked.add(at);
    const left = groupsWith([...marked]);
    if (left.length === 1 && left[0].length === marked.size) {
      marked.clear();
      send(left[0]);
    }
    show();
  }
  show();
}

/** Return whether `all` has each of `some`, and as often. */
const isWithin = (some, all) => some.every((item) => some.filter((one) => one === item).length <= all.filter((one) => one === item).length);

/** Return the element that shows a decision's source, or else the nearest that holds it. */
function placeOf({ seat, path }, felt) {
  const places = new Map([...felt.querySelectorAll("[data-place]")].map((node) => [node.dataset.place, node]));
  const names = path.map((_, at) => [seat === null ? "table" : `seat ${seat}`, ...path.slice(0, at + 1)].join("."));
  return places.get(names.findLast((name) => places.has(name)));
}

/**
 * Return the one place that has all the pieces on offer, preferably a hand. Equal pieces elsewhere, such as played
 * cards, are no options.
 */
function guessSource(offered) {
  const places = [...new Set(offered.map(({ node }) => node.closest(".thing")))];
  const hasAll = (place) => place && offered.every(({ at }) => offered.some((piece) => piece.at === at && place.contains(piece.node)));
  const whole = places.filter(hasAll);
  return whole.length === 1 ? whole[0] : whole.find((place) => place.dataset.kind === "hand");
}

/** Let the picture aim, or have its pieces picked up. Returns words that say how. */
function enableGestures(picture, choices, ranges, advice) {
  function narrowTo(targets) {
    const wanted = targets?.map((target) => JSON.stringify(JSON.parse(target.dataset.option)));
    choices.querySelectorAll(".option[value]").forEach((button) => (button.disabled = Boolean(wanted) && !wanted.includes(button.value)));
  }
  narrowTo(null);
  turnArrow = picture && enableAiming(picture, ranges, { onAim: (values) => form?.set(values), onRelease: () => form?.node.requestSubmit(), advice: advice?.label && advice.choice });
  const canPick = picture && enablePicking(picture, narrowTo);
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

// Keys

const ARROWS = { up: ["up", "north"], down: ["down", "south"], left: ["left", "west"], right: ["right", "east"] };
const CAPS = { up: "↑", down: "↓", left: "←", right: "→", space: "Space" };

/**
 * Return each option's keys, as `Picture.key` writes them: those that the picture gives, arrows for directions, and
 * else digits.
 */
function keysOf({ options, labels }, felt) {
  const given = [...felt.querySelectorAll("[data-key]")].map(({ dataset }) => [dataset.key, JSON.stringify(JSON.parse(dataset.option))]);
  const own = options.map((option) => given.filter(([, encoded]) => encoded === JSON.stringify(option)).map(([key]) => key));
  // Beside options that are numbers, the number of a key would only mislead.
  const hasNumbers = labels.some((label) => /^-?\d/.test(label));
  return labels.map((label, at) => {
    const arrow = Object.keys(ARROWS).find((key) => ARROWS[key].includes(label.toLowerCase().replace(/^(move|go|walk|step)[ _-]/, "")));
    const digit = hasNumbers ? /^\d$/.test(label) && label : options.length <= 12 && at < 9 && String(at + 1);
    return [...[arrow, !own[at].length && digit].filter((key) => key && !own.flat().includes(key)), ...own[at]];
  });
}

/** Return what is printed on a key. */
const capOf = (key) => CAPS[key] ?? key.toUpperCase();

const ariaNameOf = (key) => (key in ARROWS ? `Arrow${key[0].toUpperCase()}${key.slice(1)}` : capOf(key));

/** Return the key of an event, unless it is meant for something else. */
function keyPressed(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, textarea, select, dialog, [role=tab]")) return null;
  if (event.key === " ") return event.target.closest("button, a, summary") ? null : "space";
  return event.key.replace(/^Arrow/, "").toLowerCase();
}

// Sliders

/**
 * Make a slider and a number box for each range, at `start` or in the middle. `onSubmit()` is for the button, and
 * `onInput()` for a person's change.
 */
function sliders(ranges, { start, onSubmit, onInput }) {
  const fields = Object.entries(ranges).map(([name, [min, max]]) => {
    const value = start?.[name] ?? Number(((min + max) / 2).toPrecision(4));
    const number = el("input", { type: "number", min, max, step: "any", value, name, required: true, "aria-label": `${name}, as a number` });
    const slider = el("input", { type: "range", min, max, step: 10 ** Math.floor(Math.log10((max - min || 1) / 100)), value });
    slider.oninput = () => (number.value = slider.value);
    number.oninput = () => (slider.value = number.value);
    return { name, number, slider, node: el("div.slider", el("label", el("span", formatName(name)), slider), number) };
  });
  function onsubmit(event) {
    event.preventDefault();
    onSubmit();
  }
  return {
    node: el("form.sliders", { onsubmit, oninput: onInput }, fields.map((field) => field.node), el("button.option", "Go")),
    values: () => Object.fromEntries(fields.map(({ name, number }) => [name, number.valueAsNumber])),
    set: (values) => fields.filter(({ name }) => Object.hasOwn(values, name)).forEach(({ name, number, slider }) => (number.value = slider.value = values[name])),
  };
}
