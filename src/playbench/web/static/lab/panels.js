// The panels beside the board: the score, the assistant, the guess between two boards, and chat.

import { onSubmit } from "../api.js";
import { byId, el, fill, toast } from "../dom.js";
import { makeForm } from "./pages.js";
import { get, keepDraft, post, requireOk } from "./server.js";
import { radioGroup } from "./survey.js";

const MAX_FACES = 40;

export const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const hasStreaks = (display) => ["DOUBLING", "LIKELIHOOD"].includes(display.incentive);

export function drawScore(display, para, kind) {
  const points = display.rewardsAndFactorsPerSeries.reduce((sum, [reward, factor]) => sum + reward * factor, 0);
  fill(byId("where"), `Rule ${display.displaySeriesNo + 1}`, el("small", boardLabel(display, para)));
  fill(byId("points"), el("strong", points), points === 1 ? " point" : " points");
  const factor = Math.max(display.factorAchieved, display.factorPromised);
  fill(
    byId("score"),
    el("h2", "Scoring", factor > 1 && el("span.tag.urgent", `×${factor} for this rule`)),
    hasStreaks(display) && drawStreak(display, para),
    display.bonus && !display.finishCode && el("p", el("strong", plural(Math.max(0, display.movesLeftToStayInBonus), "move")), " left to clear this bonus board."),
    !display.finishCode && el("p.hint", `This board can still earn up to ${plural(display.rewardRange[1], "point")}.`),
    kind === "adve" && el("p.hint", `Your opponent has ${plural(display.totalRewardEarnedPartner, "point")}, before any doubling.`),
    drawFaces(display, para),
  );
}

function boardLabel(display, para) {
  if (display.bonus) return `Bonus board ${display.bonusEpisodeNo + 1} of ${para.clear_how_many}`;
  const [board, boards] = [display.displayEpisodeNo + 1, display.totalBoardsPredicted];
  return `Board ${board}${boards >= board ? ` of ${boards}` : ""}`; // there is no prediction once the plan is over
}

function drawStreak(display, para) {
  const isDoubling = display.incentive === "DOUBLING";
  const [reached, double, quadruple] = isDoubling ? [display.lastStretch, para.x2_after, para.x4_after] : [display.lastR, para.x2_likelihood, para.x4_likelihood];
  const scale = isDoubling ? (number) => number : (number) => Math.log(Math.max(number, 1));
  const formatScore = (number) => Math.floor(number).toLocaleString("en");
  const growth = isDoubling ? "" : "It grows with each right move in a row, the more so the harder that move was to guess. ";
  return [
    el("p", isDoubling ? "Right moves in a row: " : "Your streak score: ", el("strong", formatScore(reached))),
    el("progress", { value: scale(reached), max: scale(quadruple), "aria-hidden": "true" }),
    el("p.hint", `${growth}Reach ${formatScore(double)} to double your points for this rule. Reach ${formatScore(quadruple)} to get four times the points and finish the rule at once.`),
  ];
}

function drawFaces(display, para) {
  const all = display.faces.map((isRight, at) => ({ isRight, isMine: display.facesMine[at] }));
  const shown = all.filter(({ isMine }) => isMine || !para.hidesPartner).slice(-MAX_FACES);
  const label = `Of the last ${plural(shown.length, "move")}, ${shown.filter((move) => move.isRight).length} were right`;
  const marks = shown.map(({ isRight, isMine }) => el(`i.${isRight ? "right" : "wrong"}.${isMine ? "" : "theirs"}`, isRight ? "✓" : "✕"));
  return shown.length > 0 && el("div.faces", { role: "img", "aria-label": label }, marks);
}

// The assistant

let reportedAdvice = "";

/** Draw the assistant's panel, and tell the server when each suggestion came on the screen. */
export function drawAssistant(episode, display, para) {
  const { advice } = display;
  const hasBegun = display.transcript.some((attempt) => attempt.mover === display.mover);
  const idle = display.finishCode ? "This board is over." : display.mustWait ? "I will wait for your turn." : hasBegun ? "I have no suggestion just now." : "Please make your first move!";
  byId("assistant").hidden = !para.bot_assist;
  byId("advice").textContent = advice?.text ?? idle;
  byId("advice").classList.toggle("hint", !advice);
  if (!advice || reportedAdvice === `${episode} ${advice.number}`) return;
  reportedAdvice = `${episode} ${advice.number}`;
  fill(byId("advice"), el("span.fresh", advice.text)); // the words may be the same as before
  // A hidden tab gets no frame until it is looked at.
  requestAnimationFrame((shownAt) => post("adviceShown", { episode, number: advice.number, get ago() { return (performance.now() - shownAt) / 1000; } }));
}

// Between two boards

const [CLEARED, STALEMATE, GIVEN_UP, LOST, EARLY_WIN] = [1, 2, 3, 4, 5];
const ENDINGS = {
  [CLEARED]: "The board is cleared",
  [STALEMATE]: "No piece can move, so this board is done",
  [GIVEN_UP]: "This rule was given up",
  [LOST]: "The bonus round is over: you ran out of moves",
  [EARLY_WIN]: "You have mastered this rule",
};

