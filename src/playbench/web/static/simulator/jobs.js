// Playtests, balance reports and trainings. The server keeps them, and the page shows those of its game.

import { call } from "../api.js";
import { byId, el, fill } from "../dom.js";
import { newName, sendOnLeaving, sleep } from "./connection.js";
import { plural, setup, watchBot } from "./setup.js";

const JOBS = "/simulator/jobs";
const [POLL_MS, RETRY_MS] = [300, 1000];
/** The pixels that are left above a new result, so that the button which made it stays in sight. */
const ROOM_ABOVE = 70;
const TASKS = { playtest: "Playtest of", report: "Balance report of", train: "Tree for" };

/** The jobs as the server last listed them, the newest first. */
let jobs = [];
/** Requests that the server has not yet answered, and the ids of jobs that it has yet to be told to cancel. */
const [unsent, uncancelled] = [new Map(), new Set()];
const ownIds = new Set();
/** By job: its node, and what that was drawn from. */
const cards = new Map();
let [isPolling, isStale] = [false, false];

const paneOf = (task) => (task === "train" ? "train" : "playtest");

export function startJob(request) {
  const id = newName();
  ownIds.add(id);
  unsent.set(id, request);
  byId(`${paneOf(request.task)}-error`).textContent = "";
  pollJobs();
}

/** Poll the jobs for as long as any is running. A call that is lost is made again. */
export async function pollJobs() {
  isStale = true;
  draw();
  if (isPolling) return;
  isPolling = true;
  while (isStale || jobs.some(({ is_running }) => is_running)) {
    isStale = false;
    const error = await exchange().catch((error) => error);
    // A status of 500 or more comes from a proxy, or a server that is stopping.
    const isCutOff = Boolean(error) && !(error.status < 500);
    if (error && !isCutOff) jobs = [];
    for (const notice of document.querySelectorAll(".cut-off")) notice.hidden = !isCutOff;
    draw();
    isStale ||= isCutOff;
    await sleep(isCutOff ? RETRY_MS : isStale ? 0 : POLL_MS);
  }
  isPolling = false;
}

async function exchange() {
  for (const [id, request] of unsent) {
    await call("PUT", `${JOBS}/${id}`, request).catch((error) => {
      if (!(error.status < 500)) throw error;
      byId(`${paneOf(request.task)}-error`).textContent = error.message;
    });
    unsent.delete(id);
  }
  for (const id of uncancelled) {
    await call("POST", `${JOBS}/${id}/cancel`);
    uncancelled.delete(id);
  }
  const before = jobs;
  jobs = await call("GET", `${JOBS}?${new URLSearchParams({ game: setup.game })}`);
  for (const { id, task } of before.filter(({ is_running }) => is_running)) {
    const hasEnded = jobs.find((job) => job.id === id)?.is_running === false;
    if (hasEnded && byId(`pane-${paneOf(task)}`).hidden) byId(`tab-${paneOf(task)}`).classList.add("unread");
  }
}

function draw() {
  const shown = jobs.filter((job) => job.is_running || job.game === setup.game);
  for (const pane of ["playtest", "train"]) {
    const own = shown.filter(({ task }) => paneOf(task) === pane);
    const holder = byId(`${pane}-results`);
    const nodes = own.map((job, at) => card(job, at === 0));
    if (nodes.length !== holder.children.length || nodes.some((node, at) => node !== holder.children[at])) {
      fill(holder, nodes);
      // Only the pane scrolls, and never the page.
      if (ownIds.has(own[0]?.id)) holder.parentNode.scrollTop += nodes[0].getBoundingClientRect().top - holder.parentNode.getBoundingClientRect().top - ROOM_ABOVE;
    }
    const isBusy = [...unsent.values(), ...own.filter(({ is_running, game }) => is_running && game === setup.game)].some(({ task }) => paneOf(task) === pane);
    for (const button of document.querySelectorAll(`#pane-${pane} .job button`)) button.disabled = isBusy;
  }
}

