// The page's connection to its simulation. One call is under way at a time, so news comes in order.

import { call } from "../api.js";

const RUNS = "/simulator/runs";
const [BUSY_POLL_MS, IDLE_POLL_MS, RETRY_MS] = [70, 400, 2000];

/** Make a request that is carried out even though the page is going. */
export const sendOnLeaving = (method, path) => fetch(path, { method, keepalive: true, headers: { "X-Playbench-Page": "1" } }).catch(() => {});

/** Return a name for a job or a recording: the local time, and some random letters. */
export function newName() {
  const local = new Date(Date.now() - 60_000 * new Date().getTimezoneOffset()).toISOString();
  return `${local.slice(0, 19).replace(/[-:]/g, "").replace("T", "-")}-${Math.random().toString(36).slice(2, 8)}`;
}

export class Connection {
  id = "";
  #request = null;
  #want = 0;
  #plays = [];
  #isDirty = false;
  #wake = () => {};

  /**
   * `onLost(error)` says that the simulation is gone, and may `begin` another. `onRefusal(error)` says that the request
   * is refused.
   */
  constructor({ onNews, onLost, onRefusal }) {
    Object.assign(this, { onNews, onLost, onRefusal });
    addEventListener("pagehide", () => this.id && sendOnLeaving("DELETE", `${RUNS}/${this.id}`));
    this.#poll();
  }

  begin(request) {
    [this.#request, this.#want, this.#plays] = [request, request.resume, []];
    this.#flush();
  }

  /** Have the game played as far as this move. */
  want(move) {
    if (move !== this.#want) this.#flush();
    this.#want = move;
  }

  play(plays) {
    this.#plays = plays;
    this.#flush();
  }

  #flush() {
    this.#isDirty = true;
    this.#wake();
  }

  /** Wait for `time`, or without it for ever, unless there is something to send. */
  #wait(time) {
    return new Promise((wake) => {
      this.#wake = wake;
      if (this.#isDirty) wake();
      else if (time) setTimeout(wake, time);
    });
  }

  async #poll() {
    for (let isLive = false; ; ) {
      while (!isLive && !this.#request) {
        this.#isDirty = false;
        await this.#wait();
      }
      const [request, plays, began] = [this.#request, this.#plays, performance.now()];
      [this.#request, this.#plays, this.#isDirty] = [null, [], false];
      const asking = request ? call("POST", RUNS, { request, replacing: this.id }) : call("POST", `${RUNS}/${this.id}`, { want: this.#want, plays });
      const news = await asking.catch((error) => ({ error }));
      isLive = !news.error;
      this.id = news.id ?? this.id;
      if (this.#request) continue;
      if (news.error) await this.#recover(news.error);
      else this.onNews(news);
      if (news.is_idle) await this.#wait(IDLE_POLL_MS);
      if (!this.#plays.length && !this.#request) await sleep(began + BUSY_POLL_MS - performance.now());
    }
  }

  async #recover(error) {
    if ([403, 413, 422].includes(error.status)) return this.onRefusal(error);
    if (error.status !== 404) {
      this.onRefusal({ message: error.message, isRetried: true });
      await sleep(RETRY_MS);
    }
    if (!this.#request) this.onLost(error);
  }
}

export const sleep = (time) => new Promise((wake) => setTimeout(wake, time));
