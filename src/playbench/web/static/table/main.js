// The table's page: it keeps the latest view, and has each part of the page draw it.

import { call } from "../api.js";
import { byId, toast } from "../dom.js";
import { isTooFine } from "../picture/picture.js";
import { showAdvice } from "./advice.js";
import { useCardsOf } from "./cards.js";
import { showControls } from "./controls.js";
import { drawDecision } from "./decision.js";
import { drawFelt } from "./felt.js";
import { moveIfForced } from "./forced.js";
import { listOf, nameSeats } from "./format.js";
import { Pacer, listen } from "./live.js";
import { addLog, lastMoves } from "./log.js";
import { addChat, showParameters, startPanes } from "./panels.js";
import { drawResult } from "./result.js";
import { Viewer } from "./viewer.js";
import { drawClosed, drawWaitingRoom } from "./waiting.js";

const { id, game, art } = byId("table").dataset;
const title = document.title;

/**
 * Whether the player has asked for pieces in place of the game's picture, which says little to a screen reader. Until
 * they say, it is null.
 */
let wantsPieces = null;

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

useCardsOf(table.game.game, JSON.parse(art));

const pacer = new Pacer(table.path, draw);
/** The log's entries for steps that are yet to be shown. */
let pendingLog = [];

function receive(view) {
  if (table.view?.version > view.version) return draw();
  if (table.view && table.view.seat !== view.seat) socket.reopen();
  table.view = { ...view, receivedAt: Date.now() / 1000 };
  nameSeats(view.seats);
  if (view.step >= 0 && table.game.kind === "npm") (table.viewer ??= new Viewer(table)).update();
  else if (view.step >= 0 && !table.boards) fetchDeal();
  pacer.receive(view);
}

/** Fetch what comes only with the deal: the maps, and the faces of cards that views only name. */
async function fetchDeal() {
  table.boards = {};
  const deal = await call("GET", `${table.path}/steps/0`).catch(() => null);
  const { boards = null, faces } = deal?.position ?? {};
  table.boards = boards;
  if (faces) useCardsOf(table.game.game, { ...JSON.parse(art), faces });
  if (faces || Object.keys(boards ?? {}).length) draw();
}

/** Return whether to draw a position's pieces though it has a picture: by default, if that is too fine for this screen. */
function showsPieces(position) {
  const hasCards = Object.values(position.table).some((value) => ["market", "supply"].includes(value?.part) || value?.[0]?.name);
  return wantsPieces ?? (hasCards && isTooFine(position.picture, table.elements.felt.clientWidth));
}

const asWanted = (position) => (position?.picture && showsPieces(position) ? { ...position, picture: "", text: "" } : position);

/** Draw the page, and return a promise that resolves when the felt is at rest. */
function draw() {
  const { view, elements, boards, present, earlier, viewer } = table;
  const { shown, settled } = pacer;
  const given = viewer ? null : (earlier ?? shown).position;
  const position = asWanted(given);
  // A picture's motion has an outcome, which the scores and the log must not give away.
  const told = position?.picture ? settled : shown;
  const isCaughtUp = told.step === view.step;
  const round = given?.round ?? view.round;
  showSwitch(given, position);
  byId("table").dataset.status = view.status;
  byId("round").textContent = round ? `Round ${round}` : "";
  document.title = (view.decision ? "● Your turn · " : "") + title;
  showBanner(view.trouble);
  addLog(pendingLog.filter((entry) => entry.step <= told.step), view);
  pendingLog = pendingLog.filter((entry) => entry.step > told.step);
  showControls(table);
  showParameters(view.changes, given?.parameters);

  const seats = earlier || !isCaughtUp ? view.seats.map((seat) => ({ ...seat, has_won: false })) : view.seats;
  return drawFelt({ ...elements, centre: view.status === "open" || viewer ? null : elements.centre }, { ...view, seats }, position, {
    scored: viewer ? null : asWanted((earlier ?? told).position),
    boards,
    speed: table.isJumping ? Infinity : pacer.speed,
    present,
    lastMoves: view.status === "active" || earlier ? lastMoves(earlier?.step) : {},
    drop: (seat) => table.act("POST", "/drop", { seat }),
    then: () => drawDock(isCaughtUp, Boolean(position?.picture)),
  });
}

/** Draw what is asked of the visitor, or else what they are waiting for, or the result. */
function drawDock(isCaughtUp, hasPicture) {
  const { view, elements, viewer } = table;
  // Nobody is kept from moving by the motion of the latest step, only by steps that they have not seen.
  const asked = pacer.shown.step === view.step ? view : { ...view, decision: null };
  if (view.status === "open") drawWaitingRoom(table);
  else if (view.status === "ended" && isCaughtUp) drawResult(table);
  else {
    drawDecision(elements, asked.decision, {
      move: table.move,
      advice: view.advice,
      idleWords: asked === view && view.status === "active" ? idleWords(view) : hasPicture ? "Click the picture to skip ahead." : "Play goes on…",
      gathers: !view.seats[view.seat]?.coach, // a coach advises pick by pick
      controls: viewer && (() => viewer.controls()),
    });
  }
  showAdvice(asked);
  moveIfForced(asked);
}

function showSwitch(given, position) {
  byId("switch").hidden = !given?.picture;
  byId("switch").textContent = position?.picture ? "Show the pieces" : "Show the picture";
  byId("switch").onclick = () => {
    wantsPieces = Boolean(position.picture);
    draw();
  };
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
  onGone: drawClosed,
});
startPanes(table);

// The dock keeps the height that it has needed so far, up to a point, so that the felt does not jump from turn to turn.
let dockHeight = 0;
new ResizeObserver(() => {
  dockHeight = Math.max(dockHeight, byId("dock").offsetHeight);
  requestAnimationFrame(() => byId("table").style.setProperty("--dock", `${dockHeight}px`));
}).observe(byId("dock"));
