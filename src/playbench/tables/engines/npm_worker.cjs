// The program of a process that runs one npm engine. `process/child.py` describes its messages.
"use strict";

const { createHash } = require("node:crypto");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { Worker } = require("node:worker_threads");

const REQUIRED = ["init", "move", "ended", "scores", "currentPlayer", "dropPlayer", "logLength", "logSlice"];
const EVER_GROWING_KEYS = /log$|history$|^round$|^turn$/i;

// Standard output is ours, so whatever the engine prints goes to standard error.
const send = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);
process.on("SIGINT", () => {}); // Ctrl-C is for the server to handle

// An engine that loops would not notice that the server has been killed. On Windows the parent's id never changes, so
// the server is also sent signal 0, which fails once it is gone.
const orphanWatch = `setInterval(() => {
  try {
    process.kill(${Number(process.env.PLAYBENCH_PARENT_PID)}, 0);
    if (process.ppid === ${process.ppid}) return;
  } catch {}
  process.kill(process.pid, "SIGKILL");
}, 1000)`;
new Worker(orphanWatch, { eval: true }).unref();

class Refusal extends Error {}

let engine, moveAI;

// The handlers of requests. Each returns a reply, or a reply and a state.
const tasks = {
  async load({ entry }) {
    const from = (file, name) => exportsOf(path.resolve("node_modules", entry.package, file), name);
    engine = await from(entry.module, "init");
    moveAI = (entry.bots ? await from(entry.bots, "moveAI") : engine).moveAI;
    return [{}];
  },

  probe: () => [{ missing: REQUIRED.filter((name) => typeof engine[name] !== "function"), hasBots: typeof moveAI === "function" }],

  async begin({ names, expansions, options, seed, creator }) {
    let state = requireState(await engine.init(names.length, expansions, options, seed, creator ?? undefined));
    for (const [seat, name] of names.entries()) {
      state = (await engine.setPlayerMetaData?.(state, seat, { name })) ?? state;
    }
    return report(state);
  },

  async move({ move, seat }, state) {
    try {
      state = await engine.move(state, move, seat);
    } catch (error) {
      throw new Refusal(`The game refuses that move: ${String(error?.message ?? error).slice(0, 300)}`);
    }
    return reportTurn(state);
  },

  async moveForBot({ seat }, state) {
    if (!moveAI) throw new Refusal("The game has no bot.");
    return reportTurn(await moveAI(state, seat));
  },

  drop: async ({ seat }, state) => report(await engine.dropPlayer(state, seat)),

  async configure({ seat, settings }, state) {
    if (!engine.setPlayerSettings) throw new Refusal("This game has no settings for its players.");
    return report(await engine.setPlayerSettings(state, seat, settings));
  },

  view({ seat, isWhole }, state) {
    const known = { log_length: engine.logLength(state), settings: seat === null ? null : engine.playerSettings?.(state, seat) };
    return [{ ...known, state: isWhole || !engine.stripSecret ? state : engine.stripSecret(state, seat ?? undefined) }];
  },

  logSlice: ({ seat, start, end }, state) => [{ data: engine.logSlice(state, { player: seat ?? undefined, start, end: end ?? undefined }) }],
};

// Return the exports of a CommonJS or an ES module, which are its default export if that has `name`.
async function exportsOf(file, name) {
  const loaded = file.endsWith(".json") ? require(file) : await import(pathToFileURL(file));
  return loaded.default?.[name] ? loaded.default : loaded;
}

function requireState(state) {
  if (typeof state !== "object" || state === null) throw new TypeError(`the engine gave ${state} for a state`);
  return state;
}

function reportTurn(state) {
  const whole = engine.toSave ? engine.toSave(requireState(state)) : requireState(state);
  return whole ? report(whole) : report(state, false);
}

function report(state, isFinishedTurn = true) {
  const { messages = [], data = state } = (isFinishedTurn && engine.messages?.(requireState(state))) || {};
  const text = JSON.stringify(requireState(data));
  // The questions are put to a copy, because some engines change the state that they are asked about.
  const copy = JSON.parse(text);
  const position = JSON.stringify(Object.entries(copy).filter(([name]) => !EVER_GROWING_KEYS.test(name)));
  const isOver = Boolean(engine.ended(copy));
  const outcome = {
    waiting: isOver ? [] : [].concat(engine.currentPlayer(copy) ?? []),
    is_over: isOver,
    is_cancelled: Boolean(engine.cancelled?.(copy)),
    is_finished_turn: isFinishedTurn,
    round: engine.round?.(copy),
    scores: engine.scores(copy),
    factions: engine.factions?.(copy)?.map((faction) => String(faction ?? "")),
    ranks: isOver ? engine.rankings?.(copy) : undefined,
    messages: messages.map(String),
    position: createHash("sha1").update(position).digest("hex").slice(0, 8),
  };
  return [outcome, text];
}

async function answer(request, stored) {
  let head, state;
  try {
    [head, state] = await tasks[request.do](request, stored.length ? JSON.parse(stored) : undefined);
    head = JSON.stringify(head);
  } catch (error) {
    const failure = { failed: `The game's code failed (${error?.name ?? "it threw"}).`, details: String(error?.stack ?? error) };
    head = JSON.stringify(error instanceof Refusal ? { refused: error.message } : failure);
  }
  // Engines keep the seed in their state, and not all of them hide it.
  const parts = [request.seed ? head.replaceAll(request.seed, "secret") : head, state ?? ""].map((text) => Buffer.from(text));
  send(Buffer.concat([Buffer.from(`${parts[0].length} ${parts[1].length}\n`), ...parts]));
}

async function main() {
  let unread = Buffer.alloc(0);
  for await (const chunk of process.stdin) {
    unread = Buffer.concat([unread, chunk]);
    const start = unread.indexOf("\n") + 1;
    const [headBytes, stateBytes] = unread.subarray(0, start).toString().split(" ").map(Number);
    if (start && unread.length >= start + headBytes + stateBytes) {
      await answer(JSON.parse(unread.subarray(start, start + headBytes)), unread.subarray(start + headBytes));
      unread = Buffer.alloc(0);
    }
  }
  process.exit();
}

main();
