// Chat between partners. What is shown is always the server's record, so a reload or an absence loses nothing.

import { onSubmit } from "../api.js";
import { byId, el, toast } from "../dom.js";
import { get, keepTyped, must, post } from "./server.js";

export function openChat(line) {
  const [log, form] = [byId("lines"), byId("chat").querySelector("form")];
  const dropDraft = keepTyped(form, "chat");
  const shown = [];

  async function catchUp() {
    const start = shown.length;
    const { lines = [] } = await get("chatLines", { start });
    const fresh = lines.slice(shown.length - start); // another call may have been answered meanwhile
    shown.push(...fresh);
    log.append(...fresh.map(({ mine, text }) => el("p", el("strong", mine ? "You: " : "Partner: "), text)));
    if (fresh.length) log.scrollTop = log.scrollHeight;
    return fresh.findLast(({ mine }) => !mine);
  }

  let isAsking = false;
  let isDue = false;
  /** A socket that connects is sent every earlier line, and one call fetches them all. */
  async function onNews() {
    isDue = true;
    if (isAsking) return;
    for (isAsking = true; isDue; ) {
      isDue = false;
      const theirs = await catchUp();
      const isOutOfSight = byId("game").hidden || log.getBoundingClientRect().bottom > innerHeight;
      if (theirs && isOutOfSight) toast(`Partner: ${theirs.text}`);
    }
    isAsking = false;
  }

  byId("chat").hidden = false;
  const loaded = catchUp();
  line.addEventListener("CHAT", () => loaded.then(onNews));
  line.addEventListener("CLOSED", () => loaded.then(onNews)); // and so every few seconds, if no socket gets through
  new ResizeObserver(() => (log.scrollTop = log.scrollHeight)).observe(log); // it cannot scroll while it is hidden
  onSubmit(form, async ({ text }) => {
    const sent = text.value;
    if (!sent.trim()) return;
    await loaded;
    await must(post("chat", { text: sent, cnt: shown.filter(({ mine }) => mine).length }));
    if (text.value.startsWith(sent)) text.value = text.value.slice(sent.length);
    if (!text.value) dropDraft();
    await catchUp();
  });
}
