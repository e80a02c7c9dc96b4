// The open decision: its question, and the cards, buttons, keys, sliders and gestures that answer it.

import { el, fill } from "../dom.js";
import { enableAiming, enablePicking } from "../picture/input.js";
import { card, isCard } from "./cards.js";
import { capitalize, formatLabel, formatName, formatValue, isRecord, itemsOf, withNames } from "./format.js";
import { ariaNameOf, capOf, keyPressed, keysOf } from "./keys.js";
import { areGroups, clickFor, findOffers, groupsWith, markOffer } from "./offers.js";
import { isVerb } from "./verbs.js";
import { withdrawActions } from "./zoom.js";

const DOUBLE_CLICK_MS = 450;
const MAX_KEYS_AHEAD = 8;
/** More buttons than this are grouped by their first word or number, if they have several. */
const MAX_BUTTONS = 12;
/** Buttons with more letters than this in all are drawn smaller. */
const LONG_BUTTONS = 50;
const MAX_CARDS_IN_DOCK = 20;
const SERIES = ["several", "order"];

/** What is being asked: the decision, its `offers` on the felt, its `mode`, and the arguments of `drawDecision`. */
let open = null;
let [shown, sentAt, isSending, wantsFocus] = [null, 0, false, false];
/** The sliders on show, if any, and the function that turns the picture's arrow with them. */
let [form, turnArrow] = [null, null];
/** By the decision as it was asked: the last answer, from which the next can be adjusted. */
const lastPoints = new Map();
/** Keys pressed while a move is on its way. They count in a game with keys of its own, if the same question comes straight back. */
let keysAhead = [];
/** The positions, among the offers, of the cards that have been clicked but not yet sent, in that order. */
let marked = [];
/** A choice of several that is being sent pick by pick: the decision's `name`, and all its `picks` as JSON. */
let series = null;

/**
 * Ask a decision. A page asks one at a time. Call this after each drawing.
 *
 * - `felt` is the table's surface, with the position and the seats; `dock` holds `prompt`, for the question, and `choices`, for the buttons.
 * - `given`: the decision as a view has it, or null to ask nothing and say `idleWords`.
 * - `move(choice)`: called with one of the options, or a number for each range. Until its promise settles, no other answer is taken.
 * - `advice`: a coach's `{choice, label}`, to be marked.
 * - `gathers`: whether several cards are all marked, and can be unmarked, before the first is sent.
 * - `controls()`: makes what stands in place of the buttons, for a decision with neither options nor ranges.
 */
export function drawDecision({ felt, dock, prompt, choices }, given, { move, advice = null, idleWords = "", gathers = false, controls = null } = {}) {
  const decision = given?.options ? withoutRepeats(given) : given;
  const hasOptions = Boolean(decision?.options?.length);
  const ranges = decision && !hasOptions && !controls ? decision.ranges : null;
  const [keys, offers] = hasOptions ? [keysOf(decision, felt), findOffers(felt, decision)] : [[], []];
  const mode = hasOptions && modeOf(decision, offers, gathers);
  const onCards = new Set(offers.filter(({ node }) => node.matches(".card")).flatMap(({ ats }) => ats));
  open = decision && { decision, offers, mode, move, advice, felt, prompt, choices, keys, hasOwnKeys: Boolean(felt.querySelector("[data-key]")) };
  dock.classList.toggle("yours", Boolean(decision));
  // Buttons that have not changed stay, so that another seat's move costs nobody their focus or their aim.
  const asked = JSON.stringify([decision ?? idleWords, keys, mode, [...onCards], offers.length > 0]);
  const isNew = asked !== shown;
  if (isNew) {
    [shown, keysAhead, marked] = [asked, [], []];
    withdrawActions();
    wantsFocus ||= choices.contains(document.activeElement);
    form = ranges && sliders(ranges, { start: lastPoints.get(asked), onSubmit: () => send(lastPoints.set(asked, form.values()).get(asked)), onInput: () => turnArrow?.(form.values()) });
    fill(prompt, decision ? [question(decision, controls), el("span.how")] : idleWords);
    fill(choices, decision && (controls?.() ?? form?.node ?? answers(onCards)));
    choices.classList.toggle("dense", choices.querySelectorAll(".option").length > 5 || choices.textContent.length > LONG_BUTTONS);
  }
  felt.querySelectorAll("[data-option], [data-piece]").forEach((node) => markOffer(node));
  if (hasOptions) showOffers();
  const how = enableGestures(felt.querySelector(".picture"), choices, ranges, advice) || (onCards.size && !SERIES.includes(decision.kind) ? "Click a highlighted card." : "");
  if (decision && prompt.lastChild.textContent !== how) prompt.lastChild.textContent = how;
  if (isNew && decision && wantsFocus && document.activeElement === document.body) (felt.querySelector(".card.playable") ?? choices.querySelector("input, button, .playable"))?.focus({ preventScroll: true });
  wantsFocus &&= !decision;
  if (!isSending) sendNextPick();
}

