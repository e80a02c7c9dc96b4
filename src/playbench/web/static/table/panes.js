// The side panel: log, chat, notes and rules.

import { call, onSubmit } from "../api.js";
import { byId, el, fill, toast } from "../dom.js";
import { avatar, briefly, capitalised, heading, named, shortName, spoken } from "./words.js";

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
  keepNotes(`${table.path}/notes`);
}

function select(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = String(tab === chosen);
    paneOf(tab).hidden = tab !== chosen;
  }
  chosen.classList.remove("unread");
}

/** The box stays shut until the stored notes have come, so that typing can never replace them unseen. */
function keepNotes(path) {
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

/** A list follows its end, unless the reader has scrolled back. */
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
    if (!entry.decision) return [...divider, el("li.told", capitalised(named(entry.text)))];
    const words = named(entry.text.slice(entry.text.indexOf(`, ${entry.decision}: `) + entry.decision.length + 4));
    moves.push({ step: entry.step, seat: entry.seat, words: briefly(entry.choice, words) });
    return [...divider, el("li", avatar(entry.seat), el("span", el("b", shortName(entry.seat)), " ", el("i", `${heading(entry.decision)}:`), " ", words))];
  });
  append(byId("log"), lines);
  // A die that was rolled may be in no view, so what the rules said after the latest move is also said on the felt.
  const told = entries.slice(entries.findLastIndex((entry) => entry.decision) + 1).slice(-2);
  if (entries.length) fill(byId("news"), told.map((entry) => capitalised(named(entry.text))).join(" · "));
}

export function replaceLog(lines) {
  fill(byId("log"));
  addLines(lines);
}

export const addLines = (lines) => append(byId("log"), lines.map((line) => el("li.told", String(line).replaceAll("**", ""))));

/** By seat, the words of its latest move, among the few that led up to a step. */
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
  fill(byId("parameters"), Object.entries(parameters).map(([name, value]) => [el("dt", heading(name)), el("dd", spoken(value))]));
}
