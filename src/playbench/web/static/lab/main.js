// A participant's way through a study. After a reload it goes on from wherever the server says that they are.

import { el } from "../dom.js";
import { finish } from "./after.js";
import { consent, instruct, isSamePerson } from "./before.js";
import { Game } from "./game.js";
import { beginVisit, earlierId, memory, must, playerId, post, study, unfinished } from "./server.js";
import { showSheet } from "./sheet.js";

async function takePart() {
  if (!study.study && !study.exp) {
    return showSheet(
      el("h1", "Each study has its own link"),
      el("p", "To take part, open the whole link that you were sent."),
      el("p", "Researchers get that link at ", el("a", { href: "/lab/desk" }, "the desk"), "."),
    );
  }
  const id = earlierId && (await isSamePerson()) ? earlierId : playerId;
  beginVisit(id);
  if (id !== playerId) return location.reload();
  const player = await must(post("player", study));
  const kind = player.isCoopGame ? "coop" : player.isAdveGame ? "adve" : "solo";
  if (player.newlyRegistered) memory("board", null);
  if (!player.consented && !player.alreadyFinished && !(await consent())) {
    return showSheet(el("h1", "You have not taken part"), el("p", "Nothing about you has been kept. You may close this page."));
  }
  if (!player.surveySaved) unfinished(playerId);
  if (!player.alreadyFinished && !memory("board")) await instruct(kind, player.assisted);
  await new Game(kind, player.needChat, player.assisted).play();
  document.title = "The Game of Hidden Rules";
  await finish();
  if (unfinished() === playerId) unfinished(null);
}

takePart().catch((error) => {
  console.error(error);
  showSheet(
    el("h1", "The study cannot go on"),
    el("p.error", error.message.replace(/\.?$/, ".")),
    el("p", "Whatever you have done so far is saved. If trying again does not help, please send the researchers this message and your id, ", el("code", playerId), "."),
    el("button.primary", { onclick: () => location.reload() }, "Try again"),
  );
});
