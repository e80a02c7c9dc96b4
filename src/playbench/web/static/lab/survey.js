// The lab's survey. The server has read it into questions and their fields, as `lab/surveys/questions.py` describes.

import { el } from "../dom.js";
import { holds } from "./conditions.js";
import { fetchPage, makeForm, sanitize, showPage } from "./pages.js";
import { draft, get, playerId, post, requireOk } from "./server.js";

const quoteCell = (cell) => (/[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
const box = (type, name, value, text, required) => el("label.check", el("input", { type, name, value, required }), text);
const group = (title, note, isScale, boxes) => el("fieldset", el("legend", title), note, el(isScale ? "div.scale" : "div.choices", boxes));

/** Make a group of radio buttons, each labelled with its value. */
export function radioGroup(name, title, values, { required = false, isScale = false, note } = {}) {
  return group(title, note && el("p.hint", note), isScale, values.map((value) => box("radio", name, value, value, required)));
}

/** Return the items, with those that `isShuffled` in an order that is random but outlasts a reload. */
function shuffle(name, items, isShuffled) {
  const moved = items.filter(isShuffled);
  if (!moved.length) return items;
  const ranks = draft(`order ${name}`) ?? draft(`order ${name}`, moved.map(Math.random));
  const ranked = moved.map((item, at) => [ranks[at], item]).sort(([left], [right]) => left - right);
  return items.map((item) => (isShuffled(item) ? ranked.shift()[1] : item));
}

/** One answer that is saved, with its controls. */
class Field {
  #choices = new Map();
  #controls;
  #mark = el("span.required", " (required)");
  /** A slider has a position before it is touched, which is no answer. */
  #reading = el("output");

  constructor(spec, title, note) {
    this.spec = spec;
    this.node = this.#draw(title, note);
    this.#controls = [...this.node.querySelectorAll("input, select, textarea")];
    this.node.addEventListener("input", ({ target }) => this.#onInput(target));
    if (spec.control === "slider") this.#controls[0].onpointerup = ({ target }) => target.dispatchEvent(new Event("input", { bubbles: true }));
  }

  get values() {
    if (this.spec.control === "slider") return this.#reading.value ? [this.#reading.value] : [];
    if (!this.spec.choices.length) return this.#controls[0].value.trim() ? [this.#controls[0].value] : [];
    return this.spec.choices.filter((choice) => this.#isChosen(choice) && !this.#choices.get(choice).hidden).map(({ value }) => value);
  }

  set values(values) {
    if (this.spec.control === "slider") this.#reading.value = values[0] ?? "";
    for (const control of this.#controls) {
      if (["radio", "checkbox"].includes(control.type)) control.checked = values.includes(control.value);
      else control.value = values[0] ?? "";
    }
  }

  /** The answer in the words that are on the page. */
  get words() {
    return this.values.map((value) => this.spec.choices.find((choice) => choice.value === value)?.text ?? value).join(", ");
  }

  /** Shows the choices that are on offer, and returns whether an answer to it counts. */
  offer(answers) {
    for (const [choice, node] of this.#choices) node.hidden = node.disabled = !holds(choice.visible_if, answers);
    this.node.hidden = this.#choices.size > 0 && [...this.#choices.values()].every((node) => node.hidden);
    return this.spec.control === "other" ? holds(this.spec.required_if, answers) : !this.node.hidden;
  }

  /** Tells the browser what keeps the form from being sent. `fault` is one of the whole question. */
  validate(answers, fault) {
    const isRequired = holds(this.spec.required_if, answers);
    const control = this.#controls.find((other) => !other.closest(".check[hidden]"));
    this.#mark.hidden = !isRequired;
    this.node.classList.toggle("unchosen", this.spec.control === "other" && !isRequired);
    for (const other of this.#controls) other.setCustomValidity(other === control && !this.node.hidden ? this.#fault(isRequired) || fault : "");
  }

  #fault(isRequired) {
    const { control, min_ticks: minTicks, max_ticks: maxTicks, patterns } = this.spec;
    const values = this.values;
    if (!values.length) return isRequired ? (control === "other" ? "Please say which." : "Please answer this question.") : "";
    const isExclusive = this.spec.choices.some((choice) => choice.is_exclusive && this.#isChosen(choice));
    if (values.length < minTicks && !isExclusive) return `Please tick at least ${minTicks}.`;
    if (maxTicks && values.length > maxTicks) return `Please tick no more than ${maxTicks}.`;
    return patterns.find(([pattern, flags]) => !matches(values[0], pattern, flags))?.[2];
  }

  #isChosen(choice) {
    const node = this.#choices.get(choice);
    return node.selected ?? node.control.checked;
  }

  #onInput(target) {
    if (this.spec.control === "slider") this.#reading.value = target.value;
    if (this.spec.control === "checkbox" && target.checked) this.choose(target.value);
  }

  /** Chooses a value, and drops the ticks that cannot go with it. */
  choose(chosen) {
    const isExclusive = (value) => this.spec.choices.find((choice) => choice.value === value).is_exclusive;
    const keepsOthers = this.spec.control === "checkbox" && !isExclusive(chosen);
    this.values = [chosen, ...(keepsOthers ? this.values.filter((value) => !isExclusive(value)) : [])];
  }

  #draw(title, note) {
    const { name, control, attributes } = this.spec;
    const labelled = (...controls) => el("label.question", el("span", title, this.#mark), note, controls);
    const choices = (draw) => shuffle(name, this.spec.choices, (choice) => choice.is_shuffled).map((choice) => this.#choices.set(choice, draw(choice)).get(choice));
    switch (control) {
      case "input":
        return labelled(el("input", { name, ...attributes }));
      case "textarea":
        return labelled(el("textarea", { name, rows: 3, ...attributes }));
      case "other":
        return el("div.other", el("input", { name, "aria-label": `${title}: other`, ...attributes }));
      case "slider":
        return labelled(el("div.slider", attributes.min, el("input", { name, type: "range", ...attributes }), attributes.max), this.#reading);
      case "dropdown":
        return labelled(el("select", { name }, el("option", { value: "" }, "Choose…"), choices(({ value, text }) => el("option", { value }, text))));
      default:
        return group([title, this.#mark], note, control === "scale", choices(({ value, text }) => box(control === "checkbox" ? control : "radio", name, value, text)));
    }
  }
}

/** Test a pattern. An invalid one matches, so that it keeps nobody from their code. */
function matches(text, pattern, flags) {
  try {
    return new RegExp(pattern, flags).test(text);
  } catch {
    return true;
  }
}

function drawQuestion(spec) {
  const note = spec.description && el("p.hint", spec.description);
  const hasParts = Boolean(spec.fields[0]?.label);
  const fields = spec.fields.map((field, at) => new Field(field, field.control === "other" || !field.label ? spec.title : field.label, !hasParts && !at && note));
  fields.forEach(({ spec: { control }, node }, at) => {
    if (control === "other") node.addEventListener("input", () => fields[at].values.length && fields[at - 1].choose("other"));
  });
  const shown = shuffle(spec.name, fields, (field) => spec.are_fields_shuffled && field.spec.choices.length > 0);
  const parts = [spec.html && sanitize(spec.html), hasParts && [el("legend", spec.title), note], shown.map((field) => field.node)];
  return { spec, fields, node: el(`fieldset.stack${hasParts ? ".parts" : ""}`, parts.flat().filter(Boolean)) };
}

/** Shows and hides the questions, and returns the answers that count: a hidden question has none. */
function updateQuestions(questions) {
  const answers = new Map();
  for (let pass = 0, before; pass <= questions.length && before !== JSON.stringify([...answers]); pass++) {
    before = JSON.stringify([...answers]); // an answer may show or hide an earlier question
    for (const { spec, fields, node } of questions) {
      node.hidden = node.disabled = !holds(spec.visible_if, answers);
      for (const field of fields) {
        const values = field.offer(answers) && !node.hidden ? field.values : [];
        if (values.length) answers.set(field.spec.name, field.spec.control === "checkbox" ? values : values[0]);
        else answers.delete(field.spec.name);
      }
    }
  }
  for (const { spec, fields } of questions) {
    const fault = spec.checks.find(([condition]) => !holds(condition, answers))?.[1] ?? "";
    const first = fields.find((field) => !field.node.hidden);
    for (const field of fields) field.validate(answers, field === first ? fault : "");
  }
  return answers;
}

/** Returns a function that writes each field's answer where the form's text has its `{name}`. */
function makePiping(form, fields) {
  const texts = [];
  for (const walker = document.createTreeWalker(form, NodeFilter.SHOW_TEXT); walker.nextNode(); ) {
    if (walker.currentNode.data.includes("{")) texts.push([walker.currentNode, walker.currentNode.data]);
  }
  const words = (whole, name) => fields.find((field) => field.spec.name.toLowerCase() === name.toLowerCase())?.words ?? whole;
  return () => texts.forEach(([node, template]) => (node.data = template.replace(/\{([^{}]+)\}/g, words)));
}

async function save(answers) {
  const cell = (value) => (Array.isArray(value) ? value.map((tick) => tick.replaceAll(";", ",")).join(";") : value);
  const data = [["key", "value"], ...answers].map(([name, value]) => [name, cell(value)].map(quoteCell).join(",")).join("\r\n");
  const reply = await post("GameService/writeFile", { dir: "demographics", file: `${playerId}.csv`, data });
  if (reply.error && !(await post("player")).surveySaved) throw new Error(reply.errmsg);
}

export async function survey(notice) {
  const [{ questions: specs }, preface] = await Promise.all([requireOk(get("PregameService/getSurvey")), fetchPage("demographics_instructions.html")]);
  if (!specs.length) return save([]); // so that the researchers see them as finished
  const questions = specs.map(drawQuestion);
  const fields = questions.flatMap((question) => question.fields);
  const [form, sent] = makeForm(questions.map(({ node }) => node), "Send my answers", async () => {
    await save(updateQuestions(questions));
    draft("answers", null);
  });
  const pipe = makePiping(form, fields);
  form.classList.add("survey");
  form.oninput = () => {
    updateQuestions(questions);
    pipe();
    draft("answers", fields.map((field) => [field.spec.name, field.values]));
  };
  const drafted = new Map(draft("answers"));
  for (const field of fields) field.values = drafted.get(field.spec.name) ?? field.spec.default;
  form.oninput();
  showPage(el("h1", "Almost done"), notice, !preface.error && sanitize(preface.value), form);
  await sent;
}
