// Choosing a bot and its skill, for a seat or as a coach. The three levels come first, and the rest behind "More".

import { el } from "./dom.js";

const LEVELS = ["easy", "medium", "hard"];
const SKILLS = { hard: "Sharp", medium: "Fallible", easy: "Sloppy" };
const LEARNED = {
  ready: "Easy, Medium and Hard use a bot that has learned this game.",
  learning: "A bot is still learning this game. Easy, Medium and Hard will use it once it is ready, even in mid-game.",
  "on demand": "A bot will learn the game for this many players once you start. Easy, Medium and Hard will use it when it is ready.",
  none: "Easy, Medium and Hard have no learned bot here.",
};
const MORE = "…";

const titleOf = ({ name, title = name }) => title.replaceAll("_", " ").replace(/^./, (letter) => letter.toUpperCase());

/** Return the options of a menu of bots, whose values begin with `prefix`. Those named in `first` show at once. */
export function botOptions(bots, { prefix = "", first = LEVELS, suffix = "" } = {}) {
  const option = (bot) => el("option", { value: prefix + bot.name, title: bot.description }, titleOf(bot), suffix, bot.is_oracle && " (sees everything)");
  const shown = first.flatMap((name) => bots.filter((bot) => bot.name === name));
  const others = bots.filter((bot) => !shown.includes(bot));
  if (!shown.length || !others.length) return bots.map(option);
  return [shown.map(option), el("option", { value: MORE }, "More…"), el("optgroup", { label: "More", hidden: true }, others.map(option))];
}

/** Return the options of a menu of coaches. Only the best level comes first, as the others slip on purpose. */
export const coachOptions = (bots) => botOptions(bots, { first: ["hard"] });

/** Call `onChoice` when something is chosen in a menu of bots. "More" is no choice: it opens the rest of the menu. */
export function onBotChosen(menu, onChoice) {
  let chosen = menu.value;
  menu.onchange = () => {
    if (menu.value !== MORE) return onChoice((chosen = menu.value));
    menu.selectedOptions[0].remove();
    menu.querySelector("optgroup").hidden = false;
    menu.value = chosen;
    if (navigator.userActivation?.isActive) menu.showPicker?.();
  };
}

export const describeBot = (bots, name) => bots.find((bot) => bot.name === name)?.description ?? "";

/** Return whether the levels use a learned bot, in words. There are none if the game's levels have no use for one. */
export function describeLearning({ bots, learned }, players, hasChangedRules) {
  if (!bots.some((bot) => LEVELS.includes(bot.name) && bot.learned_bot === "if ready")) return "";
  return hasChangedRules && learned[players] !== "none" ? "A learned bot is used only under the rules that it learned, and you have changed them." : LEARNED[learned[players]];
}

export const skillOptions = () => Object.entries(SKILLS).map(([value, words]) => el("option", { value }, words));

/** Return whether a bot can be given a skill. A level is a skill already. */
export const takesSkill = (game, name) => game.kind === "playbench" && Boolean(name) && !LEVELS.includes(name);

export const withSkill = (game, name, skill) => (takesSkill(game, name) && skill !== "hard" ? `${name}:skill=${skill}` : name);

/** Return the name of the bot to offer first. */
export const defaultBot = (bots) => (bots.find((bot) => bot.name === "medium") ?? bots[0])?.name;
