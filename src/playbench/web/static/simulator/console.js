// The console: messages with their time and level.

import { byId, el } from "../dom.js";

const MOST = 2000;

const list = byId("messages");
const isNewestFirst = () => byId("now-mode").ariaPressed === "true";
const toNewest = () => (list.scrollTop = isNewestFirst() ? 0 : list.scrollHeight);

let isFollowing = null;

/** It is stamped now, which for a move is when that is shown. */
export function say({ level, text }) {
  if (isFollowing === null) {
    isFollowing = isNewestFirst() ? list.scrollTop < 30 : list.scrollHeight - list.scrollTop - list.clientHeight < 30;
    requestAnimationFrame(() => {
      if (isFollowing) toNewest();
      isFollowing = null;
    });
  }
  const line = el("li", { "data-level": level }, el("time", new Date().toTimeString().slice(0, 8)), " ", el("b", level), " ", el("span", text));
  isNewestFirst() ? list.prepend(line) : list.append(line);
  if (list.childElementCount > MOST) (isNewestFirst() ? list.lastChild : list.firstChild).remove();
  if (byId("console").hidden && ["WARN", "ERR"].includes(level)) byId("console-toggle").classList.add("unread");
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
byId("clear").onclick = () => list.replaceChildren();
byId("filter").onchange = ({ target }) => {
  list.dataset.filter = target.value;
  toNewest();
};
byId("now-mode").onclick = () => {
  byId("now-mode").ariaPressed = String(!isNewestFirst());
  list.append(...[...list.children].reverse());
  toNewest();
};
