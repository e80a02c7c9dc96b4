// The side panel's tabs, with the chat, the notes and the rules.

import { call, onSubmit } from "../api.js";
import { byId, el, fill, toast } from "../dom.js";
import { formatName, formatValue } from "./format.js";

const MAX_LOG_LINES = 600;

const tabs = [...document.querySelectorAll("[role=tab]")];
const paneOf = (tab) => byId(tab.getAttribute("aria-controls"));

let hasChat = false;

export function startPanes(table) {
  tabs.forEach((tab, at) => {
    tab.onclick = () => select(tab);
    tab.onkeydown = ({ key, defaultPrevented }) => defaultPrevented || ({ ArrowLeft: tabs.at(at - 1), ArrowRight: tabs[(at + 1) % tabs.length] })[key]?.focus();
  });
  onSubmit(byId("say"), async (fields) => {
    await call("POST", `${table.path}/chat`, { text: fields.text.value });
    fields.text.value = "";
  });
  startNotes(`${table.path}/notes`);
  keepKeysForTheGame(document.querySelector("#table > aside"));
}

/** Have a tab, a menu or a button that was clicked give the next key back to the game. One that Tab reached keeps it. */
function keepKeysForTheGame(panel) {
  let isTabbing = false;
  addEventListener("pointerdown", () => (isTabbing = false), true);
  function onKey(event) {
    isTabbing ||= event.key === "Tab";
    const isForControl = isTabbing || event.altKey || event.ctrlKey || event.metaKey || ["Enter", "Escape", "Shift"].includes(event.key);
    if (isForControl || !panel.contains(event.target) || !event.target.matches("select, button")) return;
    event.preventDefault();
    event.target.blur();
  }
  addEventListener("keydown", onKey, true);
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
  let timer = null;
  function save() {
    if (timer === null) return;
    clearTimeout(timer);
    timer = null;
    call("PUT", path, { text: box.value }, { keepalive: true }).catch((error) => toast(`Your notes are not saved. ${error.message}`));
  }
  box.disabled = true;
  box.onchange = save;
  box.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(save, 800);
  };
  addEventListener("pagehide", save);
  document.addEventListener("visibilitychange", save);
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

/** Add lines to the log or the chat. */
export function append(list, nodes) {
  list.append(...nodes.slice(-MAX_LOG_LINES));
  while (list.children.length > MAX_LOG_LINES) list.firstChild.remove();
  follow(list);
}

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

const changedRule = ({ name, value, usual }) => `${formatName(name)} is ${formatValue(value)}${usual === null ? "" : `, not ${formatValue(usual)}`}`;

/** Return a banner that lists the parameters which the host has changed, if there are any. */
export const changedRules = (changes) =>
  changes.length > 0 && el("div.banner", el("strong", "Changed rules"), el("ul", changes.map((change) => el("li", changedRule(change)))));

export function showParameters(changes, parameters = {}) {
  fill(byId("changes"), changedRules(changes));
  fill(byId("parameters"), Object.entries(parameters).map(([name, value]) => [el("dt", formatName(name)), el("dd", formatValue(value))]));
}
