// Playback: the frames of the game so far, and the place in them. Frame n has the position after n moves.

import { Connection, sleep } from "./connection.js";

const PAUSE_MS = 800;

export class Playback {
  frames = [];
  at = 0;
  isPlaying = false;
  /** Whether the last frame is the last that there will be. */
  isOver = false;
  failure = null;
  /** What the server is doing, if anything. */
  activity = "";
  speed = 1;
  /** What has been said of the game, in the order of the moves. It is replaced, never changed. */
  messages = [];
  /** All of a person's plays, also those after the move on show, and any that edited rules do not allow. */
  #plays = [];
  /** Whether some of those plays are still to be made again. */
  #isCatchingUp = false;
  /** Until a game that is played again has come back to it, the move to show. */
  #sought = null;
  /** The same, kept when edited rules did not get that far. */
  #unreached = null;
  #goal = 0;
  #isHeld = false;
  #showing = 0;
  #answered = null;

  /** `draw(speed)` shows the frame `at`, and returns a promise that resolves at rest. `update()` shows all else. */
  constructor({ request, maxMoves, draw, update, onGame, onRecording, onRefusal }) {
    Object.assign(this, { request, maxMoves, draw, update, onGame, onRecording, onRefusal });
    this.connection = new Connection({
      onNews: (news) => this.#receive(news),
      onLost: () => this.replay(),
      onRefusal: ({ message, isRetried }) => this.#receive({ failure: { message, isRetried }, is_over: true }),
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

  /** Whether the game is waiting for the person. */
  get isYours() {
    return this.at === this.last && this.frame?.decisions.length > 0 && !this.isOver;
  }

  get isWaiting() {
    return Boolean(this.#sought) || (this.at === this.last && !this.isOver && !this.isYours && (this.isPlaying || this.#goal > this.at));
  }

  /** What `begin` needs to come back here. */
  get place() {
    return { at: (this.#sought ?? this.#unreached ?? this).at, plays: this.#plays };
  }

  /** The last move whose messages are due. While the next is awaited, that is the next. */
  get messagesUpTo() {
    return this.#sought || this.isAtEnd ? Infinity : this.at + this.isWaiting;
  }

  /**
   * Begin the game that `request()` now returns, and go to a place in it. A `note` is added to that move's messages.
   */
  begin({ at = 0, plays = [], isStep = false, note = "" } = {}) {
    this.#answer();
    [this.frames, this.messages, this.isOver, this.activity] = [[], [], false, ""];
    [this.#sought, this.#unreached, this.#plays, this.#isCatchingUp] = [{ at, isStep, note }, null, plays, plays.length > 0];
    this.connection.begin({ ...this.request(), resume: at, plays });
    this.update();
  }

  /** The same game, to the same place. */
  replay(note = this.#sought?.note) {
    this.begin({ ...this.place, note });
  }

  setPlaying(isPlaying) {
    [this.isPlaying, this.#goal, this.#isHeld] = [isPlaying, this.at, false];
    if (isPlaying && this.isAtEnd && this.last > 0) this.#show(0);
    else this.#advance();
  }

  /** Pause, and go to a move, which is planned first if it has not been made yet. */
  seek(move) {
    if (!this.frame) return;
    [this.isPlaying, this.#goal, this.#unreached] = [false, Math.max(0, Math.min(move, this.maxMoves + 1)), null];
    if (this.#goal < this.at) this.#show(this.#goal);
    else this.#advance();
  }

  /** Send a person's answer to each open decision. At an earlier move, it replaces all that followed. */
  play(plays) {
    [this.isPlaying, this.#unreached] = [true, null];
    const all = [...this.#playsUpTo(this.at), ...plays];
    if (!this.isYours || this.#isCatchingUp) return this.begin({ at: this.at + 1, plays: all, isStep: true });
    this.#plays = all;
    this.connection.play(plays);
    this.#isHeld = false;
    this.#showing += 1;
    return new Promise((done) => (this.#answered = done));
  }

  #playsUpTo(move) {
    return this.frames.slice(0, move + 1).flatMap(({ thoughts }) => thoughts.flatMap(({ play }) => play ?? []));
  }

  #answer() {
    this.#answered?.();
    this.#answered = null;
  }

  #receive({ saved, game, frames = [], messages = [], failure, refusal, is_recorded, recording_problem, activity, is_over, is_idle }) {
    if (saved) return this.replay(`Saved: ${saved.join(", ")}. This is the same game, played again.`);
    if (game) this.onGame(game);
    if (is_recorded) this.onRecording(recording_problem);
    this.frames.push(...frames);
    this.#addMessages(messages);
    this.activity = activity ?? "";
    this.isOver ||= Boolean(is_over);
    if (failure || frames.length) this.failure = failure ?? null;
    if (frames.length || refusal || is_over) this.#syncPlays(refusal);
    const sought = this.#sought;
    if (!sought || !(this.last >= sought.at || this.isOver || is_idle)) return this.#advance();
    [this.#sought, this.#unreached] = [null, this.last < sought.at ? sought : null];
    this.#goal = Math.max(0, Math.min(sought.at, this.last));
    if (sought.note) this.#addMessages([{ level: "INFO", text: sought.note, frame: this.#goal }]);
    this.#show(this.#goal, sought.isStep);
  }

  #addMessages(messages) {
    const placed = messages.map((message) => ({ frame: this.last + 1, ...message }));
    if (placed.length) this.messages = [...this.messages, ...placed].sort((a, b) => a.frame - b.frame);
  }

  /** Replace the page's plays by the server's, which are worded so that they outlast an edit of the rules. */
  #syncPlays(refusal) {
    const made = this.#playsUpTo(this.last);
    const isSetAside = refusal && this.#isCatchingUp && !this.#sought?.isStep;
    if (made.length >= this.#plays.length || (refusal && !isSetAside)) this.#plays = made;
    if (refusal || this.#plays === made) this.#isCatchingUp = false;
    if (refusal) this.onRefusal(isSetAside ? `${refusal} Your moves after move ${this.last} come back if you undo the edit before you play on.` : refusal);
    this.#answer();
  }

  #advance() {
    if (this.frame) {
      if (this.#goal > this.at && this.at < this.last) return this.#show(Math.min(this.#goal, this.last), this.#goal === this.at + 1);
      if (this.isPlaying && !this.#isHeld && this.at < this.last) return this.#show(this.at + 1, true);
      if (this.isAtEnd || this.isYours) this.#goal = this.at;
      if (this.isAtEnd && !this.failure) this.isPlaying = false;
      this.connection.want(Math.min(this.maxMoves + 1, Math.max(this.#goal, this.at + (this.isPlaying ? Math.ceil(this.speed) : 0))));
    }
    this.update();
  }

  async #show(at, isStep = false) {
    const showing = ++this.#showing;
    [this.at, this.#isHeld] = [at, true];
    if (this.isPlaying) this.#goal = at;
    const rest = this.draw(isStep ? this.speed : Infinity);
    this.#advance();
    await Promise.all([sleep(PAUSE_MS / this.speed), Promise.resolve(rest).then(() => sleep(PAUSE_MS / this.speed / 3))]);
    if (showing !== this.#showing) return;
    this.#isHeld = false;
    this.#advance();
  }
}
