// A player's controls, at the foot of the side panel: the choice of coach, the vote to cancel, and quitting.

import { botOptions, skillOptions, takesSkill, withSkill } from "../bots.js";
import { byId, el, fill } from "../dom.js";

const [coach, skill] = [byId("coach"), byId("coach-skill")];

let shownCoach;

export function showControls(table) {
  const { seat, seats, status } = table.view;
  const me = seats[seat];
  byId("controls").hidden = !me || Boolean(me.left) || status === "ended";
  byId("vote").parentNode.hidden = status !== "active";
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

function showCoach(table, chosen) {
  const [, name, level = "hard"] = /^(.*?)(?::skill=(\w+))?$/.exec(chosen ?? "");
  const bots = name && !table.game.bots.some((bot) => bot.name === name) ? [{ name }, ...table.game.bots] : table.game.bots;
  if (coach.options.length !== bots.length + 1) {
    fill(coach, el("option", { value: "" }, "Off"), botOptions(bots));
    fill(skill, skillOptions());
  }
  [coach.value, skill.value, skill.hidden] = [name, level, !takesSkill(table.game, name)];
  coach.onchange = skill.onchange = async () => {
    const forfeits = table.view.rated && coach.value && !chosen;
    if (forfeits && !confirm("Once a coach has advised you, a win in this game earns you no Elo. Switch it on?")) return showCoach(table, chosen);
    if (!(await table.act("PUT", "/coach", { bot: withSkill(table.game, coach.value, skill.value) || null }))) showCoach(table, chosen);
  };
}
