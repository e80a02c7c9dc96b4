// Evaluating a survey's conditions, which `lab/surveys/conditions.py` has parsed, just as that file does.

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/;

/** Return what a value is compared by. */
function key(value) {
  const text = String(value).trim().toLowerCase();
  return NUMBER.test(text) && Number.isFinite(Number(text)) ? Number(text) : text;
}

const keys = (value) => [value].flat().map(key).filter((item) => item !== "");
const isTrue = (value) => !Array.isArray(value) && key(value) === "true";
const hasAll = (left, right) => keys(left).length > 0 && keys(right).every((item) => keys(left).includes(item));
const hasAny = (left, right) => keys(right).some((item) => keys(left).includes(item));
const rank = (value) => (typeof key(value) === "number" ? key(value) : String(value));
const ordered = (test) => (left, right) => typeof key(left) === typeof key(right) && left !== "" && right !== "" && test(rank(left), rank(right));
const arithmetic = (work) => (...sides) => work(...sides.map(key).map((side) => (typeof side === "number" ? side : 0)));

function areEqual(left, right) {
  if (Array.isArray(left) && Array.isArray(right)) return left.length === right.length && hasAll(left, right);
  return Array.isArray(left) || Array.isArray(right) ? hasAny(left, right) : key(left) === key(right);
}

function contains(left, right) {
  const areTexts = typeof left === "string" && typeof right === "string";
  return areTexts ? left !== "" && left.toLowerCase().includes(right.toLowerCase()) : hasAll(left, right);
}

const OPERATORS = {
  list: (...items) => items.filter((item) => item !== ""),
  length: (value) => value.length,
  empty: (value) => value.length === 0,
  not: (value) => !Array.isArray(value) && ["", "false", 0].includes(key(value)),
  and: (...sides) => sides.every(isTrue),
  or: (...sides) => sides.some(isTrue),
  "=": areEqual,
  contains,
  allof: hasAll,
  anyof: hasAny,
  "<": ordered((left, right) => left < right),
  ">": ordered((left, right) => left > right),
  "<=": ordered((left, right) => left <= right),
  ">=": ordered((left, right) => left >= right),
  "+": arithmetic((left, right) => left + right),
  "-": arithmetic((left, right) => left - right),
  "*": arithmetic((left, right) => left * right),
  "/": arithmetic((left, right) => (right ? left / right : 0)),
};

function evaluate(expression, answers) {
  if (!Array.isArray(expression)) return expression;
  const [name, ...operands] = expression;
  return name === "answer" ? (answers.get(operands[0]) ?? "") : OPERATORS[name](...operands.map((operand) => evaluate(operand, answers)));
}

/**
 * Return whether a condition holds. `answers` maps each answered field's name to its text, or to the list of its ticks.
 */
export const holds = (condition, answers) => isTrue(evaluate(condition, answers));
