// Playing boards until the plan is done. The screen is always drawn from the server's latest display.

import { byId, el, fill } from "../dom.js";
import { Board, preload } from "./board.js";
import { Countdown } from "./countdown.js";
import { confirmDialog, instructions, showPage } from "./pages.js";
import { drawAssistant, drawScore, endingText, isGuessDue, openChat, plural, showBoardEnd } from "./panels.js";
import { PartnerSocket, deleted, get, persisted, post, requireOk } from "./server.js";

const [ACCEPTED, IMMOVABLE] = [0, 7];

export class Game {
  #socket = new PartnerSocket();
  #board = new Board((piece, bucket) => this.#attempt(piece, bucket), (piece, hint) => this.#onSelect(piece, hint));
  #countdown;
  #episode;
  #para;
  #display;
  #readyAt;
  /** Takes the participant's next request: a function that makes it, and gives the new display. */
  #act = () => {};

  constructor(kind, hasChat, isAssisted) {
    this.kind = kind;
    this.other = kind === "adve" ? "Your opponent" : "Your partner";
    this.#countdown = new Countdown(kind !== "solo" && this.other, () => this.#act());
    if (kind !== "solo") this.#socket.open();
    if (hasChat) openChat(this.#socket);
    byId("help").onclick = () => confirmDialog("How to play", instructions(kind, isAssisted), "Back to the game");
  }

  async play() {
    this.#countdown.start(this.#socket);
    deleted.then(() => this.#countdown.stop());
    await this.#playBoards().finally(() => this.#countdown.stop());
  }

  async #playBoards() {
    await this.#resumeGuess();
    for (let dealt; (dealt = await this.#deal()); ) {
      const { episodeId, para, display } = dealt;
      this.#countdown.refresh();
      await preload(display.board.value);
      const rule = persisted("board")?.rule;
      const isNewRule = rule !== undefined && rule !== display.displaySeriesNo;
      if (isNewRule) await announceRule(display);
      persisted("board", { episodeId, para, rule: display.displaySeriesNo });
      // A board of adversaries waits until this page asks for its display.
      const mayHaveChanged = display.awaitsPartner || (isNewRule && this.kind !== "solo");
      await this.#playBoard(episodeId, para, mayHaveChanged ? await fetchDisplay(episodeId) : display);
    }
  }

  /** Ask again for a guess that a reload has interrupted. */
  async #resumeGuess() {
    const last = persisted("board");
    const display = last && (await get("display", { episode: last.episodeId }));
    if (!display?.board || !isGuessDue(display)) return;
    await preload(display.board.value);
    await this.#playBoard(last.episodeId, last.para, display);
  }

  /** Return the next board, waiting for a partner if need be, or null at the end. */
  async #deal() {
    for (let isFirst = true; ; isFirst = false) {
      const news = this.#socket.news(10);
      const dealt = await post("newEpisode", { notReady: true });
      if (dealt.alreadyFinished) return null;
      if (!(await requireOk(dealt)).mustWait) return dealt;
      if (isFirst) showPage(el("h1", "Waiting for a second player"), el("progress"), el("p", "The game begins by itself when someone arrives. Please keep this page open and in view. If nobody comes in half an hour, you get your completion code anyway."));
      await news;
    }
  }

