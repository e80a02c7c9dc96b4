// The assistant's panel. It tells the server when each suggestion came on the screen.

import { byId, el, fill } from "../dom.js";
import { post } from "./server.js";

let told = "";

export function drawAssistant(episode, display, para) {
  const { advice } = display;
  const hasBegun = display.transcript.some((attempt) => attempt.mover === display.mover);
  const idle = display.finishCode ? "This board is over." : display.mustWait ? "I will wait for your turn." : hasBegun ? "I have no suggestion just now." : "Please make your first move!";
  byId("assistant").hidden = !para.bot_assist;
  byId("advice").textContent = advice?.text ?? idle;
  byId("advice").classList.toggle("hint", !advice);
  if (!advice || told === `${episode} ${advice.number}`) return;
  told = `${episode} ${advice.number}`;
  fill(byId("advice"), el("span.fresh", advice.text)); // the words may be the same as before
  // A hidden tab gets no frame until it is looked at.
  requestAnimationFrame((shownAt) => post("adviceShown", { episode, number: advice.number, get ago() { return (performance.now() - shownAt) / 1000; } }));
}
