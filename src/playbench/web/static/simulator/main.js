// The simulator's page: it joins the form, the playback and the parts that draw it, and has the playback controls.

import { byId, fill, toast } from "../dom.js";
import { clearBoard, drawBoard, drawViewpoints, openDecision, startBoard } from "./board.js";
import { drawConsole, toggleConsole } from "./console.js";
import { drawExplanations } from "./explain.js";
import { drawFailure, pollJobs } from "./jobs.js";
import { Playback } from "./playback.js";
import { beginRecording, listRecordings, loadPlace, recordingName, savePlace } from "./recordings.js";
import { setup, startSetup, takeOffer, viewing, writeAddress } from "./setup.js";

const playback = new Playback({
  request: () => ({ ...setup, recording: recordingName }),
  maxMoves: Number(byId("simulator").dataset.maxMoves),
  draw,
  update,
  onGame(offer) {
    takeOffer(offer);
    drawViewpoints();
    listRecordings();
  },
  onRecording(problem = null) {
    if (problem && problem !== recordingProblem) toast(problem);
    recordingProblem = problem;
    listRecordings();
  },
  onRefusal: toast,
});

let [shownGame, shownFailure, recordingProblem] = [setup.game, null, null];

function draw(speed = Infinity) {
  if (!playback.frame) return null;
  drawExplanations(playback, speed);
  return drawBoard(playback, speed);
}

function update() {
  const { frame, at, last } = playback;
  const failure = playback.isAtEnd || !frame ? playback.failure : null;
  if (failure !== shownFailure) fill(byId("failure"), (shownFailure = failure) && drawFailure(failure));
  byId("failure").hidden = !failure;
  byId("simulator").classList.toggle("is-stale", !frame);
  write("play", playback.isPlaying ? "Pause" : playback.isAtEnd && last > 0 ? "Replay" : at && frame ? "Resume" : "Start");
  write("status", failure?.isRetried ? "Trying again…" : failure ? "Stopped until the next save or change." : status());
  byId("status").classList.toggle("thinking", playback.isWaiting);
  byId("first").ariaDisabled = byId("back").ariaDisabled = String(!frame || at === 0);
  byId("step").ariaDisabled = byId("last").ariaDisabled = String(!frame || playback.isAtEnd || playback.isYours);
  drawConsole(playback.messages, playback.messagesUpTo, playback.isOver ? Math.max(last, 0) : Infinity);
  savePlace(playback.place);
  if (!frame) return;
  write("counter", `Move ${at} of ${last}${playback.isOver ? "" : "+"}`);
  Object.assign(byId("scrubber"), { max: last, value: at });
  const move = playback.isPlaying ? 0 : at;
  if (move !== viewing.move) writeAddress((viewing.move = move));
}

function status() {
  if (playback.isWaiting) return `${playback.activity || (playback.frame ? "Planning" : "The rules are loading")}…`;
  return playback.frame?.ending?.words ?? (playback.isYours ? "Your move." : playback.isPlaying ? "Playing." : playback.at ? "Paused." : "Ready.");
}

function write(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

const actions = {
  first: () => playback.seek(0),
  back: () => playback.seek(playback.at - 1),
  play: () => playback.setPlaying(!playback.isPlaying),
  step: () => playback.seek(playback.at + 1),
  last: () => playback.seek(Infinity),
};
for (const [id, act] of Object.entries(actions)) byId(id).onclick = act;
byId("scrubber").oninput = ({ target }) => playback.seek(target.valueAsNumber);
byId("eyes").onchange = ({ target }) => {
  viewing.viewpoint = target.value;
  writeAddress();
  draw();
};
byId("speed").value = viewing.speed;
byId("speed").value ||= "1";
(byId("speed").onchange = () => {
  playback.speed = Number((viewing.speed = byId("speed").value));
  writeAddress();
})();

// While a person is to move, the arrows and the space bar are the game's.
addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.closest("input:not([type=range]), select, [role=tab], .scroll, #messages")) return;
  const isFree = !(playback.frame && openDecision(playback.frame)) && !event.target.closest("input");
  const spare = isFree && { ArrowLeft: actions.back, ArrowRight: actions.step, " ": !event.target.closest("button, a, summary") && actions.play };
  const act = { ",": actions.back, ".": actions.step, Home: actions.first, End: actions.last, "`": toggleConsole, ...spare }[event.key];
  if (!act) return;
  event.preventDefault();
  act();
});

// A control that was used by mouse or finger hands the keys back to the game, or Space would press it again.
let isPointing = false;
for (const kind of ["pointerdown", "keydown"]) addEventListener(kind, () => (isPointing = kind === "pointerdown"), true);
addEventListener("change", ({ target }) => isPointing && target.matches("select") && target.blur(), true);
addEventListener("click", () => isPointing && document.activeElement.matches("button, a, summary, [type=checkbox], #scrubber") && document.activeElement.blur());

const tabs = [...document.querySelectorAll("[role=tab]")];
for (const tab of tabs) {
  tab.onclick = () => {
    for (const other of tabs) byId(other.getAttribute("aria-controls")).hidden = (other.ariaSelected = String(other === tab)) === "false";
    tab.classList.remove("unread");
    tab.focus();
  };
  tab.onkeydown = ({ key }) => {
    const shown = tabs.filter(({ hidden }) => !hidden);
    const at = shown.indexOf(tab);
    ({ ArrowLeft: shown.at(at - 1), ArrowRight: shown[(at + 1) % shown.length] })[key]?.click();
  };
}

drawViewpoints();
startBoard(() => draw());
startSetup(({ isSameGame, isToPlay }) => {
  if (isSameGame) return playback.replay();
  if (shownGame !== (shownGame = setup.game)) {
    clearBoard();
    fill(byId("minds"));
    pollJobs();
    listRecordings();
  }
  beginRecording();
  playback.begin();
  if (isToPlay) {
    playback.setPlaying(true);
    byId("tab-mind").click();
    byId("centre").scrollIntoView({ block: "nearest" });
  }
});
beginRecording();
playback.begin(loadPlace() ?? { at: viewing.move });
pollJobs();
addEventListener("pageshow", ({ persisted }) => persisted && pollJobs());
