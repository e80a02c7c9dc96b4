// After the game: the survey, the completion code, and the way back to the recruiting platform.

import { el } from "../dom.js";
import "./copying.js";
import { get, must, post } from "./server.js";
import { authored, labPage, showSheet } from "./sheet.js";
import { survey } from "./survey.js";

const ABANDONED = 1;
const SECONDS_TO_READ = 30;

export async function finish() {
  const { completionCode: code, completionMode, surveySaved, unpaired: hasWaitedInVain } = await must(post("player"));
  const [page, { value: address }] = await Promise.all([labPage("debriefing.html"), get("returnAddress")]);
  const debriefing = !page.error && authored(page.value.replaceAll("{completionCode}", code ?? "(none)"));
  if (!code) {
    return showSheet(el("h1", "Your time ran out"), el("p", "The game ended because no move was made for too long, so there is no completion code."), debriefing);
  }
  const why = hasWaitedInVain ? "No second player came" : "The other player left";
  const leftAlone = completionMode === ABANDONED && el("p.banner", `${why}, so the game ended early. That is not your fault, and you still get a completion code.`);
  // A fault in the lab's survey must not cost anyone their code.
  if (!surveySaved) await survey(leftAlone).catch(console.error);
  showSheet(
    el("h1", "You have finished"),
    leftAlone,
    el("div.code", el("span", "Your completion code"), el("code", { id: "code" }, code), el("button", { "data-copy": code }, "Copy")),
    address ? wayBack(address) : el("p", "Copy the code into the site that sent you here. Then you may close this page."),
    debriefing,
  );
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
