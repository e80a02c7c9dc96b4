// A person's play: the moves that a reload brings back, and the recordings that a tree can be trained on.

import { call } from "../api.js";
import { byId, el, fill, toast } from "../dom.js";
import { newName } from "./connection.js";
import { startJob } from "./jobs.js";
import { offer, plural, setup } from "./setup.js";

const [STORED, FORMAT] = ["playbench-simulator-play", 1];

/** The name under which the game on show is recorded; empty once that recording has been deleted. */
export let recordingName = "";

let [recordings, listedGame, asking, stored] = [[], "", 0, ""];
const unticked = new Set();

const address = (game, name = "") => `/simulator/recordings/${encodeURIComponent(game)}${name && `/${name}`}`;
const gameOnShow = () => JSON.stringify([setup.game, setup.players, setup.bots, setup.seed, setup.params]);

export const beginRecording = () => (recordingName = newName());

/** Remember a person's plays and the move on show, for as long as the tab is open. */
export function savePlace({ at, plays }) {
  const text = plays.length ? JSON.stringify({ format: FORMAT, game: gameOnShow(), at, plays, recordingName }) : "";
  if (stored === (stored = text)) return;
  try {
    sessionStorage.setItem(STORED, text);
  } catch {
    // A browser may forbid it. The recording is still kept.
  }
}

/** After a reload or Back, return the place in the game that was being played here, whose recording then goes on. */
export function loadPlace() {
  try {
    const found = JSON.parse((stored = sessionStorage.getItem(STORED)));
    const isReturn = performance.getEntriesByType("navigation")[0].type !== "navigate";
    if (!isReturn || found.format !== FORMAT || found.game !== gameOnShow()) return null;
    recordingName = found.recordingName;
    return found;
  } catch {
    return null;
  }
}

export async function listRecordings() {
  const [{ game }, turn] = [setup, ++asking];
  if (game !== listedGame) {
    recordings = [];
    draw();
  }
  const found = await call("GET", address(game)).catch(() => null);
  if (turn !== asking || !found) return;
  [recordings, listedGame] = [found, game];
  draw();
}

function draw() {
  fill(byId("recordings"), recordings.map(row));
  byId("no-recordings").hidden = recordings.length > 0;
  byId("train").hidden = !recordings.length;
}

function row({ name, params, seed, moves, is_kept, problem }) {
  const remove = el("button", { onclick: () => forget(name) }, "Delete");
  if (problem) return el("li", el("p.error", problem), remove);
  const tick = ({ target }) => (target.checked ? unticked.delete(name) : unticked.add(name));
  const when = name.replace(/^(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d).*/, "$1-$2-$3 $4:$5");
  const defaultFiles = Object.fromEntries(offer?.params.filter(({ files }) => files.length).map(({ name, value }) => [name, value]) ?? []);
  const title = [plural(moves, "move"), ...Object.entries({ ...defaultFiles, ...params }).map((pair) => pair.join("="))].join(" · ");
  const details = [name === recordingName ? "this game" : when, `seed ${seed}`, !is_kept && "not on disk"].filter(Boolean).join(" · ");
  return el(
    "li",
    el("label.check", el("input", { type: "checkbox", checked: !unticked.has(name), onchange: tick }), el("span", el("strong", title), " ", el("small", details))),
    el("a.button", { href: address(listedGame, name), target: "_blank", title: "A CSV file, for playbench train" }, "Download"),
    remove,
  );
}

async function forget(name) {
  if (!confirm("Delete this recording?")) return;
  if (name === recordingName) recordingName = "";
  await call("DELETE", address(listedGame, name)).catch(({ message }) => toast(message));
  listRecordings();
}

byId("train").onsubmit = (event) => {
  event.preventDefault();
  startJob({ game: setup.game, task: "train", recordings: recordings.filter(({ name, problem }) => !problem && !unticked.has(name)).map(({ name }) => name) });
};
