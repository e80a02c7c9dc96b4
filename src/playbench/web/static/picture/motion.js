// What moves when one picture follows another: groups with a `motion` that is new, and shapes with a `name` whose place has changed.

import { svg } from "../dom.js";

/** In milliseconds: the least that a glide takes, and how much more for crossing the whole picture. */
const [GLIDE, CROSSING] = [150, 450];

const all = (drawing, selector) => [...drawing.querySelectorAll(selector)];
const identity = (group) => `${group.dataset.name} ${group.dataset.motion}`;
const onScreen = (node) => DOMMatrix.fromMatrix(node.getScreenCTM());

/** The group around a named shape that can be shifted without touching the shape's own transform. */
export const carrierOf = (node) => node.parentNode;

export function addCarriers(drawing) {
  for (const node of all(drawing, "[data-name]")) {
    const carrier = svg("g");
    node.replaceWith(carrier);
    carrier.append(node);
  }
}

/** What `play` needs to know of a picture that is about to be replaced. */
export const remember = (drawing) => ({
  motions: new Set(all(drawing, "[data-motion]").map(identity)),
  places: new Map(all(drawing, "[data-name]").map((node) => [node.dataset.name, placeOf(node)])),
});

/** Start all that is new since the picture `before`, and return the animations. */
export function play(drawing, before, speed) {
  const isNew = (group) => Boolean(group) && (!before.motions.has(identity(group)) || isNew(group.parentNode.closest("[data-motion]")));
  const moving = all(drawing, "[data-motion]").filter(isNew);
  const named = all(drawing, "[data-name]").filter((node) => !moving.includes(node));
  // Outer shapes go first, so that those inside them are measured from where they are carried to.
  const glides = named.map((node) => (before.places.has(node.dataset.name) ? glide(node, before.places.get(node.dataset.name), speed) : appear(node, GLIDE / speed)));
  return [...glides, ...moving.map((group) => follow(group, speed))].filter(Boolean);
}

/** The matrix from a shape's own origin to the picture's. A group's origin is its (x, y), and any other shape's its middle. */
function placeOf(node) {
  const { x, y, width, height } = node.tagName === "g" ? new DOMRect() : node.getBBox();
  return onScreen(node.ownerSVGElement).inverse().multiply(onScreen(node)).translate(x + width / 2, y + height / 2);
}

function glide(node, from, speed) {
  const [carrier, to] = [carrierOf(node), placeOf(node)];
  const [was, is] = [from, to].map((place) => placeOf(carrier).inverse().multiply(place));
  const back = new DOMMatrix().translate(-is.e, -is.f).multiply(was).multiply(is.inverse()).translate(is.e, is.f);
  const numbers = [back.a, back.b, back.c, back.d, back.e, back.f];
  if (!numbers.every(Number.isFinite) || numbers.every((number, at) => Math.abs(number - [1, 0, 0, 1, 0, 0][at]) < 0.01)) return null;
  const duration = (GLIDE + CROSSING * Math.min(1, Math.hypot(to.e - from.e, to.f - from.f) / node.ownerSVGElement.viewBox.baseVal.width)) / speed;
  const origin = `${is.e}px ${is.f}px`;
  return carrier.animate({ transform: [`matrix(${numbers})`, "none"], transformOrigin: [origin, origin] }, { duration, easing: "ease-out" });
}

const appear = (node, duration) => carrierOf(node).animate({ opacity: [0, 1] }, duration);

function follow(group, speed) {
  const moments = group.dataset.motion.split(";").map((moment) => moment.split(" ").map(Number));
  const [seconds] = moments.at(-1);
  const frame = ([time, x, y, scale, turn, opacity]) => ({
    offset: time / seconds,
    transform: `translate(${x}px, ${y}px) scale(${scale}) rotate(${turn}deg)`,
    opacity,
    ...(!group.closest("[data-when-picked]") && { visibility: "visible" }),
  });
  return seconds > 0 && group.animate([moments[0].with(0, 0), ...moments].map(frame), (1000 * seconds) / speed);
}
