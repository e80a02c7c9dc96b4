// Answering a decision with ranges by a drag about the point that `Picture.aim` marks.

import { fill, svg } from "../dom.js";
import { followDrag, isMainPress, pointIn } from "./pointer.js";

/** On the screen, in pixels: the ring about the point. To let go inside it is to think again. */
const RING = 13;
/** A finger that starts further from the point than this only aims, as it may have meant to scroll. */
const FINGER = 60;

/**
 * Let a picture aim, if it has a point for these `ranges`; with null, stop it.
 *
 * - `onAim(values)`: called as the aim changes, with a number for each of the ranges that it sets.
 * - `onRelease()`: called when a drag ends in a shot. A mere click only aims.
 * - `advice`: values to show as a second arrow.
 *
 * Returns a function that turns the arrow to given values, or null if the picture has no such point.
 */
export function offerAim(picture, ranges, { onAim, onRelease, advice } = {}) {
  const points = [...picture.querySelectorAll("[data-aim]")];
  const fits = ({ angle, power }) => ranges && (Object.hasOwn(ranges, angle) || Object.hasOwn(ranges, power));
  const point = points.find((one) => fits(JSON.parse(one.dataset.aim)));
  points.forEach((one) => one === point || fill(one));
  picture.classList.toggle("aiming", Boolean(point));
  picture.onpointerdown = null;
  if (!point) return null;

  const aim = JSON.parse(point.dataset.aim);
  const pixel = () => 1 / (Math.hypot(point.getScreenCTM().a, point.getScreenCTM().b) || 1);
  if (!point.firstChild) fill(point, svg("circle.reach", { r: aim.reach }), svg("circle.ring", { r: RING * pixel() }), svg("path.hint"), svg("path.arrow"));
  const draw = (selector, values) => point.querySelector(selector).setAttribute("d", values ? arrow(aim, ranges, values, pixel()) : "");
  draw(".hint", advice);

  /** False if the pointer is inside the ring. */
  function follow(event) {
    const { x, y } = pointIn(point, event);
    const values = Math.hypot(x, y) > RING * pixel() ? valuesAt(aim, ranges, x, y) : null;
    draw(".arrow", values);
    if (values) onAim(values);
    return Boolean(values);
  }

  function letGo(event, isShot) {
    picture.classList.remove("dragging");
    if (!event || !point.firstChild || !picture.isConnected) return point.firstChild && draw(".arrow", null);
    if (follow(event) && isShot) onRelease();
  }

  picture.onpointerdown = (press) => {
    if (!isMainPress(press)) return;
    const { x, y } = pointIn(point, press);
    const mayShoot = press.pointerType !== "touch" || Math.hypot(x, y) < FINGER * pixel();
    picture.classList.add("dragging");
    follow(press);
    followDrag(press, {
      onMove: (event) => point.firstChild && picture.isConnected && follow(event),
      onRelease: (event, hasMoved) => letGo(event, hasMoved && mayShoot),
      onCancel: letGo,
    });
  };
  return (values) => draw(".arrow", values);
}

function valuesAt({ angle, power, reach, full_turn }, ranges, x, y) {
  const values = [];
  if (Object.hasOwn(ranges, angle)) {
    // Of the numbers that mean this direction, the one nearest to the range.
    const [low, high] = ranges[angle];
    const turned = (Math.atan2(-y, x) / (2 * Math.PI)) * full_turn;
    values.push([angle, turned + full_turn * Math.round(((low + high) / 2 - turned) / full_turn)]);
  }
  if (Object.hasOwn(ranges, power)) {
    const [low, high] = ranges[power];
    values.push([power, low + ((high - low) * Math.hypot(x, y)) / reach]);
  }
  return Object.fromEntries(values.map(([name, value]) => [name, tidied(value, ranges[name])]));
}

/** Within the range, and with no more digits than a hand can mean. */
function tidied(value, [low, high]) {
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
