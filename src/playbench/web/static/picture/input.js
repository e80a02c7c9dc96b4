// Input in a picture, by mouse, pen or finger: dragging, aiming, and picking pieces up.

import { fill, svg } from "../dom.js";
import { carrierOf } from "./picture.js";

const DRAG_THRESHOLD = 5;

/** Return where an event is, in the coordinates of a picture's node. */
const pointIn = (node, { clientX, clientY }) => new DOMPoint(clientX, clientY).matrixTransform(node.getScreenCTM().inverse());

/**
 * Follow the pointer that made the event `press`. Once it has really moved, `onMove(event)` hears where it goes.
 * In the end comes either `onRelease(event, hasMoved)` or, after Escape or an interruption, `onCancel()`.
 */
function followDrag(press, { onMove, onRelease, onCancel }) {
  const listening = new AbortController();
  const listen = (kind, handle) => addEventListener(kind, (event) => (event.pointerId ?? press.pointerId) === press.pointerId && handle(event), { signal: listening.signal });
  let hasMoved = false;
  function end(callback) {
    listening.abort();
    callback();
  }
  listen("pointermove", (event) => {
    hasMoved ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > DRAG_THRESHOLD;
    if (hasMoved) onMove(event);
  });
  listen("pointerup", (event) => end(() => onRelease(event, hasMoved)));
  listen("pointercancel", () => end(onCancel));
  listen("keydown", ({ key }) => key === "Escape" && end(onCancel));
}

const isMainPress = (event) => event.isPrimary && event.button === 0;

// Aiming: answering a decision with ranges by a drag about the point that `Picture.aim` marks.

/** The radius in pixels of the ring about the point. Letting go inside it cancels the shot. */
const RING_RADIUS = 13;
/** A finger that starts further from the point than this only aims, as it may have meant to scroll. */
const MAX_TOUCH_DISTANCE = 60;

/**
 * Let a picture aim, if it has a point for these `ranges`; with null, stop it.
 *
 * - `onAim(values)`: called as the aim changes, with a number for each of the ranges that it sets.
 * - `onRelease()`: called when a drag ends in a shot. A mere click only aims.
 * - `advice`: values to show as a second arrow.
 *
 * Returns a function that turns the arrow to given values, or null if the picture has no such point.
 */
export function enableAiming(picture, ranges, { onAim, onRelease, advice } = {}) {
  const points = [...picture.querySelectorAll("[data-aim]")];
  const fits = ({ angle, power }) => ranges && (Object.hasOwn(ranges, angle) || Object.hasOwn(ranges, power));
  const point = points.find((node) => fits(JSON.parse(node.dataset.aim)));
  points.forEach((node) => node === point || fill(node));
  picture.classList.toggle("aiming", Boolean(point));
  picture.onpointerdown = null;
  if (!point) return null;

  const aim = JSON.parse(point.dataset.aim);
  const pixel = () => 1 / (Math.hypot(point.getScreenCTM().a, point.getScreenCTM().b) || 1);
  if (!point.firstChild) fill(point, svg("circle.reach", { r: aim.reach }), svg("circle.ring", { r: RING_RADIUS * pixel() }), svg("path.hint"), svg("path.arrow"));
  const draw = (selector, values) => point.querySelector(selector).setAttribute("d", values ? arrow(aim, ranges, values, pixel()) : "");
  draw(".hint", advice);

  /** Aim at the pointer, and return false if it is inside the ring. */
  function follow(event) {
    const { x, y } = pointIn(point, event);
    const values = Math.hypot(x, y) > RING_RADIUS * pixel() ? valuesAt(aim, ranges, x, y) : null;
    draw(".arrow", values);
    if (values) onAim(values);
    return Boolean(values);
  }

  function release(event, isShot) {
    picture.classList.remove("dragging");
    if (!event || !point.firstChild || !picture.isConnected) return point.firstChild && draw(".arrow", null);
    if (follow(event) && isShot) onRelease();
  }

  picture.onpointerdown = (press) => {
    if (!isMainPress(press)) return;
    const { x, y } = pointIn(point, press);
    const mayShoot = press.pointerType !== "touch" || Math.hypot(x, y) < MAX_TOUCH_DISTANCE * pixel();
    picture.classList.add("dragging");
    follow(press);
    followDrag(press, {
      onMove: (event) => point.firstChild && picture.isConnected && follow(event),
      onRelease: (event, hasMoved) => release(event, hasMoved && mayShoot),
      onCancel: release,
    });
  };
  return (values) => draw(".arrow", values);
}

