// The table's page: it keeps the latest view, and has each part of the page draw it.

import { call } from "../api.js";
import { byId, toast } from "../dom.js";
import { drawDecision } from "./decision.js";
import { listOf, nameSeats } from "./format.js";
import { Pacer, listen } from "./live.js";
import { addChat, addLog, lastMoves, showAdvice, showControls, showParameters, startPanes } from "./panels.js";
import { drawPosition } from "./position.js";
import { drawResult } from "./result.js";
import { drawSeats } from "./seats.js";
import { Viewer } from "./viewer.js";
import { drawWaitingRoom } from "./waiting.js";

const { id, game } = byId("table").dataset;
const title = document.title;

/**
 * Whether to draw pieces in place of the game's picture, which may be too small on a phone, and says little to a screen
 * reader.
 */
let wantsPieces = false;
byId("switch").onclick = () => {
  wantsPieces = !wantsPieces;
  draw();
};

/** What the page's parts share. */
const table = {
  game: JSON.parse(game),
  path: `/api/tables/${id}`,
  elements: { felt: document.querySelector(".felt"), ...Object.fromEntries(["centre", "rivals", "own", "dock", "prompt", "choices"].map((name) => [name, byId(name)])) },
  view: null,
  /** In a replay, the step that is shown in place of the latest. */
  earlier: null,
  /** Whether the replay came to that step other than from the one before, so that its motion would make no sense. */
  isJumping: false,
  /** The maps that never change, which come with the deal. */
  boards: null,
  present: [],
  viewer: null,
  draw,

  /** Send a request to the table, and show the view that comes back. Return false if it is refused. */
  async act(method, route, body) {
    try {
      const reply = await call(method, table.path + route, body);
      if (reply.seats) receive(reply);
      return true;
    } catch (error) {
      toast(error.message);
      return false;
    }
  },

  move(choice) {
    pacer.stopWaiting();
    return table.act("POST", "/moves", { version: table.view.version, choice });
  },
};

const pacer = new Pacer(table.path, draw);
/** The log's entries for steps that are yet to be shown. */
let pendingLog = [];

function receive(view) {
  if (table.view?.version > view.version) return draw();
  if (table.view && table.view.seat !== view.seat) socket.reopen();
  table.view = { ...view, receivedAt: Date.now() / 1000 };
  nameSeats(view.seats);
  if (view.step >= 0 && table.game.kind === "npm") (table.viewer ??= new Viewer(table)).update();
  else if (view.step >= 0 && !table.boards) fetchBoards();
  pacer.receive(view);
}

async function fetchBoards() {
  table.boards = {};
  const deal = await call("GET", `${table.path}/steps/0`).catch(() => null);
  table.boards = deal?.position.boards ?? null;
  if (Object.keys(table.boards ?? {}).length) draw();
}

/** Draw the page, and return a promise that resolves when the picture is at rest. */
function draw() {
  const { view, elements, boards, present, earlier, viewer } = table;
  const { shown, settled } = pacer;
  const given = viewer ? null : (earlier ?? shown).position;
  const asWanted = (position) => (position?.picture && wantsPieces ? { ...position, picture: "", text: "" } : position);
  const isCaughtUp = settled.step === view.step;
  const round = given?.round ?? view.round;
  byId("switch").hidden = !given?.picture;
  byId("switch").textContent = wantsPieces ? "Show the picture" : "Show the pieces";
  byId("table").dataset.status = view.status;
  byId("round").textContent = round ? `Round ${round}` : "";
  document.title = (view.decision ? "● Your turn · " : "") + title;
  showBanner(view.trouble);
  addLog(pendingLog.filter((entry) => entry.step <= settled.step));
  pendingLog = pendingLog.filter((entry) => entry.step > settled.step);

  if (view.status === "open") drawWaitingRoom(table);
  const rest = view.status !== "open" && !viewer && drawPosition(elements.centre, asWanted(given), { boards, speed: table.isJumping ? Infinity : pacer.speed });
  const seats = earlier || !isCaughtUp ? view.seats.map((seat) => ({ ...seat, has_won: false })) : view.seats;
  drawSeats(elements, { ...view, seats }, viewer ? null : asWanted((earlier ?? settled).position), {
    boards,
    present,
    lastMoves: view.status === "active" || earlier ? lastMoves(earlier?.step) : {},
    drop: (seat) => table.act("POST", "/drop", { seat }),
  });
  // Nobody is kept from moving by the motion of the latest step, only by steps that they have not seen.
  const asked = shown.step === view.step ? view : { ...view, decision: null };
  if (view.status === "ended" && isCaughtUp) drawResult(table);
  else if (view.status !== "open") {
    const words = asked === view && view.status === "active" ? idleWords(view) : "Click the picture to skip ahead.";
    drawDecision(elements, asked.decision, { move: table.move, advice: view.advice, idleWords: words, controls: viewer && (() => viewer.controls()) });
  }
  showAdvice(asked);
  showControls(table);
  showParameters(given?.parameters);
  return rest;
}

function idleWords({ seat, seats }) {
  if (seat !== null && seats[seat].is_waited_for && !seats[seat].left) return "There is nothing for you to choose. Play goes on in a moment…";
  const waiting = listOf(seats.filter((other) => other.is_waited_for).map((other) => other.name));
  return `${seat === null ? "You are watching. " : seats[seat].left ? "You have left this game. " : ""}Waiting for ${waiting || "reactions"}…`;
}

function showBanner(text) {
  byId("banner").hidden = !text;
  if (byId("banner").textContent !== text) byId("banner").textContent = text;
}

const socket = listen(table.path, {
  onNews({ view, log, chat, present }) {
    table.present = present;
    nameSeats(view.seats);
    pendingLog.push(...log);
    addChat(chat, view.seat);
    receive(view);
  },
  onBreak: showBanner,
});
startPanes(table);

// The picture leaves room for the dock at its tallest so far, so that it does not jump from one turn to the next.
let maxDockHeight = 0;
new ResizeObserver(() => {
  maxDockHeight = Math.max(maxDockHeight, byId("dock").offsetHeight);
  byId("table").style.setProperty("--dock", `${maxDockHeight}px`);
}).observe(byId("dock"));