export function endingText(display, kind) {
  const isBonusOver = display.bonus && display.finishCode === CLEARED && !display.transitionMap.BONUS;
  if (isBonusOver && display.movesLeftToStayInBonus >= 0) return "You have won the bonus";
  const isOpponents = kind === "adve" && display.finishCode === EARLY_WIN && display.factorAchieved < 4;
  return isOpponents ? "Your opponent has mastered this rule" : (ENDINGS[display.finishCode] ?? "The game has ended");
}

/** Return whether to ask for a guess, by the same rule as the Rule Game client. */
export function isGuessDue(display) {
  const isDue = hasStreaks(display) ? display.finishCode === EARLY_WIN : [CLEARED, STALEMATE].includes(display.finishCode) && !display.bonus;
  return isDue && !display.guessSaved;
}

/** Say how a board ended, ask for any guess, and resolve when they are ready to go on. The board stays in view. */
export async function showBoardEnd(episode, display, kind) {
  if (!ENDINGS[display.finishCode]) return;
  const hasPartnerGoneOn = display.rewardsAndFactorsPerSeries.length > display.seriesNo + 1;
  const isSameRule = !hasPartnerGoneOn && ["MAIN", "BONUS"].some((way) => display.transitionMap[way] === "DEFAULT");
  const onward = isSameRule ? "Next board" : "Continue";
  const [form, done] = isGuessDue(display) ? guessForm(episode, display) : makeForm(isSameRule && el("p", "The next board has the same rule."), onward);
  const panel = byId("after");
  fill(panel, el("h2", endingText(display, kind)), form);
  panel.hidden = false;
  (isGuessDue(display) ? panel : form.querySelector("button")).focus({ preventScroll: true });
  panel.scrollIntoView({ block: "nearest" });
  await done;
  panel.hidden = true;
}

function guessForm(episode, display) {
  const box = (name, title, required) => el("label.question", el("span", title), el("textarea", { name, rows: 2, maxlength: 2000, required }));
  const more = hasStreaks(display)
    ? box("how", "How did you find it?", false)
    : radioGroup("confidence", "How sure are you?", [1, 2, 3, 4, 5, 6, 7], { required: true, isScale: true, note: "1 is a pure guess, and 7 is certain." });
  const [form, sent] = makeForm([box("idea", "What do you think the rule is?", true), more], "Send and continue", ({ idea, how, confidence }) => {
    if (!idea.value.trim()) throw new Error("Please write your best guess, even if it is “I do not know”.");
    const answer = how ? { data: `How:\n${how.value}\nIdea:\n${idea.value}` } : { data: idea.value, confidence: confidence.value };
    return requireOk(post("guess", { episode, ...answer }));
  });
  return [form, sent.then(keepDraft(form, `guess ${episode}`))];
}

// Chat

/** Show the partners' chat. It is always the server's record, so a reload or an absence loses nothing. */
export function openChat(socket) {
  const [log, form] = [byId("lines"), byId("chat").querySelector("form")];
  const dropDraft = keepDraft(form, "chat");
  const shown = [];

  async function catchUp() {
    const start = shown.length;
    const { lines = [] } = await get("chatLines", { start });
    const fresh = lines.slice(shown.length - start); // another call may have been answered meanwhile
    shown.push(...fresh);
    log.append(...fresh.map(({ mine, text }) => el("p", el("strong", mine ? "You: " : "Partner: "), text)));
    if (fresh.length) log.scrollTop = log.scrollHeight;
    return fresh.findLast(({ mine }) => !mine);
  }

  let isAsking = false;
  let isDue = false;
  /**
   * Fetch new lines, one call at a time: a socket that connects is sent every earlier line, and one call fetches them
   * all.
   */
  async function onNews() {
    isDue = true;
    if (isAsking) return;
    for (isAsking = true; isDue; ) {
      isDue = false;
      const theirs = await catchUp();
      const isOutOfSight = byId("game").hidden || log.getBoundingClientRect().bottom > innerHeight;
      if (theirs && isOutOfSight) toast(`Partner: ${theirs.text}`);
    }
    isAsking = false;
  }

  byId("chat").hidden = false;
  const loaded = catchUp();
  socket.addEventListener("CHAT", () => loaded.then(onNews));
  socket.addEventListener("CLOSED", () => loaded.then(onNews)); // and so every few seconds, if no socket gets through
  new ResizeObserver(() => (log.scrollTop = log.scrollHeight)).observe(log); // it cannot scroll while it is hidden
  onSubmit(form, async ({ text }) => {
    const sent = text.value;
    if (!sent.trim()) return;
    await loaded;
    await requireOk(post("chat", { text: sent, cnt: shown.filter(({ mine }) => mine).length }));
    if (text.value.startsWith(sent)) text.value = text.value.slice(sent.length);
    if (!text.value) dropDraft();
    await catchUp();
  });
}