function valuesAt({ angle, power, reach, full_turn }, ranges, x, y) {
  const values = [];
  if (Object.hasOwn(ranges, angle)) {
    // Of the numbers that mean this direction, take the one nearest to the range.
    const [low, high] = ranges[angle];
    const turned = (Math.atan2(-y, x) / (2 * Math.PI)) * full_turn;
    values.push([angle, turned + full_turn * Math.round(((low + high) / 2 - turned) / full_turn)]);
  }
  if (Object.hasOwn(ranges, power)) {
    const [low, high] = ranges[power];
    values.push([power, low + ((high - low) * Math.hypot(x, y)) / reach]);
  }
  return Object.fromEntries(values.map(([name, value]) => [name, roundToRange(value, ranges[name])]));
}

/** Clamp a value to its range, and round it to the precision that a hand can mean. */
function roundToRange(value, [low, high]) {
  const places = Math.min(20, Math.max(0, -Math.floor(Math.log10((high - low || 1) / 1000))));
  return Math.min(high, Math.max(low, Number(value.toFixed(places))));
}

function arrow({ angle, power, reach, full_turn }, ranges, values, pixel) {
  const [low, high] = ranges[power] ?? [0, 0];
  const tip = Math.max(high > low ? (reach * (values[power] - low)) / (high - low) : reach, 16 * pixel);
  const turn = new DOMMatrix().rotate((-360 * (values[angle] ?? 0)) / full_turn);
  const neck = tip - 12 * pixel;
  const side = [[4 * pixel, 1.2 * pixel], [neck, 2.5 * pixel], [neck, 7 * pixel]];
  const corners = [...side, [tip, 0], ...side.toReversed().map(([x, y]) => [x, -y])].map(([x, y]) => turn.transformPoint({ x, y }));
  return corners.every(({ x }) => Number.isFinite(x)) ? `M${corners.map(({ x, y }) => `${x} ${y}`).join("L")}Z` : "";
}

// Picking: options that take two clicks or a drag, from a named shape to a shape that has it as `when_picked`.

/**
 * Let the shapes be picked up that have somewhere to go: a shape with the class `playable`, and an `onclick` that takes its option.
 * `onPick(targets)` is told those of the shape that is in hand, or null if none is. Returns whether any can be picked up.
 */
export function enablePicking(picture, onPick) {
  const waiting = [...picture.querySelectorAll("[data-when-picked]")];
  const targetsOf = (piece) => waiting.filter((node) => node.dataset.whenPicked === piece.dataset.name && node.matches(".playable"));
  const pieces = [...picture.querySelectorAll("[data-name]")];

  function pick(piece) {
    pieces.forEach((other) => other.classList.toggle("picked", other === piece));
    waiting.forEach((node) => node.classList.toggle("revealed", Boolean(piece) && node.dataset.whenPicked === piece.dataset.name));
    onPick(piece ? targetsOf(piece) : null);
  }

  function lift(piece, press) {
    const [carrier, wasPicked] = [carrierOf(piece), piece.matches(".picked")];
    const start = pointIn(carrier.parentNode, press);
    const putBack = () => carrier.removeAttribute("transform");
    pick(piece);
    followDrag(press, {
      onMove(event) {
        const { x, y } = pointIn(carrier.parentNode, event);
        carrier.setAttribute("transform", `translate(${x - start.x} ${y - start.y})`);
      },
      async onRelease(event, hasMoved) {
        if (!hasMoved) return wasPicked && pick(null);
        const under = document.elementsFromPoint(event.clientX, event.clientY);
        await targetsOf(piece).find((target) => under.some((node) => target.contains(node)))?.onclick(event);
        putBack();
      },
      onCancel: putBack,
    });
  }

  for (const piece of pieces) {
    const targets = targetsOf(piece);
    piece.classList.toggle("pickable", targets.length > 0);
    piece.classList.toggle("favoured", targets.some((target) => target.matches(".advised")));
    piece.onpointerdown = targets.length ? (press) => isMainPress(press) && lift(piece, press) : null;
  }
  const hasAny = pieces.some((piece) => piece.matches(".pickable"));
  picture.classList.toggle("picking", hasAny);
  picture.onclick = ({ target }) => target.closest(".pickable, .playable") || pick(null);
  pick(pieces.find((piece) => piece.matches(".picked.pickable")));
  return hasAny;
}
