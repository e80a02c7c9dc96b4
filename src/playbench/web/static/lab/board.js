// The board, its pieces' pictures, and the three ways to move: dragging, two clicks, or a letter and a digit.

import { byId, el, fill, svg } from "../dom.js";
import { get, sleep } from "./server.js";

const CORNERS = [[0, 7], [7, 7], [7, 0], [0, 0]];
const DRAG_THRESHOLD = 8; // pixels that a finger may slip and still have tapped
const STACK_WIDTH = 6;

const picture = (piece) => el("img", { src: sourceOf(piece), alt: "", draggable: "false" });

/**
 * The board on the page. It calls `onSelect(piece)`, and `onAttempt(piece, bucket)`, with no bucket for a piece that
 * cannot move.
 */
export class Board {
  selected = null;
  #node = byId("board");
  #buckets = CORNERS.map(([x, y], number) => this.#bucket(x, y, number));
  #buttons = new Map();
  #isOpen = false;
  #fading;

  constructor(onAttempt, onSelect) {
    Object.assign(this, { onAttempt, onSelect });
    addEventListener("keydown", (event) => this.#press(event));
  }

  /** Draw a display. `isOpen` says whether the participant may move. */
  draw(display, para, isOpen) {
    const hadFocus = this.#node.contains(document.activeElement) && document.activeElement.matches(".piece");
    const pieces = display.awaitsPartner ? [] : display.board.value; // nobody gets a longer look
    const left = pieces.filter((piece) => piece.dropped === undefined).sort((a, b) => b.y - a.y || a.x - b.x);
    const isOpponents = (piece) => display.transcript.findLast((attempt) => attempt.pieceId === piece.id)?.mover !== display.mover;
    const gone = pieces.filter((piece) => piece.dropped !== undefined).map((piece, at) => ({ ...piece, order: at + 1 }));
    const remembered = gone.filter((piece) => !(para.hidesPartner && isOpponents(piece)));
    if (!display.numMovesMade) this.#unflash();
    this.#buttons = new Map(left.map((piece) => [piece, this.#piece(piece, left.filter((other) => other.x === piece.x && other.y === piece.y))]));
    fill(
      this.#node,
      el("div.cells"),
      para.grid_memory_show_order && remembered.map((piece) => el("span.spot.order", { "--x": piece.x, "--y": piece.y }, piece.order)),
      [...this.#buttons.values()],
      this.#buckets,
      CORNERS.map((_, number) => drawStack(number, remembered, para)),
    );
    this.selected = null;
    this.#setOpen(isOpen);
    if (hadFocus) this.#buttons.values().next().value?.focus({ preventScroll: true });
  }

  /** Show how an attempt went, on the board as it now is. */
  flash({ pieceId, bucketNo, code }) {
    const piece = [...this.#buttons].find(([{ id }]) => id === pieceId)?.[1];
    this.#unflash();
    for (const node of [this.#buckets[bucketNo], piece].filter(Boolean)) node.dataset.verdict = code ? "wrong" : "right";
    this.#fading = setTimeout(() => this.#unflash(), 900);
  }

  #unflash() {
    clearTimeout(this.#fading);
    for (const node of [...this.#buckets, ...this.#buttons.values()]) delete node.dataset.verdict;
  }

  /** Make an attempt, by default with the selected piece. Without a bucket, it is a pick. */
  attempt(bucket, piece = this.selected) {
    if (!this.#isOpen) return;
    if (!piece) return this.onSelect(null, "Choose a piece first, and then its bucket.");
    this.#setOpen(false);
    this.onAttempt(piece, bucket);
  }

  #setOpen(isOpen) {
    this.#isOpen = isOpen;
    this.#node.setAttribute("aria-disabled", !isOpen);
  }

  #select(piece) {
    if (!this.#isOpen) return;
    if (piece && !piece.buckets.length) return this.attempt(undefined, piece);
    this.selected = piece;
    for (const [other, button] of this.#buttons) button.setAttribute("aria-pressed", other === piece);
    this.onSelect(piece);
  }

  #bucket(x, y, number) {
    const icon = svg("svg", { viewBox: "-26 -28 52 54", "aria-hidden": "true" }, svg("path", { d: "M-17-12Q0-40 17-12", fill: "none" }), svg("path", { d: "M-21-12H21L16 23H-16Z" }));
    return el("button.spot.bucket", { "--x": x, "--y": y, "aria-label": `Bucket ${number}`, onclick: () => this.attempt(number) }, icon, el("b", number));
  }

  /** Make a piece's button. `mates` share its cell, on a crowded board. */
  #piece(piece, mates) {
    const across = Math.ceil(Math.sqrt(mates.length));
    const at = mates.indexOf(piece);
    const isStuck = !piece.buckets.length;
    const label = `Piece ${piece.label}, ${nameOf(piece)}, row ${7 - piece.y}, column ${piece.x}${isStuck ? ", cannot move" : ""}`;
    const place = { "--x": piece.x + (at % across) / across, "--y": piece.y - Math.floor(at / across) / across, "--across": across };
    const onclick = () => this.#select(piece);
    const onpointerdown = (event) => this.#drag(event, piece);
    const kind = `button.spot.piece.${isStuck ? "stuck" : ""}.${piece.image ? "image" : ""}`;
    return el(kind, { ...place, "aria-label": label, "aria-pressed": "false", onclick, onpointerdown }, picture(piece), el("b", piece.label));
  }

  #drag(down, piece) {
    if (!this.#isOpen || !piece.buckets.length || down.button || !down.isPrimary) return;
    const button = down.currentTarget;
    const under = ({ clientX, clientY }) => this.#buckets.findIndex((bucket) => isNear(bucket.getBoundingClientRect(), clientX, clientY));
    const aim = (number) => this.#buckets.forEach((bucket, at) => bucket.classList.toggle("aimed", at === number));
    let isDragged = false;
    this.#select(piece); // a tap soon after a quick drag may bring no click
    button.setPointerCapture(down.pointerId);
    button.onpointermove = (event) => {
      const [right, lower] = [event.clientX - down.clientX, event.clientY - down.clientY];
      if (!isDragged && Math.hypot(right, lower) < DRAG_THRESHOLD) return;
      isDragged = true;
      button.style.translate = `${right}px ${lower}px`;
      aim(under(event));
    };
    button.onpointerup = button.onpointercancel = (event) => {
      button.onpointermove = button.onpointerup = button.onpointercancel = null;
      aim(-1);
      if (isDragged && event.type === "pointerup" && under(event) >= 0) this.attempt(under(event), piece);
      else button.style.translate = "";
    };
  }

  #press(event) {
    const isElsewhere = event.target.matches("input, textarea, select") || byId("dialog").open || byId("game").hidden;
    if (!this.#isOpen || isElsewhere || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toUpperCase();
    const labelled = (label) => [...this.#buttons.keys()].find((piece) => piece.label === label);
    const piece = /^[A-Z]$/.test(key) && (labelled(this.selected?.label + key) ?? labelled(key));
    if (/^[0-3]$/.test(key)) this.attempt(Number(key));
    else if (piece || key === "ESCAPE") this.#select(piece || null);
    else return;
    event.preventDefault();
  }
}

/** Return whether a point is on a bucket or just beside it. */
function isNear({ left, right, top, bottom, width }, x, y) {
  const margin = width / 5;
  return left - margin <= x && x <= right + margin && top - margin <= y && y <= bottom + margin;
}

/** Draw the last pieces that a bucket took, the latest nearest to it. */
function drawStack(number, gone, para) {
  const shown = gone.filter((piece) => piece.dropped === number).reverse().slice(0, Math.min(para.stack_memory_depth ?? 0, 2 * STACK_WIDTH));
  const label = `In bucket ${number}, latest first: ${shown.map(nameOf).join(", ")}`;
  const items = shown.map((piece) => el("span", picture(piece), para.stack_memory_show_order && el("small", piece.order)));
  return shown.length > 0 && el(`div.taken.by-${number}`, { role: "img", "aria-label": label }, items);
}

// Pictures of pieces: the lab's own images, or its shapes in its colours.

const sources = new Map();
let colors;

const keyOf = (piece) => piece.image ?? `${piece.color} ${piece.shape}`;

const nameOf = (piece) => (piece.image ? "picture" : `${piece.color} ${piece.shape.split("/").pop()}`.toLowerCase().replaceAll("_", " "));
const sourceOf = (piece) => sources.get(keyOf(piece));

/** Fetch the pieces' pictures before a board is shown, so that no reaction time includes a download. */
export async function preload(pieces) {
  colors ??= await get("colorMap");
  const wanted = new Map(pieces.filter((piece) => !sourceOf(piece)).map((piece) => [keyOf(piece), piece]));
  await Promise.all([...wanted].map(async ([key, piece]) => sources.set(key, await (piece.image ? loadImage(piece) : loadShape(piece)))));
}

async function loadImage(piece) {
  const image = Object.assign(new Image(), { src: `/lab/GetImageServlet?${new URLSearchParams({ image: piece.image })}` });
  await image.decode().catch(() => {});
  return image.src;
}

/** Return a shape in its colour as a data URL, in which nothing can run. */
async function loadShape(piece) {
  const response = await fetch(`/lab/admin/getSvg.jsp?${new URLSearchParams({ shape: piece.shape })}`).catch(() => null);
  if (!response) return sleep(1).then(() => loadShape(piece));
  const color = colors[piece.color.toUpperCase()];
  if (!response.ok || !color) throw new Error(`The study has no drawing of a ${nameOf(piece)}`);
  const drawing = new DOMParser().parseFromString(await response.text(), "image/svg+xml").documentElement;
  drawing.setAttribute("color", `rgb(${color})`);
  drawing.setAttribute("fill", "currentColor");
  return `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(drawing))}`;
}
