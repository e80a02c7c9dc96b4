// A game's `Picture` on a page. Any page may use this, with `picture.css`; `table/position.js` does so for a whole position.

import { el, fill, svg } from "../dom.js";

/** By the element that holds it: the picture's markup, its node, its animations, and when they will have ended. */
const shown = new WeakMap();

export const hasMotion = (markup) => Boolean(markup?.includes(' data-motion="'));

export const isMotionWanted = () => !document.hidden && !matchMedia("(prefers-reduced-motion: reduce)").matches;

/**
 * Make a picture the only content of `holder`, and play whatever motion is new since the last one shown there.
 * Showing the same markup again changes nothing. A different one cuts short any motion that is still playing, as does a click.
 *
 * - `speed`: 1 is the game's own pace and 2 twice that. `Infinity` skips the motion, as suits a jump in time.
 * - `reword`: changes each text of the picture, as in putting players' names for "Seat 0".
 * - `isLegible`: whether to `keepLegible` its texts.
 *
 * Returns a promise that resolves once the picture is at rest or has been replaced. It never rejects.
 */
export function showPicture(holder, markup, { speed = 1, reword = (text) => text, isLegible = false } = {}) {
  const last = shown.get(holder);
  const isOnShow = last?.node.parentNode === holder;
  if (isOnShow && last.markup === markup) return last.rest;
  const before = isOnShow && speed < Infinity && isMotionWanted() && holder.checkVisibility?.() !== false && recordState(last.node);
  last?.animations.forEach((animation) => animation.finish());

  const drawing = parsePicture(markup, reword);
  const [width, height] = ["width", "height"].map((side) => Number(drawing.getAttribute(side)));
  const node = el("div.picture", { "--shape": width / height, "--width": `${width}px`, "--least": isLegible && `${leastWidth(markup)}px` }, drawing);
  fill(holder, node);
  if (isLegible) keepLegible(node);
  const animations = before ? animateChanges(drawing, before, speed) : [];
  shown.set(holder, { markup, node, animations, rest: whenAtRest(node, animations) });
  return shown.get(holder).rest;
}

/** Resolve when the animations end. Until then, a press on the picture skips to the end, and does not aim. */
async function whenAtRest(node, animations) {
  if (!animations.length) return;
  function skip(event) {
    if (event.target.closest(".pickable, .playable")) return;
    animations.forEach((animation) => animation.finish());
    event.stopImmediatePropagation();
  }
  node.classList.add("moving");
  node.addEventListener("pointerdown", skip, { capture: true });
  await Promise.allSettled(animations.map((animation) => animation.finished));
  node.removeEventListener("pointerdown", skip, { capture: true });
  node.classList.remove("moving");
}

/** Parse markup that `Picture` has made, with all text escaped. The page's policy would stop a script in any case. */
function parsePicture(markup, reword) {
  const drawing = new DOMParser().parseFromString(markup, "image/svg+xml").documentElement;
  const texts = document.createTreeWalker(drawing, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) texts.currentNode.data = reword(texts.currentNode.data);
  addCarriers(drawing);
  return drawing;
}

// Legibility

/** In pixels: the least size of any text, and the size below which most of a picture's text is too crowded to enlarge. */
const [LEAST_TEXT, CROWDED_TEXT] = [11.05, 7.5];

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** Return the least width in pixels at which a picture's text has room to be enlarged. */
function leastWidth(markup) {
  const sizes = [...markup.matchAll(/ font-size="([\d.]+)"/g)].map(([, size]) => Number(size));
  return (CROWDED_TEXT * Number(/ width="([\d.]+)"/.exec(markup)[1])) / (median(sizes) || Infinity);
}

export const isTooFine = (markup, width) => width < leastWidth(markup);

const resizing = new ResizeObserver((entries) => entries.forEach(({ target }) => (target.isConnected ? notePixel(target) : resizing.unobserve(target))));

/** Tell a drawing's texts how many of its units a pixel is. */
const notePixel = (node) => node.offsetWidth && node.style.setProperty("--pixel", node.firstChild.viewBox.baseVal.width / node.firstChild.getBoundingClientRect().width);

/** Enlarge any text of the drawing in `node` that would be too small to read, at whatever size that is shown. */
export function keepLegible(node) {
  const scaleOf = (shape) => Math.hypot(shape.getScreenCTM()?.a, shape.getScreenCTM()?.b);
  const whole = scaleOf(node.firstChild);
  const texts = all(node, "text").map((text) => ({ text, size: parseFloat(getComputedStyle(text).fontSize), scale: scaleOf(text) / whole || 1 }));
  for (const { text, size, scale } of texts) text.style.fontSize = `max(${size}px, ${LEAST_TEXT / scale}px * var(--pixel, 0))`;
  notePixel(node);
  resizing.observe(node);
}

// Animation: groups with a `motion` that is new, and shapes with a `name` whose place has changed.

/** In milliseconds: the least that a glide takes, and how much more for crossing the whole picture. */
const [MIN_GLIDE_MS, CROSSING_MS] = [150, 450];

const all = (drawing, selector) => [...drawing.querySelectorAll(selector)];
const identity = (group) => `${group.dataset.name} ${group.dataset.motion}`;
const onScreen = (node) => DOMMatrix.fromMatrix(node.getScreenCTM());

/** The group around a named shape that can be shifted without touching the shape's own transform. */
export const carrierOf = (node) => node.parentNode;

function addCarriers(drawing) {
  for (const node of all(drawing, "[data-name]")) {
    const carrier = svg("g");
    node.replaceWith(carrier);
    carrier.append(node);
  }
}

/** Return what `animateChanges` needs to know of a picture that is about to be replaced. */
const recordState = (drawing) => ({
  motions: new Set(all(drawing, "[data-motion]").map(identity)),
  places: new Map(all(drawing, "[data-name]").map((node) => [node.dataset.name, placeOf(node)])),
});

/** Start all that is new since the picture `before`, and return the animations. */
function animateChanges(drawing, before, speed) {
  const isNew = (group) => Boolean(group) && (!before.motions.has(identity(group)) || isNew(group.parentNode.closest("[data-motion]")));
  const moving = all(drawing, "[data-motion]").filter(isNew);
  const named = all(drawing, "[data-name]").filter((node) => !moving.includes(node));
  // Outer shapes go first, so that those inside them are measured from where they are carried to.
  const glides = named.map((node) => (before.places.has(node.dataset.name) ? glide(node, before.places.get(node.dataset.name), speed) : appear(node, MIN_GLIDE_MS / speed)));
  return [...glides, ...moving.map((group) => animateMotion(group, speed))].filter(Boolean);
}

/**
 * Return the matrix from a shape's origin to the picture's. A group's origin is its (x, y), and any other shape's its
 * middle.
 */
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
  const duration = (MIN_GLIDE_MS + CROSSING_MS * Math.min(1, Math.hypot(to.e - from.e, to.f - from.f) / node.ownerSVGElement.viewBox.baseVal.width)) / speed;
  const origin = `${is.e}px ${is.f}px`;
  return carrier.animate({ transform: [`matrix(${numbers})`, "none"], transformOrigin: [origin, origin] }, { duration, easing: "ease-out" });
}

const appear = (node, duration) => carrierOf(node).animate({ opacity: [0, 1] }, duration);

function animateMotion(group, speed) {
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
