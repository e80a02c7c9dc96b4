// A participant's way through a study, with the screens before and after the game.
// After a reload, it goes on from wherever the server says that they are.

import { byId, el } from "../dom.js";
import "../forms.js";
import { Game } from "./game.js";
import { fetchPage, instructions, makeForm, sanitize, showPage } from "./pages.js";
import { address, assignmentId, beginVisit, deleted, earlierId, get, lacksId, persisted, playerId, post, requireOk, study, unfinished } from "./server.js";
import { survey } from "./survey.js";

const SECONDS_TO_READ = 30;
const EARLY_ENDS = { "partner left": "The other player left", "no partner": "No second player came" };

function showRefusal(reason) {
  showPage(el("h1", "You cannot take part with this link"), el("p.error", reason.replace(/\.?$/, ".")), el("p", "If you were invited, please tell the researchers what this page says."));
}

async function takePart() {
  if (!study.study && !study.exp) {
    return showPage(
      el("h1", "Each study has its own link"),
      el("p", "To take part, open the whole link that you were sent."),
      el("p", "Researchers get that link at ", el("a", { href: "/lab/desk" }, "the desk"), "."),
    );
  }
  if (assignmentId === "ASSIGNMENT_ID_NOT_AVAILABLE") {
    return showPage(el("h1", "This is a preview"), el("p", "Accept the task on Mechanical Turk, and then open its link again."));
  }
  if (lacksId) return showRefusal("The link has a place for your id, but no id is in it");
  const id = earlierId && (await isSamePerson()) ? earlierId : playerId;
  beginVisit(id);
  if (id !== playerId) return location.reload();
  if (persisted("began")) await post("presence"); // someone who has been deleted is told so, and is not registered again
  const player = await post("player", { ...study, assignmentId });
  if (player.error && !persisted("began")) return showRefusal(player.errmsg);
  await requireOk(player);
  const kind = player.isCoopGame ? "coop" : player.isAdveGame ? "adve" : "solo";
  if (player.newlyRegistered) persisted("board", null);
  const refusal = !player.consented && !player.alreadyFinished && (await consent());
  if (refusal) return showDeclined(refusal);
  persisted("began", true);
  if (!player.surveySaved) unfinished(playerId);
  if (!player.alreadyFinished && !persisted("board")) await showInstructions(kind, player.assisted);
  await new Game(kind, player.needChat, player.assisted).play();
  document.title = "The Game of Hidden Rules";
  await finish();
  if (unfinished() === playerId) unfinished(null);
}

// Before the game

/** Ask whether they are the person who left the study unfinished in this browser. */
function isSamePerson() {
  return new Promise((answer) => {
    showPage(
      el("h1", "Have you been here before?"),
      el("p", "Someone began this study in this browser, and has not finished it."),
      el("button.primary", { onclick: () => answer(false) }, "I am new to this study"),
      el("button", { onclick: () => answer(true) }, "That was me: go on where I stopped"),
    );
  });
}

/** Ask for consent. Resolve to null if they give it, and otherwise to the server's reply to their refusal. */
async function consent() {
  const { value } = await requireOk(fetchPage("consent.html"));
  const tick = el("label.check", el("input", { type: "checkbox", required: true }), "I have read the above, and I agree to take part.");
  const [form, agreed] = makeForm(tick, "Continue", () => requireOk(post("consent")));
  const decline = el("button", "I do not agree");
  const declined = new Promise((resolve) => (decline.onclick = resolve)).then(() => requireOk(post("decline")));
  showPage(sanitize(value), form, decline);
  return Promise.race([agreed.then(() => null), declined]);
}

async function showInstructions(kind, isAssisted) {
  const { bookletSize } = await requireOk(get("PregameService/getBookletSize", { mayBeEmpty: true }));
  const pictures = Array.from({ length: bookletSize }, (_, pageNo) => [
    el("h1", `Instructions, ${pageNo + 1} of ${bookletSize}`),
    el("img.booklet", { src: address("GetBookletPageServlet", { pageNo }), alt: `Page ${pageNo + 1} of the instructions` }),
  ]);
  const pages = [...pictures, [el("h1", "How to play"), instructions(kind, isAssisted)]];
  for (let at = 0; at < pages.length; ) {
    at += await new Promise((turn) => {
      const onward = el("button.primary", { onclick: () => turn(1) }, at === pages.length - 1 ? "Start the game" : "Next");
      showPage(pages[at], onward, at > 0 && el("button", { onclick: () => turn(-1) }, "Back"));
    });
  }
}

// After the game

async function finish() {
  const { surveySaved } = await requireOk(post("player"));
  const [page, ending] = await Promise.all([fetchPage("debriefing.html"), requireOk(get("returnAddress"))]);
  const debriefing = !page.error && sanitize(page.value.replaceAll("{completionCode}", ending.platformCode || "(none)"));
  if (ending.outcome === "timed out") {
    const why = el("p", "The game ended because it waited too long for you to move or type. What you did until then is saved.");
    const noCode = el("p", "There is no completion code. To ask about payment, send the researchers your id, ", el("code", playerId), ".");
    return showPage(el("h1", "Your time ran out"), why, ending.platformCode || ending.value ? codeAndReturnLink(ending) : noCode, debriefing);
  }
  const why = EARLY_ENDS[ending.outcome];
  const leftAlone = why && el("p.banner", `${why}, so the game ended early. That is not your fault, and you still get a completion code.`);
  // A fault in the lab's survey must not cost anyone their code.
  if (!surveySaved) await survey(leftAlone).catch(console.error);
  showPage(el("h1", "You have finished"), leftAlone, codeAndReturnLink(ending), debriefing);
}

/** Tell someone who declined that nothing was kept. `ending` is the server's reply to their refusal. */
function showDeclined(ending) {
  const hasReturnLink = ending.platformCode || ending.value;
  showPage(el("h1", "You have not taken part"), el("p", "Nothing about you has been kept.", !hasReturnLink && " You may close this page."), hasReturnLink ? codeAndReturnLink(ending) : null);
}

function showDeleted() {
  byId("dialog").close();
  showPage(
    el("h1", "Your data has been deleted"),
    el("p", "The researchers have deleted your record, so the study has ended for you. If you had a partner, your moves stay in their game, without your id."),
    el("p", "If you did not expect this, send the researchers your id, ", el("code", playerId), "."),
    el("button", { onclick: startAgain }, "Take part again from the start"),
  );
}

function startAgain() {
  persisted("began", false);
  location.reload();
}

function codeAndReturnLink({ platformCode: code, value: address }) {
  return [
    code ? el("div.code", el("span", "Your completion code"), el("code", { id: "code" }, code), el("button", { "data-copy": code }, "Copy")) : null,
    address ? returnLink(address) : el("p", "Copy the code into the site that sent you here. Then you may close this page."),
  ];
}

function returnLink(address) {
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

deleted.then(showDeleted);
takePart().catch((error) => {
  console.error(error);
  showPage(
    el("h1", "The study cannot go on"),
    el("p.error", error.message.replace(/\.?$/, ".")),
    el("p", "Whatever you have done so far is saved. If trying again does not help, please send the researchers this message and your id, ", el("code", playerId), "."),
    el("button.primary", { onclick: () => location.reload() }, "Try again"),
  );
});
