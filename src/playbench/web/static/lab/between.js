// Between two boards: how the last one ended, and the participant's guess at the rule.

import { byId, el, fill } from "../dom.js";
import { hasStreaks } from "./score.js";
import { keepTyped, must, post } from "./server.js";
import { asking } from "./sheet.js";
import { options } from "./survey.js";

const [CLEARED, STALEMATE, GIVEN_UP, LOST, EARLY_WIN] = [1, 2, 3, 4, 5];
const ENDINGS = {
  [CLEARED]: "The board is cleared",
  [STALEMATE]: "No piece can move, so this board is done",
  [GIVEN_UP]: "This rule was given up",
  [LOST]: "The bonus round is over: you ran out of moves",
  [EARLY_WIN]: "You have mastered this rule",
};

export function ending(display, kind) {
  const isBonusOver = display.bonus && display.finishCode === CLEARED && !display.transitionMap.BONUS;
  if (isBonusOver && display.movesLeftToStayInBonus >= 0) return "You have won the bonus";
  const isRivals = kind === "adve" && display.finishCode === EARLY_WIN && display.factorAchieved < 4;
  return isRivals ? "Your opponent has mastered this rule" : (ENDINGS[display.finishCode] ?? "The game has ended");
}

/** As the labs' own client asks. */
export function isGuessDue(display) {
  const isDue = hasStreaks(display) ? display.finishCode === EARLY_WIN : [CLEARED, STALEMATE].includes(display.finishCode) && !display.bonus;
  return isDue && !display.guessSaved;
}

/** Resolves when they are ready to go on. The board stays in view meanwhile. */
export async function between(episode, display, kind) {
  if (!ENDINGS[display.finishCode]) return;
  const hasPartnerGoneOn = display.rewardsAndFactorsPerSeries.length > display.seriesNo + 1;
  const isSameRule = !hasPartnerGoneOn && ["MAIN", "BONUS"].some((way) => display.transitionMap[way] === "DEFAULT");
  const onward = isSameRule ? "Next board" : "Continue";
  const [form, done] = isGuessDue(display) ? guess(episode, display) : asking(isSameRule && el("p", "The next board has the same rule."), onward);
  const panel = byId("after");
  fill(panel, el("h2", ending(display, kind)), form);
  panel.hidden = false;
  (isGuessDue(display) ? panel : form.querySelector("button")).focus({ preventScroll: true });
  panel.scrollIntoView({ block: "nearest" });
  await done;
  panel.hidden = true;
}

function guess(episode, display) {
  const box = (name, title, required) => el("label.question", el("span", title), el("textarea", { name, rows: 2, maxlength: 2000, required }));
  const more = hasStreaks(display)
    ? box("how", "How did you find it?", false)
    : options("confidence", "How sure are you?", [1, 2, 3, 4, 5, 6, 7], { required: true, isScale: true, note: "1 is a pure guess, and 7 is certain." });
  const [form, sent] = asking([box("idea", "What do you think the rule is?", true), more], "Send and continue", ({ idea, how, confidence }) => {
    if (!idea.value.trim()) throw new Error("Please write your best guess, even if it is “I do not know”.");
    const answer = how ? { data: `How:\n${how.value}\nIdea:\n${idea.value}` } : { data: idea.value, confidence: confidence.value };
    return must(post("guess", { episode, ...answer }));
  });
  return [form, sent.then(keepTyped(form, `guess ${episode}`))];
}
