// The lab's survey. The server gives it as a list of SurveyJS questions, of which this knows the plain kinds.

import { el } from "../dom.js";
import { draft, playerId, post } from "./server.js";
import { asking, authored, labPage, showSheet } from "./sheet.js";

const CONDITION = /^\s*\{([^}]+)\}\s*(==|=|!=|<>|contains)\s*['"]?([^'"{}]*?)['"]?\s*$/;

const choice = (one) => (one instanceof Object ? { value: one.value, text: one.text ?? one.value } : { value: one, text: one });
const quoted = (cell) => (/[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);

/** Buttons in a group, of which one may be chosen; or any number, if they are checkboxes. */
export function options(name, title, choices, { type = "radio", required = false, isScale = false, note } = {}) {
  const boxes = choices.map(choice).map(({ value, text }) => el("label.check", el("input", { type, name, value: String(value), required }), String(text)));
  return el("fieldset", el("legend", title), note && el("p.hint", note), el(isScale ? "div.scale" : "div.choices", boxes));
}

function chooseOther({ target }) {
  const other = target.parentNode.querySelector(':is(option, .check input)[value="other"]');
  if (target.value.trim()) other[other.matches("option") ? "selected" : "checked"] = true;
}

function field(question) {
  const { type, name, isRequired: required = false } = question;
  const title = `${question.title ?? name}${required ? " (required)" : ""}`;
  const note = question.description;
  const listed = [...(question.choices ?? []), ...(question.hasNone || question.showNoneItem ? [{ value: "none", text: question.noneText ?? "None" }] : [])];
  const other = (question.hasOther || question.showOtherItem) && { value: "other", text: question.otherText ?? "Other" };
  const comment = other && el("input", { name: `${name}-Comment`, maxlength: 500, oninput: chooseOther, placeholder: "If other, please say", "aria-label": `${title}: other` });
  const choices = other ? [...listed, other] : listed;
  const labelled = (control) => el("label.question", el("span", title), note && el("p.hint", note), control);
  switch (type) {
    case "html":
      return authored(question.html ?? "");
    case "radiogroup":
      return [options(name, title, choices, { required, note }), comment];
    case "checkbox":
      return [options(name, title, choices, { type, note }), comment];
    case "boolean":
      return options(name, title, [{ value: true, text: question.labelTrue ?? "Yes" }, { value: false, text: question.labelFalse ?? "No" }], { required, note });
    case "rating": {
      const { rateMin = 1, rateMax = 5, rateStep = 1, minRateDescription: low, maxRateDescription: high } = question;
      const scale = question.rateValues ?? Array.from({ length: (rateMax - rateMin) / rateStep + 1 }, (_, step) => rateMin + step * rateStep);
      return options(name, title, scale, { required, isScale: true, note: low && high ? `From “${low}” to “${high}”` : note });
    }
    case "matrix":
      return [el("h2", title), (question.rows ?? []).map(choice).map((row) => options(`${name}.${row.value}`, String(row.text), question.columns ?? [], { required }))];
    case "dropdown": {
      const all = [{ value: "", text: "Choose…" }, ...choices.map(choice)];
      return [labelled(el("select", { name, required }, all.map(({ value, text }) => el("option", { value: String(value) }, String(text))))), comment];
    }
    case "comment":
      return labelled(el("textarea", { name, required, rows: 3, maxlength: 2000 }));
    default:
      return labelled(el("input", { name, required, type: question.inputType ?? "text", min: question.min, max: question.max, maxlength: 500 }));
  }
}

/** A `visibleIf` that is more than one comparison counts as true. */
function isVisible({ visibleIf = "" }, answers) {
  const [, name, operator, value] = CONDITION.exec(visibleIf) ?? [];
  return !name || answers.getAll(name).includes(value) !== ["!=", "<>"].includes(operator);
}

/** Puts back what `answers` held, which are pairs of a name and a value. */
function restore(parts, answers) {
  for (const control of parts.flatMap((part) => [...part.querySelectorAll("input, select, textarea")])) {
    const values = answers.filter(([name]) => name === control.name).map(([, value]) => value);
    if (["radio", "checkbox"].includes(control.type)) control.checked = values.includes(control.value);
    else if (values.length) control.value = values[0];
  }
}

async function save(rows) {
  const data = [["key", "value"], ...rows].map((row) => row.map(quoted).join(",")).join("\r\n");
  const reply = await post("GameService/writeFile", { dir: "demographics", file: `${playerId}.csv`, data });
  if (reply.error && !(await post("player")).surveySaved) throw new Error(reply.errmsg);
}

export async function survey(notice) {
  const [file, preface] = await Promise.all([labPage("demographics.json"), labPage("demographics_instructions.html")]);
  const score = file.goodnessScore;
  const questions = JSON.parse(file.error ? "[]" : file.value).filter(({ goodnessGE = -Infinity, goodnessLT = Infinity }) => goodnessGE <= score && score < goodnessLT);
  if (!questions.length) return save([]); // so that the researchers see them as finished
  const parts = questions.map((question) => el("fieldset.stack", field(question)));
  const [form, sent] = asking(parts, "Send my answers", async () => {
    const answers = new FormData(form);
    const unticked = questions.find((one, at) => one.isRequired && one.type === "checkbox" && !parts[at].hidden && !answers.has(one.name));
    if (unticked) throw new Error(`Please answer: ${unticked.title ?? unticked.name}`);
    const isTicked = (key) => questions.some((one) => one.type === "checkbox" && String(one.name) === key);
    const joined = (key) => answers.getAll(key).map((value) => (isTicked(key) ? value.replaceAll(";", ",") : value)).join(";");
    await save([...new Set(answers.keys())].map((key) => [key, joined(key)]).filter(([, value]) => value));
    draft("survey", null);
  });
  form.oninput = () => {
    parts.forEach((part, at) => (part.hidden = part.disabled = !isVisible(questions[at], new FormData(form))));
    draft("survey", [...new FormData(form)]);
  };
  restore(parts, draft("survey") ?? []);
  form.oninput();
  showSheet(el("h1", "Almost done"), notice, !preface.error && authored(preface.value), form);
  await sent;
}
