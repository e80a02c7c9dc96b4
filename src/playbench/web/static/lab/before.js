// Before the game: who is at the computer, consent, the lab's own booklet, and how to play.

import { el } from "../dom.js";
import { instructions } from "./instructions.js";
import { address, get, must, post } from "./server.js";
import { asking, authored, labPage, showSheet } from "./sheet.js";

/** Asks whether they are the person who left the study unfinished in this browser. */
export function isSamePerson() {
  return new Promise((answer) => {
    showSheet(
      el("h1", "Have you been here before?"),
      el("p", "Someone began this study in this browser, and has not finished it."),
      el("button.primary", { onclick: () => answer(false) }, "I am new to this study"),
      el("button", { onclick: () => answer(true) }, "That was me: go on where I stopped"),
    );
  });
}

/** Resolves to null if they give it, and otherwise to the server's reply to their refusal. */
export async function consent() {
  const { value } = await must(labPage("consent.html"));
  const tick = el("label.check", el("input", { type: "checkbox", required: true }), "I have read the above, and I agree to take part.");
  const [form, agreed] = asking(tick, "Continue", () => must(post("consent")));
  const decline = el("button", "I do not agree");
  const declined = new Promise((resolve) => (decline.onclick = resolve)).then(() => must(post("decline")));
  showSheet(authored(value), form, decline);
  return Promise.race([agreed.then(() => null), declined]);
}

export async function instruct(kind, isAssisted) {
  const { bookletSize } = await must(get("PregameService/getBookletSize", { mayBeEmpty: true }));
  const pictures = Array.from({ length: bookletSize }, (_, pageNo) => [
    el("h1", `Instructions, ${pageNo + 1} of ${bookletSize}`),
    el("img.booklet", { src: address("GetBookletPageServlet", { pageNo }), alt: `Page ${pageNo + 1} of the instructions` }),
  ]);
  const pages = [...pictures, [el("h1", "How to play"), instructions(kind, isAssisted)]];
  for (let at = 0; at < pages.length; ) {
    at += await new Promise((turn) => {
      const onward = el("button.primary", { onclick: () => turn(1) }, at === pages.length - 1 ? "Start the game" : "Next");
      showSheet(pages[at], onward, at > 0 && el("button", { onclick: () => turn(-1) }, "Back"));
    });
  }
}
