// A game's `Picture` on a page. Any page may use this, with `picture.css`; `table/position.js` does so for a whole position.

import { el, fill } from "../dom.js";
import { addCarriers, play, remember } from "./motion.js";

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
 *
 * Returns a promise that is kept once the picture is at rest or has been replaced. It is never broken.
 */
export function showPicture(holder, markup, { speed = 1, reword = (text) => text } = {}) {
  const last = shown.get(holder);
  const isOnShow = last?.node.parentNode === holder;
  if (isOnShow && last.markup === markup) return last.rest;
  const before = isOnShow && speed < Infinity && isMotionWanted() && holder.checkVisibility?.() !== false && remember(last.node);
  last?.animations.forEach((animation) => animation.finish());

  const drawing = parsed(markup, reword);
  const [width, height] = ["width", "height"].map((side) => Number(drawing.getAttribute(side)));
  const node = el("div.picture", { "--shape": width / height, "--width": `${width}px` }, drawing);
  fill(holder, node);
  const animations = before ? play(drawing, before, speed) : [];
  shown.set(holder, { markup, node, animations, rest: cameToRest(node, animations) });
  return shown.get(holder).rest;
}

/** Until then, a press on the picture skips to the end, and does not aim. */
async function cameToRest(node, animations) {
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

/** `Picture` has made the markup, and escaped all text in it. The page's policy would stop a script in any case. */
function parsed(markup, reword) {
  const drawing = new DOMParser().parseFromString(markup, "image/svg+xml").documentElement;
  const texts = document.createTreeWalker(drawing, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) texts.currentNode.data = reword(texts.currentNode.data);
  addCarriers(drawing);
  return drawing;
}
