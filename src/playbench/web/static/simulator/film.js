// The frames of the game so far, and the place in them. Frame n has the position after n moves.

import { Feed, sleep } from "./feed.js";

const PAUSE = 800;

export class Film {
  frames = [];
  at = 0;
  isPlaying = false;
  /** Whether the last frame is the last that there will be. */
  isOver = false;
  failure = null;
  /** What the server is at, if anything. */
  activity = "";
  speed = 1;
  /** Until a game that is played again has come back to it, the place: a move, and a person's plays on the way. */
  #sought = null;
  /** The same, kept when broken rules did not get that far. */
  #unreached = null;
  #goal = 0;
  #isHeld = false;
  #showing = 0;
  #unread = [];
  #answered = null;

  /** `draw(motion)` shows the frame `at`, and gives a promise of its coming to rest. `update()` shows all else. */
  constructor({ order, mostMoves, draw, update, onGame, onMessage, onRefusal }) {
    Object.assign(this, { order, mostMoves, draw, update, onGame, onMessage, onRefusal });
    this.feed = new Feed({
      onNews: (news) => this.#receive(news),
      onLost: () => this.replay(),
      onRefusal: ({ message }) => this.#receive({ failure: { message }, is_over: true }),
    });
  }

  get frame() {
    return this.#sought ? null : this.frames[this.at];
  }

  get last() {
    return this.frames.length - 1;
  }

  get isAtEnd() {
    return this.isOver && this.at >= this.last;
  }

  /** Whether it is a person who holds the game up. */
  get isYours() {
    return this.at === this.last && this.frame?.decisions.length > 0 && !this.isOver;
  }

  get isWaiting() {
    return Boolean(this.#sought) || (this.at === this.last && !this.isOver && !this.isYours && (this.isPlaying || this.#goal > this.at));
  }

  /** Begin the game that `order()` now gives, and go to a place in it. */
  begin(at = 0, plays = [], { isStep = false } = {}) {
    this.#answer();
    [this.frames, this.#unread, this.isOver, this.activity] = [[], [], false, ""];
    [this.#sought, this.#unreached] = [{ at, plays, isStep }, null];
    this.feed.begin({ ...this.order(), resume: at, plays });
    this.update();
  }

  /** The same game, to the same place. */
  replay() {
    const { at, plays } = this.#sought ?? this.#unreached ?? { at: this.at, plays: this.#plays() };
    this.begin(at, plays);
  }

  setPlaying(isPlaying) {
    [this.isPlaying, this.#goal, this.#isHeld] = [isPlaying, this.at, false];
    if (isPlaying && this.isAtEnd && this.last > 0) this.#show(0);
    else this.#goOn();
  }

  /** Pause, and go to a move. One that has not been made yet is planned first. */
  seek(move) {
    if (!this.frame) return;
    [this.isPlaying, this.#goal, this.#unreached] = [false, Math.max(0, Math.min(move, this.mostMoves + 1)), null];
    if (this.#goal < this.at) this.#show(this.#goal);
    else this.#goOn();
  }

  /** A person's answer to each open decision. At an earlier move, it takes the place of all that followed. */
  play(plays) {
    [this.isPlaying, this.#unreached] = [true, null];
    if (!this.isYours) return this.begin(this.at + 1, [...this.#plays(), ...plays], { isStep: true });
    this.feed.play(plays);
    this.#isHeld = false;
    this.#showing += 1;
    return new Promise((done) => (this.#answered = done));
  }

  #plays() {
    return this.frames.slice(0, this.at + 1).flatMap(({ thoughts }) => thoughts.flatMap(({ play }) => play ?? []));
  }

  #answer() {
    this.#answered?.();
    this.#answered = null;
  }

  #receive({ saved, game, frames = [], messages = [], failure, refusal, activity, is_over, is_resting }) {
    if (saved) {
      this.onMessage({ level: "INFO", text: `Saved: ${saved.join(", ")}. Playing the same game again.` });
      return this.replay();
    }
    if (game) this.onGame(game);
    if (refusal) this.onRefusal(refusal);
    this.frames.push(...frames);
    this.#unread = [...this.#unread, ...messages].sort((one, other) => (one.frame ?? 0) - (other.frame ?? 0));
    this.activity = activity ?? "";
    this.isOver ||= Boolean(is_over);
    if (failure || frames.length) this.failure = failure ?? null;
    if (frames.length || refusal || is_over) this.#answer();
    const sought = this.#sought;
    if (!sought || !(this.last >= sought.at || this.isOver || is_resting)) return this.#goOn();
    [this.#sought, this.#unreached] = [null, this.failure && this.last < sought.at ? sought : null];
    this.#goal = Math.max(0, Math.min(sought.at, this.last));
    this.#show(this.#goal, sought.isStep);
  }

  #goOn() {
    if (this.frame) {
      if (this.#goal > this.at && this.at < this.last) return this.#show(Math.min(this.#goal, this.last), this.#goal === this.at + 1);
      if (this.isPlaying && !this.#isHeld && this.at < this.last) return this.#show(this.at + 1, true);
      if (this.isAtEnd || this.isYours) this.#goal = this.at;
      if (this.isAtEnd && !this.failure) this.isPlaying = false;
      this.feed.want(Math.min(this.mostMoves + 1, Math.max(this.#goal, this.at + (this.isPlaying ? Math.ceil(this.speed) : 0))));
    }
    const read = this.isAtEnd ? Infinity : this.#sought ? this.last + 1 : this.at + this.isWaiting;
    while (this.#unread.length && (this.#unread[0].frame ?? 0) <= read) this.onMessage(this.#unread.shift());
    this.update();
  }

  async #show(at, isStep = false) {
    const showing = ++this.#showing;
    [this.at, this.#isHeld] = [at, true];
    if (this.isPlaying) this.#goal = at;
    const rest = this.draw(isStep ? this.speed : Infinity);
    this.#goOn();
    await Promise.all([sleep(PAUSE / this.speed), Promise.resolve(rest).then(() => sleep(PAUSE / this.speed / 3))]);
    if (showing !== this.#showing) return;
    this.#isHeld = false;
    this.#goOn();
  }
}
