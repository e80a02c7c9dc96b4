// A participant's way through a study. After a reload it goes on from wherever the server says that they are.

import { el } from "../dom.js";
import { finish, showDeclined, showDeleted } from "./after.js";
import { consent, instruct, isSamePerson } from "./before.js";
import { Game } from "./game.js";
import { assignmentId, beginVisit, deleted, earlierId, lacksId, memory, must, playerId, post, study, unfinished } from "./server.js";
import { showSheet } from "./sheet.js";

function showRefusal(reason) {
  showSheet(el("h1", "You cannot take part with this link"), el("p.error", reason.replace(/\.?$/, ".")), el("p", "If you were invited, please tell the researchers what this page says."));
}

async function takePart() {
  if (!study.study && !study.exp) {
    return showSheet(
      el("h1", "Each study has its own link"),
      el("p", "To take part, open the whole link that you were sent."),
      el("p", "Researchers get that link at ", el("a", { href: "/lab/desk" }, "the desk"), "."),
    );
  }
  if (assignmentId === "ASSIGNMENT_ID_NOT_AVAILABLE") {
    return showSheet(el("h1", "This is a preview"), el("p", "Accept the task on Mechanical Turk, and then open its link again."));
  }
  if (lacksId) return showRefusal("The link has a place for your id, but no id is in it");
  const id = earlierId && (await isSamePerson()) ? earlierId : playerId;
  beginVisit(id);
  if (id !== playerId) return location.reload();
  if (memory("began")) await post("presence"); // someone who has been deleted is told so, and is not registered again
  const player = await post("player", { ...study, assignmentId });
  if (player.error && !memory("began")) return showRefusal(player.errmsg);
  await must(player);
  const kind = player.isCoopGame ? "coop" : player.isAdveGame ? "adve" : "solo";
  if (player.newlyRegistered) memory("board", null);
  const refusal = !player.consented && !player.alreadyFinished && (await consent());
  if (refusal) return showDeclined(refusal);
  memory("began", true);
  if (!player.surveySaved) unfinished(playerId);
  if (!player.alreadyFinished && !memory("board")) await instruct(kind, player.assisted);
  await new Game(kind, player.needChat, player.assisted).play();
  document.title = "The Game of Hidden Rules";
  await finish();
  if (unfinished() === playerId) unfinished(null);
}

deleted.then(showDeleted);
takePart().catch((error) => {
  console.error(error);
  showSheet(
    el("h1", "The study cannot go on"),
    el("p.error", error.message.replace(/\.?$/, ".")),
    el("p", "Whatever you have done so far is saved. If trying again does not help, please send the researchers this message and your id, ", el("code", playerId), "."),
    el("button.primary", { onclick: () => location.reload() }, "Try again"),
  );
});
