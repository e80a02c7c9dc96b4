// After the game: the survey, the completion code, and the way back to the recruiting platform.

import { byId, el } from "../dom.js";
import "./copying.js";
import { get, memory, must, playerId, post } from "./server.js";
import { authored, labPage, showSheet } from "./sheet.js";
import { survey } from "./survey.js";

const SECONDS_TO_READ = 30;
const EARLY_ENDS = { "partner left": "The other player left", "no partner": "No second player came" };

export async function finish() {
  const { surveySaved } = await must(post("player"));
  const [page, ending] = await Promise.all([labPage("debriefing.html"), must(get("returnAddress"))]);
  const debriefing = !page.error && authored(page.value.replaceAll("{completionCode}", ending.platformCode || "(none)"));
  if (ending.outcome === "timed out") {
    const why = el("p", "The game ended because it waited too long for you to move or type. What you did until then is saved.");
    const noCode = el("p", "There is no completion code. To ask about payment, send the researchers your id, ", el("code", playerId), ".");
    return showSheet(el("h1", "Your time ran out"), why, ending.platformCode || ending.value ? codeAndWayBack(ending) : noCode, debriefing);
  }
  const why = EARLY_ENDS[ending.outcome];
  const leftAlone = why && el("p.banner", `${why}, so the game ended early. That is not your fault, and you still get a completion code.`);
  // A fault in the lab's survey must not cost anyone their code.
  if (!surveySaved) await survey(leftAlone).catch(console.error);
  showSheet(el("h1", "You have finished"), leftAlone, codeAndWayBack(ending), debriefing);
}

/** `ending` is the server's reply to their refusal. */
export function showDeclined(ending) {
  const hasWayBack = ending.platformCode || ending.value;
  showSheet(el("h1", "You have not taken part"), el("p", "Nothing about you has been kept.", !hasWayBack && " You may close this page."), hasWayBack ? codeAndWayBack(ending) : null);
}

export function showDeleted() {
  byId("dialog").close();
  showSheet(
    el("h1", "Your data has been deleted"),
    el("p", "The researchers have deleted your record, so the study has ended for you. If you had a partner, your moves stay in their game, without your id."),
    el("p", "If you did not expect this, send the researchers your id, ", el("code", playerId), "."),
    el("button", { onclick: startAgain }, "Take part again from the start"),
  );
}

function startAgain() {
  memory("began", false);
  location.reload();
}

function codeAndWayBack({ platformCode: code, value: address }) {
  return [
    code ? el("div.code", el("span", "Your completion code"), el("code", { id: "code" }, code), el("button", { "data-copy": code }, "Copy")) : null,
    address ? wayBack(address) : el("p", "Copy the code into the site that sent you here. Then you may close this page."),
  ];
}

function wayBack(address) {
  let left = SECONDS_TO_READ;
  const seconds = el("span", left);
  const timer = setInterval(() => {
    seconds.textContent = --left;
    if (left) return;
    stay();
    location.assign(address);
  }, 1000);
  const notice = el("p.pair", el("span.grow", "You will be taken there in ", seconds, " seconds."), el("button", { onclick: stay }, "Stay here"));
  function stay() {
    clearInterval(timer);
    notice.remove();
  }
  return [el("a.button.primary", { href: address }, `Return to ${new URL(address).hostname}`), notice];
}
