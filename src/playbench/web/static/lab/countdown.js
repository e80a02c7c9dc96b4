// Tells the server when the participant is typing, and warns them before anyone's time runs out.

import { byId } from "../dom.js";
import { post } from "./server.js";

const WARNING_SECONDS = 120; // seconds before the end
const [LEFT_ALONE, TIMED_OUT] = [1, 2];

export class Countdown {
  #node = byId("clock");
  #stopping = new AbortController();
  #other;
  #onEnded;
  #state = {};
  #askedAt = -Infinity;
  #endsAt = Infinity;
  #isAsking = false;
  #isStale = false;
  #hasNews = false;
  #isActive = false;

  /** `other` is what the second player is called, if there is one. `onEnded` is called if the game ends early. */
  constructor(other, onEnded) {
    [this.#other, this.#onEnded] = [other, onEnded];
  }

  start(socket) {
    const { signal } = this.#stopping;
    const timer = setInterval(() => this.#tick(), 250);
    signal.onabort = () => clearInterval(timer);
    addEventListener("input", () => (this.#isActive = true), { signal });
    socket.addEventListener("READY", () => (this.#hasNews = true), { signal });
    this.#node.querySelector("button").onclick = () => {
      this.#isActive = true;
      this.refresh();
    };
  }

  stop() {
    this.#stopping.abort();
    this.#node.hidden = true;
    document.body.classList.remove("timed");
  }

  /** Call it when the game has moved on. What was known is not shown until the server has been asked again. */
  refresh() {
    this.#isStale = true;
    this.#endsAt = Infinity;
    this.#draw();
  }

  get #secondsLeft() {
    return (this.#endsAt - performance.now()) / 1000;
  }

  #tick() {
    const isNear = this.#secondsLeft < WARNING_SECONDS;
    const every = isNear || this.#hasNews ? (this.#isActive ? 1 : 2) : this.#isActive ? 5 : this.#other ? 10 : 30;
    const age = (performance.now() - this.#askedAt) / 1000;
    if (!this.#isAsking && age >= (this.#isStale ? 1 : every)) this.#ask();
    this.#draw();
  }

  async #ask() {
    const active = this.#isActive;
    this.#isAsking = true;
    this.#isStale = this.#hasNews = this.#isActive = false;
    this.#state = await post("presence", { active });
    [this.#isAsking, this.#askedAt] = [false, performance.now()];
    if (!this.#isStale) this.#endsAt = this.#askedAt + 1000 * (this.#state.secondsLeft ?? Infinity);
    if (this.#state.completionMode) this.#onEnded();
  }

  #draw() {
    const [heading = "", detail = ""] = this.#stopping.signal.aborted ? [] : this.#message();
    const [title, timer, button] = this.#node.querySelectorAll("strong, span, button");
    if (title.textContent !== heading) title.textContent = heading;
    timer.textContent = detail;
    button.hidden = !this.#state.waitsForYou;
    this.#node.hidden = !heading;
    if (heading) document.body.classList.add("timed"); // its room is kept, so that the board moves down only once
  }

  #message() {
    const { completionMode, waitsForYou } = this.#state;
    const isAtBoard = !byId("game").hidden && byId("after").hidden;
    if (completionMode && isAtBoard) return [];
    if (completionMode === TIMED_OUT) return ["Your time ran out.", "Go on to finish the study."];
    if (completionMode === LEFT_ALONE) return ["The game has ended early.", "Go on to get your completion code."];
    if (this.#secondsLeft > WARNING_SECONDS) return [];
    const seconds = Math.max(0, Math.ceil(this.#secondsLeft));
    const time = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    if (!waitsForYou) return [`Waiting for ${this.#other.toLowerCase()}.`, `If nothing happens in ${time}, the game ends and you get your code.`];
    const heading = !this.#other ? "Are you still there?" : isAtBoard ? "It is your turn." : `${this.#other} is waiting for you.`;
    return [heading, `The game ends in ${time} unless you ${isAtBoard ? "move" : "type or go on"}.`];
  }
}
