// Choosing a bot and its skill, for a seat or as a coach.

import { el } from "./dom.js";

const PRESETS = ["easy", "medium", "hard"];
const SKILLS = { hard: "Sharp", medium: "Fallible", easy: "Sloppy" };

export const botOptions = (bots, prefix = "") =>
  bots.map((bot) =>
    el("option", { value: prefix + bot.name, title: bot.description }, prefix && "Bot: ", bot.name, bot.is_oracle && " (sees everything)"),
  );

export const skillOptions = () => Object.entries(SKILLS).map(([value, words]) => el("option", { value }, words));

/** Return whether a bot can be given a skill. A preset is a skill already. */
export const takesSkill = (game, name) => game.kind === "playbench" && Boolean(name) && !PRESETS.includes(name);

export const withSkill = (game, name, skill) => (takesSkill(game, name) && skill !== "hard" ? `${name}:skill=${skill}` : name);

/** Return the name of the bot to offer first. */
export const defaultBot = (bots) => ["default", "medium"].find((name) => bots.some((bot) => bot.name === name)) ?? bots[0]?.name;