/** Return a job's card. The newest is open, and the rest are folded away. */
function card(job, isNewest) {
  const basis = `${job.is_running} ${isNewest}`;
  if (cards.get(job.id)?.basis !== basis) {
    const node = el("details.result", { open: isNewest || job.is_running }, summary(job), el("div.stack", job.is_running ? progress(job) : outcome(job)));
    cards.set(job.id, { basis, node });
  }
  const { node } = cards.get(job.id);
  if (job.is_running) {
    const { share = null, words = job.activity } = job.progress ?? {};
    share === null ? node.querySelector("progress").removeAttribute("value") : (node.querySelector("progress").value = share);
    node.querySelector("[role=status]").textContent = job.is_cancelled || uncancelled.has(job.id) ? "Stopping…" : words || "Starting…";
  }
  return node;
}

function summary({ task, game, players, bots, seed, params, games, began }) {
  const title = [...byId("game").options].find(({ value }) => value === game)?.text ?? game;
  const settings = task === "train" ? [] : [task === "playtest" && plural(games, "game"), players && plural(players, "player"), bots.join(", "), `seed ${seed}`];
  const words = [...settings, ...Object.entries(params).map((pair) => pair.join("=")), new Date(1000 * began).toTimeString().slice(0, 5)];
  return el("summary", el("strong", `${TASKS[task]} ${title}`), " ", el("small", words.filter(Boolean).join(" · ")));
}

function progress({ id }) {
  function cancel() {
    uncancelled.add(id);
    pollJobs();
  }
  return [el("div.pair", el("progress", { "aria-label": "Progress" }), el("button", { onclick: cancel }, "Cancel")), el("p.hint", { role: "status" })];
}

function outcome({ id, result, failure, has_report, messages }) {
  const printed = messages.length > 1 && el("details.printed", el("summary", "Messages"), el("pre", messages.map(({ text }) => text).join("\n")));
  if (!result) return [failure ? drawFailure(failure) : el("p.hint", "It was cancelled."), printed];
  const { heading, remarks, failures = [], tables = [], findings, tree } = result;
  const report = `/simulator/reports/${id}`;
  return [
    el("h2", heading),
    tree && el("button.primary", { onclick: () => watchBot(tree.bot) }, "Watch this tree play"),
    el("div", remarks.map((remark) => el("p.hint", remark))),
    has_report && el("div.pair", el("a.button.primary", { href: report, target: "_blank" }, "Open the report"), el("a.button", { href: `${report}?download=true`, target: "_blank" }, "Download")),
    tree && el("pre", tree.outline),
    findings?.map(({ status, question, verdict }) => el("div.finding", { "data-status": status }, el("strong", el("span.tag", status), " ", question), el("p", verdict))),
    failures.map(([place, traceback]) => drawFailure({ place, traceback })),
    tables.map(drawTable),
    printed,
  ];
}

export const drawFailure = ({ place, message, traceback }) =>
  el("div.failure", place && el("strong", place), el("p", message), traceback && el("pre", traceback));

function drawTable({ headings, rows, words, remark }) {
  const cell = (tag) => (value, at) =>
    typeof value === "string" ? el(`${tag}${at < words ? "" : ".figure"}`, value) : el("td.bar", { "--share": `${100 * value.share}%` }, el("span"));
  const table = el("table.values", el("thead", el("tr", headings.map(cell("th")))), el("tbody", rows.map((row) => el("tr", row.map(cell("td"))))));
  return [el("div.wide", { tabindex: 0 }, table), remark && el("p.hint", remark)];
}

for (const task of ["playtest", "report"]) {
  byId(task).onsubmit = (event) => {
    event.preventDefault();
    const { name, valueAsNumber } = byId(task).elements[0];
    startJob({ ...setup, bots: byId("with-bots").checked ? setup.bots : [], task, [name]: valueAsNumber });
  };
}
addEventListener("pagehide", () => jobs.forEach(({ id, is_running }) => is_running && ownIds.has(id) && sendOnLeaving("POST", `${JOBS}/${id}/leave`)));
