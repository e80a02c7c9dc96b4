// A log's entries as turns in words: "You played Smithy and 4 Copper, and bought Gold."
//
// A turn is what one player does before another acts, as a list of clauses. The rules often tell of one thing twice, as
// the move and as what a part announces of it ("buy: Gold", "Gained (Seat 0): Gold"), and then it is one clause.

import { capitalize, formatName, formatValue, isRecord, itemsOf, listOf, withNames } from "./format.js";
import { isVerb, pastOf, verbOf } from "./verbs.js";

/** What the parts announce, with the verb and any words to follow the cards. */
const FROM_PARTS = { Played: ["played"], Discarded: ["discarded"], Trashed: ["trashed"], Gained: ["gained"], Shown: ["showed"], Rolled: ["rolled"], "Turned over": ["turned over"], "Under the cup": ["had", "under the cup"] };
const BY_PART = new RegExp(`^(${Object.keys(FROM_PARTS).join("|")})(?: \\(Seat (\\d+)\\))?: (.*)$`, "s");
/** Names of decisions that add nothing to the choice. */
const VAGUE = /^(action|choice|choose|decision|move|option|place|play|step|turn)$/;
const DECLINING = /^(done|pass|none|nothing|skip|end( \w+)?)$/i;
const WITH_A_CARD = ["block", "defend", "react"];
const PLAYING_CARD = /^\w+ of (clubs|diamonds|spades|hearts)$/;
const MAX_TURNS_BACK = 12;

/** Return a label without its underscores, and "(iris, 2)" as "iris 2". */
const spaced = (words) => words.replace(/(?<=\p{L})_(?=\p{L})/gu, " ").replace(/\((\p{L}[^(),]*), ([^(),]+)\)/gu, "$1 $2");

/** The turns of a game so far. Each is `{round, seat, clauses}`, or for what the rules say of no player, `{round, text, times}`. */
export class Turns {
  all = [];
  /** Whether a hand is discarded at the end of every turn, which then goes without saying. */
  cleansUp = false;
  /** The first key of each kind of record that has been chosen. */
  #firstKeys = new Set(["name"]);

  /** Add an entry of the log, and return the turn that it has begun or changed. */
  add(entry) {
    if (entry.decision) {
      [entry.choice].flat().filter(isRecord).forEach((record) => this.#firstKeys.add(Object.keys(record)[0]));
      return this.#addClause(entry, entry.seat, clauseOfMove(entry, (label) => this.#cardsIn(label)));
    }
    const [, what, whose, things] = BY_PART.exec(entry.text) ?? [];
    const last = this.all.at(-1);
    const seat = whose ? Number(whose) : what && last?.clauses?.at(-1).verb === FROM_PARTS[what][0] ? last.seat : null;
    if (seat !== null) {
      const [[verb, tail], items] = [FROM_PARTS[what], this.#cardsIn(things)];
      return this.#confirm(entry, seat, verb, items) ?? this.#addClause(entry, seat, { verb, items, tail, isUnasked: true });
    }
    const [, subject, word, rest] = /^Seat (\d+) (\p{Ll}+)(?: (.*?))?\.?$/su.exec(entry.text) ?? [];
    if (word && verbOf(word) && !/[.!?] |\btheir\b/.test(rest)) return this.#addClause(entry, Number(subject), { verb: pastOf(verbOf(word)), items: rest ? [inThePast(rest)] : [], isPhrase: true });
    if (word === "is" && /^[\p{L} ]+ed$|^(caught|out)$/u.test(rest)) return this.#addClause(entry, Number(subject), { verb: "was", items: [rest], isPhrase: true, isUnasked: true });
    if (what && last?.text?.startsWith(`${what}: `) && last.round === entry.round) return Object.assign(last, { text: `${last.text}, ${things}` });
    if (last?.text === entry.text && last.round === entry.round) return Object.assign(last, { times: last.times + 1 });
    this.all.push({ round: entry.round, text: entry.text, times: 1 });
    return this.all.at(-1);
  }

  /** Return the things in a list of labels. A card that is a plain dict is labelled "name Wren, kind bird", and so on. */
  #cardsIn(labels) {
    const parts = itemsOf(`(${labels})`);
    const [key] = parts[0].split(" ");
    if (!this.#firstKeys.has(key) || !parts.every((part) => part.includes(" "))) return parts;
    const records = [];
    for (const part of parts) part.startsWith(`${key} `) ? records.push([part]) : records.at(-1).push(part);
    return records.map((values) => values.find((value) => value.startsWith("name "))?.slice(5) ?? values.join(" "));
  }

  #addClause({ round, step }, seat, clause) {
    if (this.all.at(-1)?.seat !== seat || this.all.at(-1).round !== round) this.all.push({ round, seat, clauses: [] });
    this.all.at(-1).clauses.push({ ...clause, step });
    return this.all.at(-1);
  }

  /** If a part's announcement only tells again of a move, let it lend that its verb, and return the move's turn. */
  #confirm({ step }, seat, verb, items) {
    for (const turn of this.all.slice(-MAX_TURNS_BACK).reverse().filter((one) => one.seat === seat)) {
      const clause = turn.clauses.findLast((one) => (one.step === step || turn === this.all.at(-1)) && items.every((item) => one.untold?.includes(item)));
      if (!clause) continue;
      for (const item of items) clause.untold.splice(clause.untold.indexOf(item) >>> 0, 1);
      if (clause.verb === "chose") Object.assign(clause, { verb, head: "", tail: "" });
      return turn;
    }
    return null;
  }

