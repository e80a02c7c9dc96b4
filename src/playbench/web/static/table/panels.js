// The side panel: log, chat, notes and rules, and a player's controls.

import { call, onSubmit } from "../api.js";
import { botOptions, skillOptions, takesSkill, withSkill } from "../bots.js";
import { byId, el, fill, toast } from "../dom.js";
import { avatar, capitalize, formatLabel, formatMove, formatName, formatValue, shortName, withNames } from "./format.js";

const MAX_LOG_LINES = 600;

const tabs = [...document.querySelectorAll("[role=tab]")];
const paneOf = (tab) => byId(tab.getAttribute("aria-controls"));
const moves = [];

let [round, hasChat] = [0, false];

export function startPanes(table) {
  tabs.forEach((tab, at) => {
    tab.onclick = () => select(tab);
    tab.onkeydown = ({ key }) => ({ ArrowLeft: tabs.at(at - 1), ArrowRight: tabs[(at + 1) % tabs.length] })[key]?.focus();
  });
  onSubmit(byId("say"), async (fields) => {
    await call("POST", `${table.path}/chat`, { text: fields.text.value });
    fields.text.value = "";
  });
  startNotes(`${table.path}/notes`);
}

function select(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = String(tab === chosen);
    paneOf(tab).hidden = tab !== chosen;
  }
  chosen.classList.remove("unread");
}

/**
 * Load and save the notes. The box stays shut until the stored notes have come, so that typing never replaces them
 * unseen.
 */
function startNotes(path) {
  const box = byId("notes");
  let timer;
  const save = () => call("PUT", path, { text: box.value }).catch((error) => toast(`Your notes are not saved. ${error.message}`));
  box.disabled = true;
  box.onchange = save;
  box.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(save, 800);
  };
  byId("tab-notes").addEventListener("click", async () => {
    const kept = box.disabled && (await call("GET", path).catch(() => null));
    box.placeholder = box.disabled && !kept ? "Notes are for those who have a seat." : "Only you can see these notes.";
    if (kept) [box.value, box.disabled] = [kept.text, false];
  });
}

/** The lists that the reader has scrolled back. The others follow their ends. */
const scrolledBack = new Set();
const follow = (list) => scrolledBack.has(list) || list.scrollTo(0, list.scrollHeight);
for (const list of [byId("log"), byId("chat")]) {
  let top = 0;
  new ResizeObserver(() => follow(list)).observe(list);
  list.onscroll = () => {
    if (list.scrollHeight - list.scrollTop - list.clientHeight < 40) scrolledBack.delete(list);
    else if (list.scrollTop < top) scrolledBack.add(list);
    top = list.scrollTop;
  };
}

function append(list, nodes) {
  list.append(...nodes.slice(-MAX_LOG_LINES));
  while (list.children.length > MAX_LOG_LINES) list.firstChild.remove();
  follow(list);
}

export function addLog(entries) {
  const lines = entries.flatMap((entry) => {
    const divider = entry.round > round ? [el("li.divider", `Round ${(round = entry.round)}`)] : [];
    if (!entry.decision) return [...divider, el("li.told", capitalize(withNames(entry.text)))];
    const words = withNames(entry.text.slice(entry.text.indexOf(`, ${entry.decision}: `) + entry.decision.length + 4));
    moves.push({ step: entry.step, seat: entry.seat, words: formatMove(entry.choice, words) });
    return [...divider, el("li", avatar(entry.seat), el("span", el("b", shortName(entry.seat)), " ", el("i", `${formatName(entry.decision)}:`), " ", words))];
  });
  append(byId("log"), lines);
  // A die that was rolled may be in no view, so what the rules said after the latest move is also said on the table.
  const announcements = entries.slice(entries.findLastIndex((entry) => entry.decision) + 1).slice(-2);
  if (entries.length) fill(byId("news"), announcements.map((entry) => capitalize(withNames(entry.text))).join(" · "));
}

export function replaceLog(lines) {
  fill(byId("log"));
  addLines(lines);
}

