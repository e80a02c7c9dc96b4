// Showing a table's steps one after another, so that a quick move does not cut short the motion of the one before.

import { call } from "../api.js";
import { hasMotion, isMotionWanted } from "../picture/picture.js";

/** Further behind than so many steps, the page jumps to the latest. */
const MAX_BEHIND = 24;
const TOP_SPEED = 3;

/** Steps are `{step, position}`, as the visitor may see them. */
export class Pacer {
  /** The step on the felt. */
  shown = null;
  /** The last whose motion has ended. The scores and the log go no further, or they would give the end away. */
  settled = null;
  /** Call it when the visitor moves: they have seen enough of the step on the felt. */
  stopWaiting = () => {};
  #latest = null;
  #heard = new Map();
  #isPlaying = false;
  #path;
  #draw;

  /** `draw()` draws the page, and returns a promise that is kept when its motion has ended. */
  constructor(path, draw) {
    [this.#path, this.#draw] = [path, draw];
  }

  /** The further behind the page is, the more it hurries. */
  get speed() {
    return Math.min(TOP_SPEED, 1 + Math.max(0, this.#latest.step - this.shown.step - 1) / 4);
  }

  hear({ step, position }) {
    this.#latest = { step, position };
    const moves = [this.shown, this.#latest].some((one) => hasMotion(one?.position?.picture));
    if (this.#isPlaying || (moves && this.shown?.position && step > this.shown.step)) this.#heard.set(step, this.#latest);
    else this.shown = this.settled = this.#latest;
    this.#heard.size && !this.#isPlaying ? this.#play() : this.#draw();
  }

  async #play() {
    this.#isPlaying = true;
    while (this.shown.step < this.#latest.step) {
      const next = this.#next();
      this.shown = next instanceof Promise ? await next : next; // at once if it can be, so that the page is never without its decision
      await Promise.race([this.#draw(), new Promise((resolve) => (this.stopWaiting = resolve))]);
      this.settled = this.shown;
    }
    this.#isPlaying = false;
    this.#heard.clear();
    this.shown = this.settled = this.#latest;
    this.#draw();
  }

  /** News of two quick steps may come as one. Then the server is asked what the visitor saw between them. */
  #next() {
    const step = this.shown.step + 1;
    if (!isMotionWanted() || this.#latest.step - step > MAX_BEHIND) return this.#latest;
    return this.#heard.get(step) ?? call("GET", `${this.#path}/steps/${step}`).catch(() => this.#latest);
  }
}