  /** Return what a player did in a turn, up to a step, as phrases such as "bought Gold". */
  phrasesOf(turn, upTo = Infinity) {
    let clauses = turn.clauses.filter(({ step }) => step <= upTo);
    const last = clauses.at(-1);
    if (this.cleansUp && clauses.length > 1 && last.isUnasked && last.verb === "discarded") clauses = clauses.slice(0, -1);
    // Cards that leave a hand with no move of its holder's were not really played.
    if (clauses.every(({ isUnasked }) => isUnasked)) clauses = clauses.map((clause) => (clause.verb === "played" ? { ...clause, verb: "laid down" } : clause));
    const isToldNext = ({ verb, items }, at) => verb === "showed" && items.every((item) => clauses[at + 1]?.items.includes(item));
    const deeds = clauses.filter((clause, at) => !clause.isDeclining && !isToldNext(clause, at));
    return merged(deeds.length ? deeds : clauses.slice(-1)).map(phraseOf);
  }

  /** Return a turn as a sentence, without its subject if it has one. */
  wordsOf(turn) {
    if (!turn.clauses) return capitalize(withNames(spaced(turn.text))) + (turn.times > 1 ? ` (${turn.times} times)` : "");
    const phrases = this.phrasesOf(turn);
    if (phrases.at(-1).includes(", and ")) return `${phrases.join(", ")}.`;
    const comma = phrases.length > 2 || phrases.some((phrase) => / and |,/.test(phrase)) ? "," : "";
    return `${phrases.length > 1 ? `${phrases.slice(0, -1).join(", ")}${comma} and ` : ""}${phrases.at(-1)}.`;
  }
}

const inThePast = (words) => words.replace(/(?<=\b(?:and|but|then) )\p{Ll}+/gu, (word) => (verbOf(word) ? pastOf(verbOf(word)) : word));

/** Return a move as a clause: a `verb`, its `items` between a `head` and a `tail`, and those still `untold` by a part. */
function clauseOfMove(entry, cardsIn) {
  const { decision, choice } = entry;
  const label = entry.text.slice(entry.text.indexOf(`, ${decision}: `) + decision.length + 4);
  const name = formatName(decision).toLowerCase();
  const [first, ...more] = name.split(" ");
  const verb = name === "card" ? "play" : isVerb(first) && !["choose", "pick"].includes(first) ? first : null;
  const noun = ["choose", "pick"].includes(first) ? more.join(" ") : name;
  if (choice === undefined) return verb ? { verb: pastOf(verb), items: [], tail: "in secret" } : { verb: "made a secret choice", items: [] };
  if (choice === null || choice === false || choice.length === 0 || (typeof choice === "string" && DECLINING.test(spaced(choice)))) {
    return { verb: verb && !VAGUE.test(name) && verb !== "pass" && choice !== "pass" ? `did not ${name}` : choice === false ? `said no to ${name}` : "passed", items: [], isDeclining: true };
  }
  if (choice === true) return { verb: verb ? [pastOf(verb), ...more].join(" ") : `said yes to ${name}`, items: [] };
  const isPoint = isRecord(choice) && Object.values(choice).every(Number.isFinite);
  const isSeveral = Array.isArray(choice) && !/^[([].*[)\]]$/s.test(label);
  const isCompound = Array.isArray(choice) && (isVerb(choice[0]) || choice.every((item) => typeof item === "object"));
  const items = isPoint ? [formatValue(choice)] : isSeveral || isRecord(choice) ? cardsIn(label) : isCompound ? itemsOf(label) : [label];
  // A choice may bring its own verb, as "move_up" and ("build", card) do.
  const [own, ...rest] = isSeveral ? [] : items[0].split(/[ _]/);
  if (isVerb(own) && (!verb || VAGUE.test(name) || own === verb || !rest.length)) {
    const objects = [rest.join(" "), ...items.slice(1).flatMap((item) => (/\d\)$/.test(item) ? item : itemsOf(item)))].filter((item) => item && item !== "None");
    return { verb: pastOf(own), items: objects, tail: own === "take" && !objects.length ? "it" : "", untold: [...objects], isPhrase: items.length === 1 };
  }
  const clause = { items, untold: items.length > 1 ? [...items] : [...new Set([...items, ...itemsOf(items[0])])] };
  if (verb) return { ...clause, verb: pastOf(verb), head: WITH_A_CARD.includes(verb) ? "with" : "" };
  if (!noun || VAGUE.test(noun) || isPoint) return { ...clause, verb: "chose" };
  return /^\S?\d+$|^\(/.test(label) ? { ...clause, verb: "chose", head: noun } : { ...clause, verb: "chose", tail: `as ${noun}` };
}

/** Join neighbouring clauses that have the same verb. */
function merged(clauses) {
  const runs = [];
  for (const clause of clauses) {
    const run = runs.at(-1);
    if (run && ["verb", "head", "tail"].every((key) => (run[key] || "") === (clause[key] || ""))) Object.assign(run, { items: [...run.items, ...clause.items], times: run.times + 1 });
    else runs.push({ ...clause, times: 1 });
  }
  return runs;
}

function phraseOf({ verb, head, items, tail, times, isPhrase }) {
  const isCountable = !isPhrase && verb !== "chose" && !items.some((item) => /^[\d(-]/.test(item));
  const counted = isCountable ? [...Map.groupBy(items, (item) => item)].map(([item, all]) => (all.length > 1 ? `${all.length} ${item}` : item)) : items;
  const named = counted.map((item) => (PLAYING_CARD.test(item) ? `the ${item}` : item));
  return [verb, head, withNames(spaced(listOf(named))), tail, !items.length && times > 1 && `${times} times`].filter(Boolean).join(" ");
}
