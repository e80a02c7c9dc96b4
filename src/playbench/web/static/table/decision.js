// The open decision: a button for each option or a slider for each range, and the pieces that stand for options.

import { byId, el, fill } from "../dom.js";
import { heading, spoken, unit, worded } from "./words.js";

const ARROWS = { ArrowUp: ["up", "north"], ArrowDown: ["down", "south"], ArrowLeft: ["left", "west"], ArrowRight: ["right", "east"] };
const DOUBLE_CLICK = 450;

let [open, shown, sentAt, isSending, wantsFocus] = [null, null, 0, false, false];

export function drawDecision(table, idleWords) {
  const { decision, advice } = table.view;
  open = decision && { table, decision };
  byId("dock").classList.toggle("yours", Boolean(decision));
  // Buttons that have not changed stay, so that another seat's move costs nobody their focus or their aim.
  const asked = JSON.stringify(decision ?? idleWords);
  if (asked !== shown) {
    shown = asked;
    wantsFocus ||= byId("choices").contains(document.activeElement);
    fill(byId("prompt"), decision ? question(decision, table.viewer) : idleWords);
    fill(byId("choices"), decision && (table.viewer?.controls() ?? (decision.ranges ? sliders(decision.ranges) : buttons(decision))));
    if (decision && wantsFocus && document.activeElement === document.body) byId("choices").querySelector("input, button")?.focus({ preventScroll: true });
    wantsFocus &&= !decision;
  }
  if (decision?.options) offerPieces(decision, advice);
}

export function closeDecision() {
  [open, shown] = [null, null];
  byId("dock").classList.remove("yours");
}

const question = ({ name, about, secret }, viewer) => [
  el("strong", "Your turn"),
  !viewer && ` · ${heading(name)}`,
  about !== null && about !== undefined && `: ${spoken(about)}`,
  secret && el("span.tag", "only you see your answer"),
];

async function send(choice, event) {
  if (!open || isSending || (event?.detail > 1 && Date.now() - sentAt < DOUBLE_CLICK)) return;
  [isSending, sentAt] = [true, Date.now()];
  byId("choices").ariaBusy = "true";
  await open.table.move(choice);
  byId("choices").ariaBusy = null;
  isSending = false;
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
function offerPieces({ options, labels }, advice) {
  const spelt = options.map((option) => JSON.stringify(option));
  const pieces = [...document.querySelectorAll("#centre [data-option], #centre [data-piece], #own [data-piece]")].map((node) => {
    const value = JSON.parse(node.dataset.option ?? node.dataset.piece);
    const at = spelt.indexOf(JSON.stringify(value));
    return { node, at: at < 0 && typeof value === "string" ? labels.indexOf(value) : at };
  });
  const hasAllNumbers = options.every((option, at) => typeof option !== "number" || pieces.some((piece) => piece.at === spelt.indexOf(spelt[at])));
  const advised = advice?.label ? spelt.indexOf(JSON.stringify(advice.choice)) : -1;
  for (const { node, at } of pieces) {
    if (at < 0 || (typeof options[at] === "number" && !hasAllNumbers && !node.dataset.option)) continue;
    node.classList.add("playable");
    node.classList.toggle("advised", at === advised);
    node.onclick = (event) => send(options[at], event);
  }
  byId("choices").querySelectorAll(".option").forEach((button, at) => button.classList.toggle("advised", at === advised));
}

addEventListener("keydown", (event) => {
  if (!open?.decision.options || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.closest("input, textarea, select, dialog, [role=tab]")) return;
  const all = [...byId("choices").querySelectorAll(".option")];
  const direction = open.decision.labels.findIndex((label) => ARROWS[event.key]?.includes(label.toLowerCase().replace(/^(move|go|walk|step)[ _-]/, "")));
  const chosen = all[direction] ?? all.find((button) => button.getAttribute("aria-keyshortcuts") === event.key);
  if (chosen) event.preventDefault();
  if (chosen && !event.repeat) chosen.click();
});
