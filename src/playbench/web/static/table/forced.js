// Making a move for the player when it is their only one.
//
// The page does this, and not the server, so that to rivals it is a click like any other. The server would move for
// someone who is away, and so tell everyone that they had no choice.

import { takeOnlyOption, withoutRepeats } from "./decision.js";

/** Against bots alone, the time to see what is played. */
const BRIEF_MS = 700;
/** Against people, the wait is from half to twice this, as for a lone pass that the server answers. */
const HUMAN_MS = 2000;
/** Someone who has not touched the page for so long may be away. */
const AWAY_MS = 30_000;

let [timer, awaited, activeAt, onReturn] = [null, null, Date.now(), null];

for (const kind of ["pointerdown", "pointermove", "keydown"]) {
  addEventListener(kind, () => {
    activeAt = Date.now();
    onReturn?.();
  });
}

/** Take the only option of the view's decision after a while, if it has only one. Call this after each drawing. */
export function moveIfForced({ decision, seat, seats, step }) {
  const isForced = Boolean(decision?.options) && withoutRepeats(decision).options.length === 1;
  if (awaited === (awaited = isForced ? step : null)) return;
  clearTimeout(timer);
  onReturn = null;
  if (!isForced) return;
  const isWatched = seats.some((other, at) => at !== seat && !other.is_bot && !other.left);
  function wait() {
    onReturn = null;
    timer = setTimeout(move, isWatched ? HUMAN_MS * 2 ** (2 * Math.random() - 1) : BRIEF_MS);
  }
  function move() {
    if (isWatched && (document.hidden || Date.now() - activeAt > AWAY_MS)) onReturn = wait;
    else takeOnlyOption();
  }
  wait();
}
