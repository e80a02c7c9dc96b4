// A player's controls: undo, and at the foot of the side panel the choice of coach, the vote to cancel, and quitting.

import { coachOptions, onBotChosen, skillOptions, takesSkill, withSkill } from "../bots.js";
import { byId, el, fill } from "../dom.js";

const [coach, skill] = [byId("coach"), byId("coach-skill")];

let shownCoach;

export function showControls(table) {
  const { seat, seats, status } = table.view;
  const me = seats[seat];
  byId("controls").hidden = !me || Boolean(me.left) || status === "ended";
  byId("vote").parentNode.hidden = status !== "active";
  showUndo(table);
  if (!me) return;
  const isAlone = seats.filter((other) => !other.is_bot && !other.left).length === 1;
  const confirming = (question, route) => () => confirm(question) && table.act("POST", route);
  byId("vote").textContent = isAlone ? "Cancel the game" : "Vote to cancel";
  byId("vote").disabled = me.votes_to_cancel;
  byId("vote").onclick = confirming(isAlone ? "Cancel this game?" : "Vote to cancel this game? A vote cannot be taken back.", "/cancel");
  byId("quit").hidden = isAlone;
  byId("quit").onclick = confirming("Quit this game? It counts as a loss, and costs 10 karma.", "/quit");
  if (coach && shownCoach !== me.coach) showCoach(table, (shownCoach = me.coach));
}

let isUndoing = false;

function showUndo(table) {
  const { seat, status, can_undo } = table.view;
  byId("undo").hidden = table.game.kind !== "playbench" || seat === null || status !== "active";
  byId("undo").disabled = isUndoing || !can_undo;
  byId("undo").onclick = async () => {
    isUndoing = byId("undo").disabled = true;
    await table.act("POST", "/undo");
    isUndoing = false;
    showUndo(table);
  };
}

function showCoach(table, chosen) {
  const [, name, level = "hard"] = /^(.*?)(?::skill=(\w+))?$/.exec(chosen ?? "");
  const bots = name && !table.game.bots.some((bot) => bot.name === name) ? [{ name }, ...table.game.bots] : table.game.bots;
  if (![...coach.options].some((option) => option.value === name)) {
    fill(coach, el("option", { value: "" }, "Off"), coachOptions(bots));
    fill(skill, skillOptions());
  }
  [coach.value, skill.value, skill.hidden] = [name, level, !takesSkill(table.game, name)];
  skill.onchange = async () => {
    const forfeits = table.view.rated && coach.value && !chosen;
    if (forfeits && !confirm("Once a coach has advised you, a win in this game earns you no Elo. Switch it on?")) return showCoach(table, chosen);
    if (!(await table.act("PUT", "/coach", { bot: withSkill(table.game, coach.value, skill.value) || null }))) showCoach(table, chosen);
  };
  onBotChosen(coach, skill.onchange);
}
