// The form for a decision with ranges: a slider and a number for each.

import { el } from "../dom.js";
import { heading } from "./words.js";

/** They begin at `start`, or in the middle. `onSubmit()` is called for the button, and `onInput()` when a person changes a value. */
export function sliders(ranges, { start, onSubmit, onInput }) {
  const fields = Object.entries(ranges).map(([name, [min, max]]) => {
    const value = start?.[name] ?? Number(((min + max) / 2).toPrecision(4));
    const number = el("input", { type: "number", min, max, step: "any", value, name, required: true, "aria-label": `${name}, as a number` });
    const slider = el("input", { type: "range", min, max, step: 10 ** Math.floor(Math.log10((max - min || 1) / 100)), value });
    slider.oninput = () => (number.value = slider.value);
    number.oninput = () => (slider.value = number.value);
    return { name, number, slider, node: el("div.slider", el("label", el("span", heading(name)), slider), number) };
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
