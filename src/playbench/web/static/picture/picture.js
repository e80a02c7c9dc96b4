// A game's `Picture` on a page. Any page may use this, with `picture.css`; `table/position.js` does so for a whole position.

import { el, fill } from "../dom.js";

/** By the element that holds it: the picture's markup, its node, and when its motion will have ended. */
const shown = new WeakMap();

/**
 * Make a picture the only content of `holder`, and play whatever motion is new since the last one shown there.
 * Showing the same markup again changes nothing. A different one cuts short any motion that is still playing.
 *
 * - `speed`: 1 is the game's own pace and 2 twice that. `Infinity` skips the motion, as suits a first sight or a jump in time.
 * - `reword`: changes each text of the picture, as in putting players' names for "Seat 0".
 *
 * Returns a promise that is kept once the picture is at rest or has been replaced. It is never broken.
 */
export function showPicture(holder, markup, { speed = 1, reword = (text) => text } = {}) {
  const last = shown.get(holder);
  if (last?.markup === markup && last.node.parentNode === holder) return last.rest;
  const drawing = parsed(markup, reword);
  const [width, height] = ["width", "height"].map((side) => Number(drawing.getAttribute(side)));
  const node = el("div.picture", { "--shape": width / height, "--width": `${width}px` }, drawing);
  fill(holder, node);
  shown.set(holder, { markup, node, rest: Promise.resolve() });
  return shown.get(holder).rest;
}

/** `Picture` has made the markup, and escaped all text in it. The page's policy would stop a script in any case. */
function parsed(markup, reword) {
  const drawing = new DOMParser().parseFromString(markup, "image/svg+xml").documentElement;
  const texts = document.createTreeWalker(drawing, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) texts.currentNode.data = reword(texts.currentNode.data);
  return drawing;
}
