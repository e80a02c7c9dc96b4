// The simulator's page: it joins the form, the film and the parts that draw it, and has the playback controls.

import { byId, fill, toast } from "../dom.js";
import { drawConsole, toggleConsole } from "./console.js";
import { Film } from "./film.js";
import { drawFailure, followJobs } from "./jobs.js";
import { drawMinds } from "./mind.js";
import { beginRecording, listRecordings, recall, recordingName, remember } from "./recordings.js";
import { setup, startSetup, takeOffer, viewing, writeAddress } from "./setup.js";
import { clearStage, drawEyes, drawStage, openDecision, startStage } from "./stage.js";

const film = new Film({
  order: () => ({ ...setup, recording: recordingName }),
  mostMoves: Number(byId("simulator").dataset.mostMoves),
  draw,
  update,
  onGame(offer) {
    takeOffer(offer);
    drawEyes();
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
  if (!film.frame) return null;
  drawMinds(film, speed);
  return drawStage(film, speed);
}

function update() {
  const { frame, at, last } = film;
  const failure = film.isAtEnd || !frame ? film.failure : null;
  if (failure !== shownFailure) fill(byId("failure"), (shownFailure = failure) && drawFailure(failure));
  byId("failure").hidden = !failure;
  byId("simulator").classList.toggle("is-stale", !frame);
  write("play", film.isPlaying ? "Pause" : film.isAtEnd && last > 0 ? "Replay" : at && frame ? "Resume" : "Start");
  write("status", failure?.isRetried ? "Trying again…" : failure ? "Stopped until the next save or change." : status());
  byId("status").classList.toggle("thinking", film.isWaiting);
  byId("first").ariaDisabled = byId("back").ariaDisabled = String(!frame || at === 0);
  byId("step").ariaDisabled = byId("last").ariaDisabled = String(!frame || film.isAtEnd || film.isYours);
  drawConsole(film.messages, film.toldUpTo, film.isOver ? Math.max(last, 0) : Infinity);
  remember(film.place);
  if (!frame) return;
  write("counter", `Move ${at} of ${last}${film.isOver ? "" : "+"}`);
  Object.assign(byId("scrubber"), { max: last, value: at });
  const move = film.isPlaying ? 0 : at;
  if (move !== viewing.move) writeAddress((viewing.move = move));
}

function status() {
  if (film.isWaiting) return `${film.activity || (film.frame ? "Planning" : "The rules are loading")}…`;
  return film.frame?.ending?.words ?? (film.isYours ? "Your move." : film.isPlaying ? "Playing." : film.at ? "Paused." : "Ready.");
}

function write(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

const actions = {
  first: () => film.seek(0),
  back: () => film.seek(film.at - 1),
  play: () => film.setPlaying(!film.isPlaying),
  step: () => film.seek(film.at + 1),
  last: () => film.seek(Infinity),
};
for (const [id, act] of Object.entries(actions)) byId(id).onclick = act;
byId("scrubber").oninput = ({ target }) => film.seek(target.valueAsNumber);
byId("eyes").onchange = ({ target }) => {
  viewing.eyes = target.value;
  writeAddress();
  draw();
};
byId("speed").value = viewing.speed;
byId("speed").value ||= "1";
(byId("speed").onchange = () => {
  film.speed = Number((viewing.speed = byId("speed").value));
  writeAddress();
})();

// While a person is to move, the arrows and the space bar are the game's.
addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.closest("input:not([type=range]), select, [role=tab], .scroll, #messages")) return;
  const isFree = !(film.frame && openDecision(film.frame)) && !event.target.closest("input");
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

drawEyes();
startStage(() => draw());
startSetup(({ isSameGame, isToPlay }) => {
  if (isSameGame) return film.replay();
  if (shownGame !== (shownGame = setup.game)) {
    clearStage();
    fill(byId("minds"));
    followJobs();
    listRecordings();
  }
  beginRecording();
  film.begin();
  if (isToPlay) {
    film.setPlaying(true);
    byId("tab-mind").click();
    byId("centre").scrollIntoView({ block: "nearest" });
  }
});
beginRecording();
film.begin(recall() ?? { at: viewing.move });
followJobs();
addEventListener("pageshow", ({ persisted }) => persisted && followJobs());
