// The console: the game's messages up to the move on show, each with its move, its time and its level.

import { byId, el } from "../dom.js";

const MAX_LINES = 2000;
const FILTERS = { info: ["INFO", "SUCCESS", "LOG"], debug: ["DEBUG"], trouble: ["WARN", "ERR"] };

const list = byId("messages");
const isNewestFirst = () => byId("now-mode").ariaPressed === "true";
const toNewest = () => (list.scrollTop = isNewestFirst() ? 0 : list.scrollHeight);

/**
 * All the game's messages in the order of their moves, the last move to show them for, and the last move that there is.
 */
let current = { messages: [], upTo: 0, last: Infinity };
/** The messages in the list, the oldest first. */
let listed = [];
const [lines, times, cleared] = [new WeakMap(), new WeakMap(), new Set()];

export function drawConsole(messages, upTo, last) {
  if (messages === current.messages && upTo === current.upTo) return;
  current = { messages, upTo, last };
  // What was cleared is shown again once the game has gone back past it.
  const stillDue = new Set(cleared.size ? due() : []);
  for (const message of cleared) if (!stillDue.has(message)) cleared.delete(message);
  redraw();
}

const due = () => current.messages.filter(({ frame }) => frame <= current.upTo);

function redraw(isFull = false) {
  const messages = due().filter((message) => !cleared.has(message));
  messages.filter((message) => !times.has(message)).forEach(stamp);
  const levels = FILTERS[byId("filter").value];
  const wanted = messages.filter(({ level }) => levels?.includes(level) ?? true).slice(-MAX_LINES);
  const isFollowing = isFull || (isNewestFirst() ? list.scrollTop : list.scrollHeight - list.scrollTop - list.clientHeight) < 30;
  // Lines that stay are left alone, so that a selection in them lasts.
  const [staying, before] = [new Set(isFull ? [] : wanted), new Set(isFull ? [] : listed)];
  for (const message of listed) if (!staying.has(message)) lines.get(message).remove();
  let previous = null;
  for (const message of wanted) {
    if (!before.has(message)) list.insertBefore(lineOf(message), isNewestFirst() ? previous : previous ? previous.nextSibling : list.firstChild);
    previous = lines.get(message);
  }
  const hasGoneBack = listed.length > 0 && !staying.has(listed.at(-1));
  listed = wanted;
  if (isFollowing || hasGoneBack) toNewest();
}

/** Note a message's time, which is when its move was first shown. */
function stamp(message) {
  times.set(message, new Date().toTimeString().slice(0, 8));
  if (byId("console").hidden && FILTERS.trouble.includes(message.level)) byId("console-toggle").classList.add("unread");
}

function lineOf(message) {
  const { level, text } = message;
  const move = Math.min(message.frame, current.last);
  const parts = [el("i", { title: `Move ${move}` }, move), " ", el("time", times.get(message)), " ", el("b", level), " ", el("span", text)];
  return lines.set(message, el("li", { "data-level": level }, parts)).get(message);
}

export function toggleConsole() {
  const isOpen = byId("console").hidden;
  byId("console").hidden = !isOpen;
  byId("console-toggle").ariaExpanded = String(isOpen);
  byId("console-toggle").classList.remove("unread");
  toNewest();
}

byId("console-toggle").onclick = toggleConsole;
byId("console-close").onclick = () => {
  toggleConsole();
  byId("console-toggle").focus();
};
byId("clear").onclick = () => {
  for (const message of due()) cleared.add(message);
  redraw();
};
byId("filter").onchange = () => redraw(true);
byId("now-mode").onclick = () => {
  byId("now-mode").ariaPressed = String(!isNewestFirst());
  redraw(true);
};