/** Stop asking, before putting something else in `prompt` and `choices`. */
export function closeDecision(elements) {
  drawDecision(elements, null);
  shown = null;
}

/** Return a decision with one of each of its equal options. */
export function withoutRepeats(decision) {
  const firsts = new Map(decision.options.map((option, at) => [JSON.stringify([option, decision.labels[at]]), at]).reverse());
  const kept = [...firsts.values()].sort((a, b) => a - b);
  return { ...decision, options: kept.map((at) => decision.options[at]), labels: kept.map((at) => decision.labels[at]) };
}

/** Return how cards answer a decision: "one" click each, by marking "several", or by marking one of some "groups". */
function modeOf(decision, offers, gathers) {
  if (areGroups(offers, decision)) return "groups";
  const loose = offers.filter(({ node }) => node.matches(".card:not(.pile *)"));
  const isAllThere = decision.options.every((option, at) => option === null || loose.some(({ ats }) => ats.includes(at)));
  const isEnough = loose.filter(({ ats }) => ats.length).length >= decision.at_least;
  return gathers && SERIES.includes(decision.kind) && decision.at_most > 1 && !decision.picked.length && isAllThere && isEnough ? "several" : "one";
}

// The question

function question(decision, controls) {
  const words = decision.prompt ? withNames(decision.prompt) : defaultPrompt(decision);
  return [
    el("strong", "Your turn"),
    !controls && words && ` · ${words}`,
    decision.about !== null && decision.about !== undefined && (/[?.!:]$/.test(words) ? ` (${formatValue(decision.about)})` : `: ${formatValue(decision.about)}`),
    decision.secret && el("span.tag", "in secret"),
    SERIES.includes(decision.kind) && el("span.picks"),
  ];
}

function defaultPrompt({ name, kind, options = [] }) {
  if (name === "turn" || name === "card") return name === "card" ? "Choose a card" : "";
  const isAboutCards = options.some(isCard) && options.every((option) => isCard(option) || !isRecord(option));
  return capitalize(formatName(name)) + (isAboutCards && isVerb(name) ? (SERIES.includes(kind) ? " cards" : " a card") : "");
}

/** Show the picks so far of a choice of several or of an order, and how many are to come. */
function showProgress(picked) {
  const { kind, at_least, at_most } = open.decision;
  const [least, most] = [at_least - picked.length, at_most - picked.length];
  const count = least === most ? most : `${least > 0 ? least : "up"} to ${most}`;
  const task = !most ? "" : kind === "order" ? `Pick the ${picked.length ? "next" : "first"}.` : `Pick ${count}${picked.length ? " more" : ""}.`;
  const chip = (label, at) => el("span.pick", kind === "order" && `${at + 1}. `, formatLabel(label));
  const chips = open.mode === "several" ? !most && "Ready." : [picked.length > 0 && "So far: ", picked.flatMap((label, at) => [chip(label, at), " "])];
  fill(open.prompt.querySelector(".picks"), chips, task);
}

// Answering

async function send(choice, event) {
  if (!open || isSending || (event?.detail > 1 && Date.now() - sentAt < DOUBLE_CLICK_MS)) return;
  [isSending, sentAt] = [true, Date.now()];
  const { choices, move } = open;
  wantsFocus ||= document.activeElement.matches(".card:focus-visible");
  choices.ariaBusy = "true";
  try {
    if ((await move(choice)) === false) series = null;
  } finally {
    [choices.ariaBusy, isSending] = [null, false];
  }
  sendNextPick();
  if (keysAhead.length) press(keysAhead.shift());
}

/** Take the open decision's only option, as a click on it would. */
export const takeOnlyOption = () => send(open?.decision.options[0]);

function sendMarked(event) {
  const { decision, offers } = open;
  const picks = marked.map((at) => decision.options[offers[at].ats[0]]);
  if (isSending) return;
  series = picks.length ? { name: decision.name, picks: picks.map((pick) => JSON.stringify(pick)), sent: 1 } : null;
  send(picks[0] ?? null, event);
}

