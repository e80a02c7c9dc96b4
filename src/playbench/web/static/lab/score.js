// What the participant has earned, and how this series pays.

import { byId, el, fill } from "../dom.js";

const MAX_FACES = 40;

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const hasStreaks = (display) => ["DOUBLING", "LIKELIHOOD"].includes(display.incentive);

export function drawScore(display, para, kind) {
  const points = display.rewardsAndFactorsPerSeries.reduce((sum, [reward, factor]) => sum + reward * factor, 0);
  fill(byId("where"), `Rule ${display.displaySeriesNo + 1}`, el("small", place(display, para)));
  fill(byId("points"), el("strong", points), points === 1 ? " point" : " points");
  const factor = Math.max(display.factorAchieved, display.factorPromised);
  fill(
    byId("score"),
    el("h2", "Scoring", factor > 1 && el("span.tag.urgent", `×${factor} for this rule`)),
    hasStreaks(display) && streak(display, para),
    display.bonus && !display.finishCode && el("p", el("strong", counted(Math.max(0, display.movesLeftToStayInBonus), "move")), " left to clear this bonus board."),
    !display.finishCode && el("p.hint", `This board can still earn up to ${counted(display.rewardRange[1], "point")}.`),
    kind === "adve" && el("p.hint", `Your opponent has ${counted(display.totalRewardEarnedPartner, "point")}, before any doubling.`),
    faces(display, para),
  );
}

function place(display, para) {
  if (display.bonus) return `Bonus board ${display.bonusEpisodeNo + 1} of ${para.clear_how_many}`;
  const [board, boards] = [display.displayEpisodeNo + 1, display.totalBoardsPredicted];
  return `Board ${board}${boards >= board ? ` of ${boards}` : ""}`; // there is no prediction once the plan is over
}

function streak(display, para) {
  const isDoubling = display.incentive === "DOUBLING";
  const [reached, double, quadruple] = isDoubling ? [display.lastStretch, para.x2_after, para.x4_after] : [display.lastR, para.x2_likelihood, para.x4_likelihood];
  const scale = isDoubling ? (number) => number : (number) => Math.log(Math.max(number, 1));
  const spelt = (number) => Math.floor(number).toLocaleString("en");
  const growth = isDoubling ? "" : "It grows with each right move in a row, the more so the harder that move was to guess. ";
  return [
    el("p", isDoubling ? "Right moves in a row: " : "Your streak score: ", el("strong", spelt(reached))),
    el("progress", { value: scale(reached), max: scale(quadruple), "aria-hidden": "true" }),
    el("p.hint", `${growth}Reach ${spelt(double)} to double your points for this rule. Reach ${spelt(quadruple)} to get four times the points and finish the rule at once.`),
  ];
}

function faces(display, para) {
  const all = display.faces.map((isRight, at) => ({ isRight, isMine: display.facesMine[at] }));
  const shown = all.filter(({ isMine }) => isMine || !para.hidesPartner).slice(-MAX_FACES);
  const label = `Of the last ${counted(shown.length, "move")}, ${shown.filter((one) => one.isRight).length} were right`;
  const marks = shown.map(({ isRight, isMine }) => el(`i.${isRight ? "right" : "wrong"}.${isMine ? "" : "theirs"}`, isRight ? "✓" : "✕"));
  return shown.length > 0 && el("div.faces", { role: "img", "aria-label": label }, marks);
}
