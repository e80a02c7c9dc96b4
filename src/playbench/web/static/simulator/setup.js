// What is to be played: the form, and the same in the page's address.

import { byId, el, fill } from "../dom.js";
import { capitalize, formatName } from "../table/format.js";

export const YOU = "you";

export const plural = (number, noun) => `${number.toLocaleString("en-GB")} ${noun}${number === 1 ? "" : "s"}`;

const OTHER = "\0";
const ERROR_ARGUMENTS = [{ name: "error", value: "0", choices: [], is_number: true }, { name: "halftime", value: "", choices: [], is_number: true }];
const MAX_UNFOLDED = 3;

const address = new URLSearchParams(location.search);
const wholeNumber = (name, defaultValue) => (/^\d{1,15}$/.test(address.get(name) ?? "") ? Number(address.get(name)) : defaultValue);
const splitPair = (text) => [text.split("=", 1)[0], text.slice(text.indexOf("=") + 1)];

export const setup = {
  game: address.get("game") || byId("game").value,
  players: wholeNumber("players", null),
  bots: address.getAll("bot"),
  seed: wholeNumber("seed", 1),
  params: Object.fromEntries(address.getAll("set").map(splitPair)),
  rate: wholeNumber("rate", 1),
};
export const viewing = { viewpoint: address.get("eyes") ?? "", speed: address.get("speed") ?? "1", move: wholeNumber("move", 0) };

/** What the game offers, as the server last said. */
export let offer = null;
let changed = () => {};
let writing;
const drawn = {};

export function writeAddress() {
  clearTimeout(writing);
  writing = setTimeout(() => {
    const { game, players, bots, seed, params, rate } = setup;
    const entries = [
      ["game", game], ...Object.entries(params).map((pair) => ["set", pair.join("=")]), ["players", players], ...bots.map((bot) => ["bot", bot]),
      ["seed", String(seed)], ["rate", rate > 1 && rate], ["eyes", viewing.viewpoint], ["speed", viewing.speed !== "1" && viewing.speed], ["move", viewing.move],
    ];
    history.replaceState(null, "", `?${String(new URLSearchParams(entries.filter(([, value]) => value))).replace(/%3[AD]/g, decodeURIComponent)}`);
  }, 250);
}

/** `onChange({isSameGame, isToPlay})` is called after each change. */
export function startSetup(onChange) {
  changed = (changes, how = {}) => {
    Object.assign(setup, changes);
    drawSetup();
    writeAddress();
    onChange(how);
  };
  const whenValid = (id, act) => (byId(id).onchange = ({ target }) => target.reportValidity() && act(target));
  whenValid("game", ({ value }) => {
    [offer, viewing.viewpoint] = [null, ""];
    changed({ game: value, players: null, bots: [], params: {} });
  });
  whenValid("players", ({ value }) => changed({ players: Number(value), bots: setup.bots.slice(0, Number(value)) }));
  whenValid("seed", ({ valueAsNumber }) => changed({ seed: valueAsNumber }));
  whenValid("rate", ({ valueAsNumber }) => changed({ rate: valueAsNumber }, { isSameGame: true }));
  byId("reseed").onclick = () => changed({ seed: Math.floor(Math.random() * 1e6) });
  byId("setup").querySelector("form").onsubmit = (event) => event.preventDefault();
  const isNarrow = matchMedia("(max-width: 72rem)");
  (isNarrow.onchange = () => (byId("setup").open = !isNarrow.matches))();
  drawSetup();
}

/** Take the game's offer. The server decides how many play, and fills the seats that were left open. */
export function takeOffer({ players, seated, is_default, ...given }) {
  offer = given;
  Object.assign(setup, { players, bots: seated });
  // The bot that is worth watching is too slow for a first playtest. A bot that has been chosen is wanted there too.
  whenNew("with-bots", seated, (box) => (box.checked = !is_default));
  drawSetup();
  writeAddress();
}

/** Redraw a part of the form only when its `basis` has changed, so that nobody loses what they are typing or picking. */
function whenNew(id, basis, act) {
  if (drawn[id] === (drawn[id] = JSON.stringify([setup.game, basis]))) return;
  const focus = document.activeElement.id;
  act(byId(id));
  byId(focus)?.focus();
}

/** Seat a bot in the person's place, or else in the first, and play. */
export function watchBot(bot) {
  const bots = setup.bots.includes(YOU) ? setup.bots.map((other) => (other === YOU ? bot : other)) : [bot, ...setup.bots.slice(1)];
  changed({ bots }, { isToPlay: true });
}

/** Split a bot into its name and the words after it. A tree's file is part of its name. */
function partsOf(bot = "") {
  const [name, ...words] = bot.split(":");
  return name === "tree" && words[0] && !words[0].includes("=") ? [`tree:${words[0]}`, ...words.slice(1)] : [name, ...words];
}

const treeBot = (file) => ({ name: `tree:${file}`, title: file, description: "A decision tree from the server's folder.", arguments: [], is_file: true });

export const botAt = (seat) => offer && [...offer.bots, ...offer.trees.map(treeBot)].find(({ name }) => name === partsOf(setup.bots[seat])[0]);

const titleOf = ({ title, is_file }) => (is_file ? title : capitalize(title));

export const titleAt = (seat) => (setup.bots[seat] === YOU ? "You" : titleOf(botAt(seat) ?? { title: setup.bots[seat] ?? "" }));

