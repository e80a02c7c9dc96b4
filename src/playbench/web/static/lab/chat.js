// Chat between partners.

import { onSubmit } from "../api.js";
import { byId, el, toast } from "../dom.js";

export function openChat(line) {
  const lines = byId("lines");
  const add = (who, text) => {
    lines.append(el("p", el("strong", `${who}: `), text));
    lines.scrollTop = lines.scrollHeight;
  };
  byId("chat").hidden = false;
  line.addEventListener("CHAT", ({ detail }) => {
    add("Partner", detail);
    if (lines.getBoundingClientRect().bottom > innerHeight) toast(`Partner: ${detail}`);
  });
  line.addEventListener("STATUS", ({ detail }) => /^(Connected|You are)/.test(detail) || toast(`Your message was not sent. ${detail}`));
  onSubmit(byId("chat").querySelector("form"), ({ text }) => {
    if (!text.value.trim()) return;
    line.chat(text.value);
    add("You", text.value);
    text.value = "";
  });
}