export const addLines = (lines) => append(byId("log"), lines.map((line) => el("li.told", String(line).replaceAll("**", ""))));

/** Return each seat's latest move in words, among the few that led up to a step. */
export const lastMoves = (step = Infinity) =>
  Object.fromEntries(moves.filter((move) => move.step <= step).slice(-12).map((move) => [move.seat, move.words]));

export function addChat(lines, mySeat) {
  byId("say").elements.text.placeholder = mySeat === null ? "Only the players see their chat" : "Say something";
  const speaker = ({ name, seat }) => el(seat === null ? "b" : `b.seat-${seat % 8}`, name);
  append(byId("chat"), lines.map((line) => (line.name ? el("li", el("span", speaker(line), " ", line.text)) : el("li.told", line.text))));
  const news = lines.findLast((line) => !line.name || line.seat !== mySeat);
  if (news && byId("pane-chat").hidden) {
    byId("tab-chat").classList.add("unread");
    if (hasChat) toast(news.name ? `${news.name}: ${news.text}` : news.text);
  }
  hasChat = true;
}

export function showParameters(parameters = {}) {
  fill(byId("parameters"), Object.entries(parameters).map(([name, value]) => [el("dt", formatName(name)), el("dd", formatValue(value))]));
}

// The coach, the vote to cancel, and quitting

const [coach, skill] = [byId("coach"), byId("coach-skill")];

let [shownAdvice, shownCoach] = [null, undefined];

/** Show the coach's advice. The player still makes the move. */
export function showAdvice({ seat, seats, decision, advice }) {
  const name = decision && seats[seat].coach;
  byId("advice").hidden = !name;
  if (!name || shownAdvice === (shownAdvice = JSON.stringify([name, advice]))) return;
  const sure = Math.round(100 * (advice?.confidence ?? 0));
  fill(
    byId("advice"),
    el("span.tag", "Coach", seats[seat].is_oracle && ", seeing everything"),
    !advice && el("span.thinking", "is thinking"),
    Boolean(advice?.label) && el("strong", formatLabel(decision.options?.length ? advice.label : formatValue(advice.choice))),
    sure > 0 && [el("span.meter", { "--share": `${sure}%` }), el("span", `${sure}% sure`)],
    advice && el("span.reason", withNames(advice.reason)),
  );
}

export function showControls(table) {
  const { seat, seats, status } = table.view;
  const me = seats[seat];
  byId("controls").hidden = !me || Boolean(me.left) || status === "ended";
  byId("vote").parentNode.hidden = status !== "active";
  if (!me) return;
  const isAlone = seats.filter((other) => !other.is_bot && !other.left).length === 1;
  const confirming = (question, route) => () => confirm(question) && table.act("POST", route);
  byId("vote").textContent = isAlone ? "Cancel the game" : "Vote to cancel";
  byId("vote").disabled = me.votes_to_cancel;
  byId("vote").onclick = confirming(isAlone ? "Cancel this game?" : "Vote to cancel this game? A vote cannot be taken back.", "/cancel");
  byId("quit").hidden = isAlone;
  byId("quit").onclick = confirming("Quit this game? It counts as a loss, and costs 10 karma.", "/quit");
  if (coach && shownCoach !== me.coach) showCoach(table, (shownCoach = me.coach));
}

function showCoach(table, chosen) {
  const [, name, level = "hard"] = /^(.*?)(?::skill=(\w+))?$/.exec(chosen ?? "");
  const bots = name && !table.game.bots.some((bot) => bot.name === name) ? [{ name }, ...table.game.bots] : table.game.bots;
  if (coach.options.length !== bots.length + 1) {
    fill(coach, el("option", { value: "" }, "Off"), botOptions(bots));
    fill(skill, skillOptions());
  }
  [coach.value, skill.value, skill.hidden] = [name, level, !takesSkill(table.game, name)];
  coach.onchange = skill.onchange = async () => {
    if (!(await table.act("PUT", "/coach", { bot: withSkill(table.game, coach.value, skill.value) || null }))) showCoach(table, chosen);
  };
}
