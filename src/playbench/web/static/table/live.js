// A table's live updates: its WebSocket, and showing the steps that arrive one at a time.

import { call } from "../api.js";
import { hasMotion, isMotionWanted } from "../picture/picture.js";

const [SIGNED_OUT, GONE] = [4401, 4404];

/** Open a table's WebSocket. After a break it says how much it has, so that nothing is missed or repeated. */
export function listen(path, { onNews, onBreak, onGone }) {
  let [socket, step, said, wait, timer] = [null, -1, 0, 250, null];

  function open() {
    clearTimeout(timer);
    if (socket) socket.onclose = socket.onmessage = null;
    socket?.close();
    socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}${path}/live?step=${step}&said=${said}`);
    socket.onmessage = (event) => {
      const news = JSON.parse(event.data);
      step = news.log.at(-1)?.step ?? step;
      said = news.chat.at(-1)?.number ?? said;
      wait = 250;
      onNews(news);
    };
    socket.onclose = ({ code }) => {
      if (code === GONE) return onGone();
      onBreak(code === SIGNED_OUT ? "You have been signed out. Load the page again." : "The connection is lost. Trying again…");
      if (code !== SIGNED_OUT) timer = setTimeout(open, (wait = Math.min(2 * wait, 5000)) * (0.5 + Math.random() / 2));
    };
  }

  // A phone that has slept may hold a socket that is dead and does not know it.
  document.addEventListener("visibilitychange", () => document.hidden || open());
  addEventListener("online", open);
  open();
  return { reopen: open };
}

// Pacing

/** Further behind than so many steps, the page jumps to the latest. */
const MAX_BEHIND = 24;
const MAX_SPEED = 3;

/** Return whether a position may be shown in motion: it has a picture that moves, or is drawn as pieces. */
const canMove = (position) => (position?.picture ? hasMotion(position.picture) : Boolean(position?.players) && isMotionWanted());

/**
 * Shows steps one after another, so that a quick move does not cut short the motion of the one before. A step is
 * `{step, position}`.
 */
export class Pacer {
  /** The step on show. */
  shown = null;
  /** The last step whose motion has ended. The scores and the log go no further, or they would give the end away. */
  settled = null;
  /** Call it when the visitor moves: they have seen enough of the step on show. */
  stopWaiting = () => {};
  #latest = null;
  #received = new Map();
  #isPlaying = false;
  #path;
  #draw;

  /** `draw()` draws the page, and returns a promise that resolves when its motion has ended. */
  constructor(path, draw) {
    [this.#path, this.#draw] = [path, draw];
  }

  /** The speed of motion, which rises the further behind the page is. */
  get speed() {
    return Math.min(MAX_SPEED, 1 + Math.max(0, this.#latest.step - this.shown.step - 1) / 4);
  }

  receive({ step, position }) {
    this.#latest = { step, position };
    const moves = [this.shown, this.#latest].some((entry) => canMove(entry?.position));
    if (this.#isPlaying || (moves && this.shown?.position && step > this.shown.step)) this.#received.set(step, this.#latest);
    else this.shown = this.settled = this.#latest;
    this.#received.size && !this.#isPlaying ? this.#play() : this.#draw();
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
    this.#received.clear();
    this.shown = this.settled = this.#latest;
    this.#draw();
  }

  /**
   * Return the next step to show. News of two quick steps may come as one, and then the server is asked for the first.
   */
  #next() {
    const step = this.shown.step + 1;
    if (!isMotionWanted() || this.#latest.step - step > MAX_BEHIND) return this.#latest;
    return this.#received.get(step) ?? call("GET", `${this.#path}/steps/${step}`).catch(() => this.#latest);
  }
}