/** Go on with the choice that is being sent, if its next pick is asked for. The rules make forced picks themselves. */
function sendNextPick() {
  if (!series || !open) return;
  const { name, picked = [], options } = open.decision;
  const left = [...series.picks];
  for (const pick of picked) left.splice(left.indexOf(JSON.stringify(pick)) >>> 0, 1);
  const next = options?.find((option) => JSON.stringify(option) === (left[0] ?? "null"));
  if (name !== series.name || picked.length < series.sent || next === undefined) return (series = null);
  series.sent++;
  send(next);
}

/** Draw what answers the options that are not `onCards` on the felt: cards if they are cards, and else buttons. */
function answers(onCards) {
  const { decision, offers, mode } = open;
  const { options, labels } = decision;
  if (mode === "several") return el("button.option.confirm", { onclick: sendMarked }, "Done");
  const rest = [...options.keys()].filter((at) => !onCards.has(at));
  const cards = rest.filter((at) => isCard(options[at]) && !offers.some(({ ats }) => ats.includes(at)));
  const tray = cards.length <= MAX_CARDS_IN_DOCK ? cards : [];
  const others = rest.filter((at) => !tray.includes(at));
  const isCompound = (at) => mode === "one" && (Array.isArray(options[at]) || isRecord(options[at])) && itemsOf(labels[at]).length > 1;
  return [
    tray.length > 0 && el("span.cards.tray", { "data-size": tray.length > 5 ? "small" : "narrow" }, tray.map((at) => card(options[at]))),
    others.length > MAX_BUTTONS ? menus(others, isCompound) : others.map(button),
  ];
}

