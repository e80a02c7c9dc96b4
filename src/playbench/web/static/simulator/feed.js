// The page's line to its simulation. One request is under way at a time, so news comes in order.

import { call } from "../api.js";

const RUNS = "/simulator/runs";
const [BUSY, RESTING, RETRY] = [70, 400, 2000];

/** Make a request that is carried out even though the page is going. */
export const sendOnLeaving = (method, path) => fetch(path, { method, keepalive: true, headers: { "X-Playbench-Page": "1" } }).catch(() => {});

/** A name for a job or a recording: the local time, and some letters by chance. */
export function freshName() {
  const local = new Date(Date.now() - 60_000 * new Date().getTimezoneOffset()).toISOString();
  return `${local.slice(0, 19).replace(/[-:]/g, "").replace("T", "-")}-${Math.random().toString(36).slice(2, 8)}`;
}

export class Feed {
  id = "";
  #order = null;
  #want = 0;
  #plays = [];
  #isDirty = false;
  #wake = () => {};

  /** `onLost(error)` says that the simulation is gone, and may `begin` another. `onRefusal(error)`, that the order will not do. */
  constructor({ onNews, onLost, onRefusal }) {
    Object.assign(this, { onNews, onLost, onRefusal });
    addEventListener("pagehide", () => this.id && sendOnLeaving("DELETE", `${RUNS}/${this.id}`));
    this.#pump();
  }

  begin(order) {
    [this.#order, this.#want, this.#plays] = [order, order.resume, []];
    this.#hurry();
  }

  /** Have the game played as far as this move. */
  want(move) {
    if (move !== this.#want) this.#hurry();
    this.#want = move;
  }

  play(plays) {
    this.#plays = plays;
    this.#hurry();
  }

  #hurry() {
    this.#isDirty = true;
    this.#wake();
  }

  /** Wait so long, or with no time given for ever, unless there is something to send. */
  #nap(time) {
    return new Promise((wake) => {
      this.#wake = wake;
      if (this.#isDirty) wake();
      else if (time) setTimeout(wake, time);
    });
  }

  async #pump() {
    for (let isLive = false; ; ) {
      while (!isLive && !this.#order) {
        this.#isDirty = false;
        await this.#nap();
      }
      const [order, plays, began] = [this.#order, this.#plays, performance.now()];
      [this.#order, this.#plays, this.#isDirty] = [null, [], false];
      const asking = order ? call("POST", RUNS, { order, replacing: this.id }) : call("POST", `${RUNS}/${this.id}`, { want: this.#want, plays });
      const news = await asking.catch((error) => ({ error }));
      isLive = !news.error;
      this.id = news.id ?? this.id;
      if (this.#order) continue;
      if (news.error) await this.#recover(news.error);
      else this.onNews(news);
      if (news.is_resting) await this.#nap(RESTING);
      if (!this.#plays.length && !this.#order) await sleep(began + BUSY - performance.now());
    }
  }

  async #recover(error) {
    if ([403, 413, 422].includes(error.status)) return this.onRefusal(error);
    if (error.status !== 404) {
      this.onRefusal({ message: error.message, isRetried: true });
      await sleep(RETRY);
    }
    if (!this.#order) this.onLost(error);
  }
}

export const sleep = (time) => new Promise((wake) => setTimeout(wake, time));
