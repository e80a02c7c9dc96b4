// The table's page: it keeps the latest view, and has each part of the page draw it.

import { call } from "../api.js";
import { byId, toast } from "../dom.js";
import { showAdvice, showControls } from "./controls.js";
import { drawDecision } from "./decision.js";
import { addChat, addLog, lastMoves, showParameters, startPanes } from "./panes.js";
import { drawPosition } from "./position.js";
import { drawResult } from "./result.js";
import { drawSeats } from "./seats.js";
import { listen } from "./socket.js";
import { Viewer } from "./viewer.js";
import { drawWaitingRoom } from "./waiting.js";
import { listOf, nameSeats } from "./words.js";

const { id, game } = byId("table").dataset;
const title = document.title;

/** A game's own picture may be too small to read on a phone, and says little to a screen reader. */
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
  /** The maps that never change, which come with the deal. */
  boards: null,
  present: [],
  viewer: null,
  draw,

  /** Ask something of the table, and show the view that comes back. False if it is refused. */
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

  move: (choice) => table.act("POST", "/moves", { version: table.view.version, choice }),
};

function receive(view) {
  if (table.view?.version > view.version) return;
  if (table.view && table.view.seat !== view.seat) socket.reopen();
  table.view = { ...view, receivedAt: Date.now() / 1000 };
  nameSeats(view.seats);
  if (view.step >= 0 && table.game.kind === "npm") (table.viewer ??= new Viewer(table)).update();
  else if (view.step >= 0 && !table.boards) fetchBoards();
  draw();
}

async function fetchBoards() {
  table.boards = {};
  const deal = await call("GET", `${table.path}/steps/0`).catch(() => null);
  table.boards = deal?.position.boards ?? null;
  if (Object.keys(table.boards ?? {}).length) draw();
}

function draw() {
  const { view, elements, boards, present, earlier, viewer } = table;
  const given = viewer ? null : (earlier ?? view).position;
  const position = given?.picture && wantsPieces ? { ...given, picture: "", text: "" } : given;
  byId("switch").hidden = !given?.picture;
  byId("switch").textContent = wantsPieces ? "Show the picture" : "Show the pieces";
  const round = position?.round ?? view.round;
  byId("table").dataset.status = view.status;
  byId("round").textContent = round ? `Round ${round}` : "";
  document.title = (view.decision ? "● Your turn · " : "") + title;
  showBanner(view.trouble);
  if (view.status === "open") drawWaitingRoom(table);
  else if (!viewer) drawPosition(elements.centre, position, { boards });
  drawSeats(elements, earlier ? { ...view, seats: view.seats.map((seat) => ({ ...seat, has_won: false })) } : view, position, {
    boards,
    present,
    lastMoves: view.status === "active" || earlier ? lastMoves(earlier?.step) : {},
    drop: (seat) => table.act("POST", "/drop", { seat }),
  });
  if (view.status === "ended") drawResult(table);
  if (view.status === "active") {
    const controls = viewer && (() => viewer.controls());
    drawDecision(elements, view.decision, { move: table.move, advice: view.advice, idleWords: idleWords(view), controls });
  }
  showAdvice(view);
  showControls(table);
  showParameters(position?.parameters);
}

function idleWords({ seat, seats }) {
  const waiting = listOf(seats.filter((one) => one.is_waited_for).map((one) => one.name));
  return `${seat === null ? "You are watching. " : seats[seat].left ? "You have left this game. " : ""}Waiting for ${waiting}…`;
}

function showBanner(text) {
  byId("banner").hidden = !text;
  if (byId("banner").textContent !== text) byId("banner").textContent = text;
}

const socket = listen(table.path, {
  onNews({ view, log, chat, present }) {
    table.present = present;
    nameSeats(view.seats);
    addLog(log);
    addChat(chat, view.seat);
    receive(view);
  },
  onBreak: showBanner,
});
startPanes(table);

// The picture leaves room for the dock at its tallest so far, so that it does not jump from one turn to the next.
let tallest = 0;
new ResizeObserver(() => {
  tallest = Math.max(tallest, byId("dock").offsetHeight);
  byId("table").style.setProperty("--dock", `${tallest}px`);
}).observe(byId("dock"));
