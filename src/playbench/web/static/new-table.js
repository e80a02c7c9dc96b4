// The form that starts a table.

import { call, onSubmit, requireName } from "./api.js";
import { botOptions, coachOptions, defaultBot, describeBot, describeLearning, onBotChosen, skillOptions, takesSkill, withSkill } from "./bots.js";
import { byId, el, fill } from "./dom.js";

const form = byId("new-table");
const game = JSON.parse(form.dataset.game);
const rows = Array.from({ length: Math.max(...game.seats) }, (_, seat) => seatRow(seat));
const params = [...Object.entries(game.params), ...game.secret_params.map((name) => [name, ""])].map(paramRow);

function seatRow(seat) {
  const who = el(
    "select",
    { id: `seat-${seat}` },
    el("option", { value: "me" }, "Me"),
    el("option", { value: "open" }, "A friend, by link"),
    botOptions(game.bots, { prefix: "bot:", suffix: " bot" }),
  );
  const skill = el("select", { "aria-label": `Skill of player ${seat + 1}` }, skillOptions());
  const bot = () => (who.value.startsWith("bot:") ? who.value.slice(4) : "");
  const description = el("small.hint");
  function update() {
    skill.hidden = !takesSkill(game, bot());
    description.textContent = describeBot(game.bots, bot());
  }
  who.value = seat === 0 ? "me" : game.bots.length ? `bot:${defaultBot(game.bots)}` : "open";
  onBotChosen(who, update);
  update();
  return {
    node: el("div.row", el("label", { for: who.id }, `Player ${seat + 1}`), el("span.pair", who, skill), description),
    value: () => (bot() ? `bot:${withSkill(game, bot(), skill.value)}` : who.value),
  };
}

function paramRow([name, defaultValue]) {
  const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const choices = game.choices[name] ?? (typeof defaultValue === "boolean" ? [true, false] : null);
  const field = choices
    ? el("select", choices.map((choice) => el("option", asText(choice))))
    : el("input", { type: typeof defaultValue === "number" ? "number" : "text", step: "any" });
  field.value = asText(defaultValue);
  if (game.secret_params.includes(name)) field.placeholder = "A secret, if you set it";
  function value() {
    try {
      return typeof defaultValue === "string" ? field.value : JSON.parse(field.value);
    } catch {
      return field.value; // the server says what is wrong with it
    }
  }
  const node = el("label.row", name.replaceAll("_", " "), field);
  return { node, change: () => (field.value === asText(defaultValue) ? [] : [[name, value()]]) };
}

/** Convert a local time such as "09:00" to seconds after midnight, UTC. */
function secondsOf(time) {
  const moment = new Date();
  moment.setHours(...time.split(":").map(Number), 0, 0);
  return (moment.getTime() / 1000) % 86400;
}

function tableRequest(fields) {
  const [per_game, per_move] = fields.clock.value.split(" ").map(Number);
  const [start, end] = [fields.start.value, fields.end.value];
  const [low, high] = [fields.elo_low.value, fields.elo_high.value];
  return {
    game: game.game,
    seats: rows.slice(0, fields.count.value).map((row) => row.value()),
    params: Object.fromEntries(params.flatMap((param) => param.change())),
    coach: fields.coach?.value || null,
    clock: { per_game, per_move, ...((start || end) && { start: secondsOf(start || "0:0"), end: secondsOf(end || "0:0") }) },
    order: fields.order.value,
    listed: fields.listed.checked,
    least_karma: fields.least_karma.value ? Number(fields.least_karma.value) : null,
    elo_range: low || high ? [Number(low), Number(high || 100000)] : null,
    starts_at: fields.starts_at.value ? new Date(fields.starts_at.value).toISOString() : null,
  };
}

function showLearning() {
  const words = describeLearning(game, form.elements.count.value, params.some((param) => param.change().length));
  Object.assign(byId("learned"), { textContent: words, hidden: !words });
}

function showSeats() {
  fill(byId("seat-choices"), rows.slice(0, form.elements.count.value).map((row) => row.node));
  showLearning();
}

byId("params")?.addEventListener("input", showLearning);
form.elements.count.onchange = showSeats;
showSeats();
addEventListener("pageshow", showSeats); // after Back, the browser has put the old number of players in by then
if (form.elements.coach) {
  form.elements.coach.append(...coachOptions(JSON.parse(form.elements.coach.dataset.bots)).flat());
  onBotChosen(form.elements.coach, (coach) => (byId("coach-note").hidden = !coach));
}
byId("params")?.append(...params.map((param) => param.node));

onSubmit(form, async (fields) => {
  if (await requireName()) location.assign(`/tables/${(await call("POST", "/api/tables", tableRequest(fields))).id}`);
});