function button(at) {
  const { decision, keys } = open;
  const [option, label] = [decision.options[at], decision.labels[at]];
  return el(
    option === null ? "button.option.decline" : "button.option",
    { onclick: (event) => send(option, event), "aria-keyshortcuts": keys[at].map(ariaNameOf).join(" ") || null, value: JSON.stringify(option), "data-at": at },
    keys[at].filter((key) => key !== label).map((key) => el("kbd", { "aria-hidden": "true" }, capOf(key))),
    el("span", isRecord(option) && /^(\(|name )/.test(label) ? capitalize(formatValue(option)) : formatLabel(label)),
  );
}

/** Draw many options in two steps: first a button for all that begin alike, and then those. */
function menus(ats, isCompound) {
  const { options, labels } = open.decision;
  const headOf = (at) => (isRecord(options[at]) ? formatValue(Object.fromEntries(Object.entries(options[at]).slice(0, 1))) : itemsOf(labels[at])[0]);
  const groups = [...Map.groupBy(ats, (at) => (isCompound(at) ? headOf(at) : at))];
  if (groups.length === 1 || groups.length === ats.length) return ats.map(button);
  const holder = el("span.menus");
  function show(nodes) {
    const hadFocus = holder.contains(document.activeElement);
    fill(holder, nodes);
    if (holder.isConnected) showOffers();
    if (hadFocus) holder.querySelector("button").focus();
  }
  const name = /^(\D+) \d+$/.exec(groups[0][0])?.[1];
  const opener = (head, members) => el("button.option.opener", { "aria-label": formatLabel(head), "data-ats": members.join(), onclick: () => show([members.map(button), el("button", { onclick: showAll }, "Back")]) }, name && head.startsWith(name) ? head.slice(name.length) : `${formatLabel(head)}…`);
  const showAll = () => show([name && el("span", capitalize(name)), groups.map(([head, members]) => (members.length > 1 ? opener(head, members) : button(members[0])))]);
  showAll();
  return holder;
}

/** Make the pieces that stand for options clickable, and mark what is picked and what is advised. */
function showOffers() {
  const { decision, mode, advice, choices } = open;
  const advised = advice?.label ? decision.options.findIndex((option) => JSON.stringify(option) === JSON.stringify(advice.choice)) : -1;
  for (const node of choices.querySelectorAll("[data-at], [data-ats]")) node.classList.toggle("advised", (node.dataset.at ?? node.dataset.ats).split(",").includes(String(advised)));
  ({ one: offerEach, several: offerSeveral, groups: offerGroups })[mode](advised);
}

function offerEach(advised) {
  const { decision, choices, keys } = open;
  const { options, labels, picked = [] } = decision;
  const inTray = [...choices.querySelectorAll(".card")].map((node) => ({ node, ats: [options.findIndex((option) => JSON.stringify(option) === node.dataset.piece)] }));
  const unmarked = picked.map((pick) => JSON.stringify(pick));
  const verb = isVerb(decision.name) ? capitalize(formatName(decision.name)) : "Choose";
  for (const { node, key, ats } of [...open.offers, ...inTray]) {
    const turn = node.matches("[data-piece]:not(.supply *)") ? unmarked.indexOf(key) : -1;
    if (turn >= 0) unmarked[turn] = null;
    const isWhole = !node.matches(".card") || !Array.isArray(options[ats[0]]) || JSON.stringify(options[ats[0]]) === key;
    const actions = ats.map((at) => ({ words: isWhole ? `${verb} ${options[at]?.name ?? withNames(labels[at])}` : formatLabel(labels[at]), take: (event) => send(options[at], event) }));
    const onclick = turn < 0 && ats.length ? clickFor(node, actions, isWhole) : null;
    markOffer(node, { onclick, isPicked: turn >= 0, isAdvised: ats.includes(advised), order: turn >= 0 && decision.kind === "order" ? turn + 1 : null, shortcut: (onclick && keys[ats[0]][0]) ?? null });
  }
  if (SERIES.includes(decision.kind)) showProgress(decision.picked_labels);
}

function toggle(at) {
  marked = marked.includes(at) ? marked.filter((other) => other !== at) : [...marked, at];
}

/** Let several cards be marked and unmarked, until "Done" sends them. */
function offerSeveral() {
  const { decision, offers, choices, keys } = open;
  const isOrder = decision.kind === "order";
  offers.forEach(({ node, ats }, at) => {
    const isPicked = marked.includes(at);
    const onclick = isPicked || (ats.length && marked.length < decision.at_most) ? () => isSending || (toggle(at), showOffers()) : null;
    markOffer(node, { onclick, isPicked, order: isPicked && isOrder ? marked.indexOf(at) + 1 : null, shortcut: keys[ats[0]]?.[0] ?? null });
  });
  choices.firstChild.disabled = marked.length < decision.at_least - isOrder;
  choices.firstChild.textContent = marked.length || decision.at_least ? "Done" : "None";
  showProgress(marked);
}

/** Let a group be chosen card by card. Each click narrows the buttons, and a group is sent once it is whole and no larger one has it. */
function offerGroups() {
  const { decision, offers, choices } = open;
  const groupsAt = (positions) => groupsWith(positions.map((at) => offers[at]), decision.options);
  function onclick(at) {
    toggle(at);
    const left = groupsAt(marked);
    if (left.length === 1 && left[0].length === marked.length) {
      marked = [];
      send(left[0]);
    }
    showOffers();
  }
  const left = groupsAt(marked);
  for (const node of choices.querySelectorAll("[data-at]")) node.disabled = node.value !== "null" && !left.includes(decision.options[node.dataset.at]);
  offers.forEach(({ node }, at) => markOffer(node, { isPicked: marked.includes(at), onclick: marked.includes(at) || groupsAt([...marked, at]).length ? () => onclick(at) : null }));
}

/** Let the picture aim, or have its pieces picked up. Returns words that say how. */
function enableGestures(picture, choices, ranges, advice) {
  function narrowTo(targets) {
    const wanted = targets?.map((target) => JSON.stringify(JSON.parse(target.dataset.option)));
    choices.querySelectorAll(".option[value]").forEach((node) => (node.disabled = Boolean(wanted) && !wanted.includes(node.value)));
  }
  turnArrow = picture && enableAiming(picture, ranges, { onAim: (values) => form?.set(values), onRelease: () => form?.node.requestSubmit(), advice: advice?.label && advice.choice });
  const canPick = picture && enablePicking(picture, narrowTo);
  return turnArrow ? "Drag from the ring, and let go." : canPick ? "Pick a piece, then where it goes." : "";
}

function press(key) {
  const at = open?.keys.findIndex((keys) => keys.includes(key)) ?? -1;
  if (at < 0) return;
  if (open.mode !== "several") return send(open.decision.options[at]);
  const alike = open.offers.filter(({ ats }) => ats.includes(at)).map(({ node }) => node);
  (alike.find((node) => node.matches(".playable")) ?? alike[0] ?? open.choices.firstChild).click();
}

addEventListener("keydown", (event) => {
  const key = keyPressed(event);
  if (key === "enter" && open?.mode === "several" && document.activeElement === document.body) return open.choices.firstChild.click();
  if (!open?.keys.flat().includes(key)) return;
  event.preventDefault();
  if (event.repeat) return;
  if (!isSending) press(key);
  else if (keysAhead.length < MAX_KEYS_AHEAD && open.hasOwnKeys) keysAhead.push(key);
});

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