  async #playBoard(episode, para, display) {
    [this.#episode, this.#display] = [episode, null];
    this.#para = { ...para, hidesPartner: this.kind === "adve" && !para.show_partner_actions };
    byId("sheet").hidden = true;
    byId("game").hidden = false;
    scrollTo(0, 0);
    for (this.#show(display); !this.#display.finishCode; this.#show(await this.#next()));
    await showBoardEnd(episode, this.#display, this.kind);
    if (this.#display.canActivateBonus && !this.#display.transitionMap.MAIN) await this.#offerBonus();
  }

  /** Return the display after the participant's next request, or after news of the other player. */
  async #next() {
    const request = await new Promise((resolve) => {
      this.#act = resolve;
      if (this.kind !== "solo") this.#socket.news(3).then(() => this.#act === resolve && this.#poll(resolve));
    });
    const reply = await request?.();
    return reply?.board ? reply : fetchDisplay(this.#episode);
  }

  /**
   * Check for the other player's changes. On the participant's own turn, only a change or the game's end redraws the
   * board.
   */
  async #poll(resolve) {
    if (this.#display.mustWait) return resolve();
    const { finishCode, numMovesMade } = await get("display", { episode: this.#episode });
    if (finishCode || numMovesMade !== this.#display.numMovesMade) return resolve();
    this.#socket.news(10).then(() => this.#act === resolve && this.#poll(resolve));
  }

  #attempt(piece, bid) {
    const reaction = ((performance.now() - this.#readyAt) / 1000).toFixed(3);
    const fields = { episode: this.#episode, cnt: this.#display.numMovesMade, id: piece.id, reaction };
    this.#act(() => (bid === undefined ? post("pick", fields) : post("move", { ...fields, bid })));
  }

  #show(display) {
    const before = this.#display;
    const isNew = display.numMovesMade !== before?.numMovesMade || display.awaitsPartner !== before.awaitsPartner;
    const last = display.transcript.at(-1);
    this.#display = display;
    this.#board.draw(display, this.#para, !display.finishCode && !display.mustWait);
    if (before && isNew && last && !this.#isHidden(last)) this.#board.flash(last);
    if (isNew) this.#readyAt = performance.now();
    if (isNew) this.#countdown.refresh();
    drawScore(display, this.#para, this.kind);
    drawAssistant(this.#episode, display, this.#para);
    this.#onSelect(null);
    document.title = `${this.kind !== "solo" && !display.mustWait && !display.finishCode ? "Your turn · " : ""}The Game of Hidden Rules`;
  }

  #onSelect(piece, hint) {
    const display = this.#display;
    const last = display.transcript.at(-1);
    const turn = this.kind === "solo" ? "" : "Your turn. ";
    const prompt = piece ? `Now choose a bucket for ${piece.label}.` : (hint ?? `${turn}Move a piece into a bucket.`);
    const wait = display.awaitsPartner ? `${this.other} has not come to this board yet. Please wait.` : `It is ${this.other.toLowerCase()}'s turn. Please wait.`;
    const next = display.finishCode ? `${endingText(display, this.kind)}.` : display.mustWait ? wait : prompt;
    const [past, words] = [last && this.#describe(last), byId("status")];
    if (words.textContent !== `${past ?? ""} ${next}`) fill(words, el(`span.${last ? (last.code ? "wrong" : "right") : ""}`, past), " ", el("strong", next));
    words.classList.toggle("mine", this.kind !== "solo" && !display.mustWait && !display.finishCode);
    fill(byId("actions"), !display.finishCode && !display.mustWait && this.#actions(piece));
  }

  #isHidden(attempt) {
    return this.#para.hidesPartner && attempt.mover !== this.#display.mover;
  }

  #describe(attempt) {
    const { pieceId, bucketNo, code, mover } = attempt;
    const { label } = this.#display.board.value.find((piece) => piece.id === pieceId);
    if (this.#isHidden(attempt)) return `${this.other} ${code ? "made a mistake" : "made a right move"}.`;
    const isMine = mover === this.#display.mover;
    if (bucketNo === undefined) return `${isMine ? "" : `${this.other} tried ${label}. `}Piece ${label} ${code === IMMOVABLE ? "cannot move yet" : "can move"}.`;
    const verdict = code === ACCEPTED ? "right" : code === IMMOVABLE ? `wrong, as ${label} cannot move yet` : "wrong";
    return `${code ? "✕" : "✓"} ${isMine ? "You" : this.other} moved ${label} to bucket ${bucketNo}: ${verdict}.`;
  }

  #actions(piece) {
    const [display, para] = [this.#display, this.#para];
    const cost = para.free_wrong_cost ?? 1;
    const test = { disabled: !piece, onclick: () => this.#board.attempt() };
    return [
      para.feedback_switches === "free" && cost < 1 && el("button", test, `Test whether the piece can move (${cost} of a mistake)`),
      display.canActivateBonus && el("button", { onclick: () => this.#offerBonus().then((wasAsked) => wasAsked && this.#act()) }, "Go for the bonus"),
      display.episodeNo >= para.give_up_at && el("button", { onclick: () => this.#giveUp() }, "Give up this rule"),
    ];
  }

  async #offerBonus() {
    const { clear_how_many: boards, bonus_extra_pts: points } = this.#para;
    const explanation = `Clear ${plural(boards, "board")} under this same rule, each within a limit of moves, to earn ${plural(points, "extra point")}. Win or lose, this rule then ends.`;
    return (await confirmDialog("Go for the bonus?", el("p", explanation), "Start the bonus round", "No, thanks")) && post("activateBonus");
  }

  async #giveUp() {
    const explanation = el("p", "You will earn nothing for this board, and cannot come back to this rule.");
    if (await confirmDialog("Give up this rule?", explanation, "Give up", "Keep playing")) this.#act(() => post("giveUp"));
  }
}

async function fetchDisplay(episode) {
  const display = await get("display", { episode });
  if (!display.board) throw new Error(display.errmsg);
  return display;
}

function announceRule(display) {
  return new Promise((onclick) => {
    const words = "The hidden rule has changed. What worked on the last boards may not work now.";
    showPage(el("h1", `Rule ${display.displaySeriesNo + 1}`), el("p", words), el("button.primary", { onclick }, "Start the new rule"));
  });
}