function drawSetup() {
  for (const name of ["game", "seed", "rate"]) byId(name).value = setup[name];
  const title = byId("game").selectedOptions[0].text;
  byId("setup-title").textContent = title;
  document.title = `${title} · Simulator · Playbench`;
  byId("to-table").href = `/games/${encodeURIComponent(setup.game)}`;
  byId("rate-warning").hidden = setup.rate <= Number(byId("simulator").dataset.highRate);
  byId("summary").textContent = offer?.summary ?? "";
  byId("default-bot").textContent = offer?.default_bot ?? "random";
  if (offer) byId("tab-train").hidden = !offer.has_questions;
  if (byId("tab-train").hidden && !byId("pane-train").hidden) byId("tab-mind").click();
  byId("players-field").hidden = !(offer?.seats.length > 1);
  whenNew("players", [offer?.seats, setup.players], (picker) => fill(picker, offer?.seats.map((count) => el("option", { selected: count === setup.players }, count))));
  whenNew("params", [offer?.params, offer?.params.map(({ name, files }) => files.length && setup.params[name])], (part) => fill(part, offer && parameters()));
  whenNew("seating", [offer?.bots, offer?.trees, setup.bots.map((bot) => partsOf(bot)[0])], (part) => fill(part, offer && setup.bots.map((_, seat) => seating(seat))));
  fill(byId("rulebook"), offer && [el("h2", title), [offer.summary, ...offer.rules.split("\n\n")].map((text) => el("p", text))]);
}

/** Draw the parameters, first those that name a level or the like. The rest are folded away if they are many. */
function parameters() {
  const set = (name, defaultValue) => (value) => {
    const { [name]: _, ...others } = setup.params;
    changed({ params: value === defaultValue || value === "" ? others : { ...others, [name]: value } });
  };
  const unknown = Object.keys(setup.params).filter((name) => !offer.params.some((param) => param.name === name));
  const all = [...offer.params, ...unknown.map((name) => ({ name, value: "", choices: [], files: [] }))];
  const draw = (param) => field(`param-${param.name}`, param, setup.params[param.name] ?? param.value, set(param.name, param.value));
  const [named, rest] = [all.filter(({ files }) => files.length), all.filter(({ files }) => !files.length)];
  const grid = rest.length > 0 && el("div.fields", rest.map(draw));
  if (all.length <= MAX_UNFOLDED) return [named.map(draw), grid];
  return [named.map(draw), grid && el("details", { open: rest.some(({ name }) => name in setup.params) }, el("summary", "Parameters"), grid)];
}

function seating(seat) {
  const [name, ...words] = partsOf(setup.bots[seat]);
  const bot = botAt(seat);
  const seatBot = (text) => changed({ bots: setup.bots.with(seat, text) });
  const option = (entry) => el("option", { value: entry.name }, entry.icon && `${entry.icon} `, titleOf(entry), entry.is_oracle && " (oracle)");
  const group = (label, bots) => bots.length > 0 && el("optgroup", { label }, bots.map(option));
  const picker = el(
    "select",
    { id: `bot-${seat}`, "aria-label": `Seat ${seat}`, onchange: () => seatBot(picker.value) },
    el("option", { value: YOU }, "You"),
    !bot && name !== YOU && el("option", name),
    group("This game's own", offer.bots.filter((entry) => entry.is_own)),
    group("Trees in the server's folder", offer.trees.map(treeBot)),
    group("For any game", offer.bots.filter((entry) => !entry.is_own)),
  );
  picker.value = name;
  return el(
    "div.seating",
    el("div.pair", el(`span.avatar.seat-${seat % 8}`, { "aria-hidden": "true" }, seat), picker),
    el("p.hint", bot?.is_oracle && el("span.tag.urgent", "Oracle: it sees every secret"), name === YOU ? "You make this seat's moves." : bot?.description),
    bot && botArguments(seat, bot, words, (given) => seatBot([name, ...given].join(":"))),
  );
}

function botArguments(seat, bot, words, onChange) {
  const given = Object.fromEntries(words.map((word, at) => (word.includes("=") ? splitPair(word) : [bot.arguments[at]?.name ?? word, word])));
  const unknown = Object.keys(given).map((name) => ({ name, value: "", choices: [] }));
  const all = [...bot.arguments, ...ERROR_ARGUMENTS, ...unknown].filter(({ name }, at, list) => list.findIndex((other) => other.name === name) === at);
  const summary = el("summary", Object.entries(given).map((pair) => pair.join("=")).join(", ") || "Arguments");
  const set = ({ name, value: defaultValue }) => (value) => {
    given[name] = value === defaultValue ? "" : value;
    const pairs = Object.entries(given).filter(([, text]) => text).map((pair) => pair.join("="));
    summary.textContent = pairs.join(", ") || "Arguments";
    onChange(pairs);
  };
  return el("details", summary, el("div.fields", all.map((argument) => field(`argument-${seat}-${argument.name}`, argument, given[argument.name] ?? argument.value, set(argument)))));
}

/** Draw a field, as a picker where the choices are known. A game may know more names than it has files, so those allow another. */
function field(id, { name, choices, files = [], is_number, low, high }, value, onChange) {
  const onchange = ({ target }) => {
    if (target.value !== OTHER) return target.reportValidity() && onChange(target.value);
    const typed = el("input", { id, onchange, placeholder: value });
    target.replaceWith(typed);
    typed.focus();
  };
  const known = choices.length ? choices : files;
  const input = known.length
    ? el("select", { id, onchange }, [...new Set([...known, value])].map((choice) => el("option", { value: choice }, choice)), !choices.length && el("option", { value: OTHER }, "Another…"))
    : el("input", { id, onchange, type: is_number ? "number" : "text", step: "any", min: low, max: high });
  input.value = value;
  return el("label.field", capitalize(formatName(name)), input);
}
