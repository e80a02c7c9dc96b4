// A playtest or a balance report: its progress, and what it found.

import { call } from "../api.js";
import { byId, el, fill } from "../dom.js";
import { say } from "./console.js";
import { abandon } from "./feed.js";
import { setup } from "./setup.js";

/** A job that is cancelled has this long to sum up what it has, before it is ended outright. */
const GRACE = 4000;

const progress = byId("progress");
let [id, cancelledAt] = ["", 0];

for (const task of ["playtest", "report"]) {
  byId(task).onsubmit = async (event) => {
    event.preventDefault();
    const { name, valueAsNumber } = byId(task).elements[0];
    setBusy(true);
    try {
      fill(byId("result"), await follow({ ...setup, bots: byId("with-bots").checked ? setup.bots : [], task, [name]: valueAsNumber }));
    } catch (error) {
      abandon(id);
      fill(byId("result"), el("p.error", { role: "alert" }, error.message));
    }
    setBusy(false);
    if (byId("pane-playtest").hidden) byId("tab-playtest").classList.add("unread");
  };
}
byId("cancel").onclick = () => (cancelledAt ||= Date.now());
addEventListener("pagehide", () => abandon(id));

function setBusy(isBusy) {
  [id, cancelledAt, progress.hidden] = ["", 0, !isBusy];
  for (const button of document.querySelectorAll(".job button")) button.disabled = isBusy;
  if (isBusy) fill(byId("result"));
  showProgress({});
}

function showProgress({ share = null, words = "" }) {
  const bar = progress.querySelector("progress");
  share === null ? bar.removeAttribute("value") : (bar.value = share);
  progress.querySelector("p").textContent = cancelledAt ? "Stopping…" : words || "Starting…";
}

async function follow(order) {
  let news = await call("POST", "/simulator/runs", { order });
  id = news.id;
  for (let wasTold = false; ; ) {
    news.messages?.forEach(say);
    if (news.result) return drawResult(news.result);
    if (news.failure) return drawFailure(news.failure);
    if (news.is_over || (cancelledAt && (!news.progress || Date.now() > cancelledAt + GRACE))) break;
    showProgress(news.progress ?? { words: news.activity });
    const stop = Boolean(cancelledAt) && !wasTold;
    wasTold ||= stop;
    news = await call("POST", `/simulator/runs/${id}`, { stop });
  }
  await abandon(id);
  return el("p.hint", "It was cancelled.");
}

export const drawFailure = ({ place, message, traceback }) =>
  el("div.failure", place && el("strong", place), el("p", message), traceback && el("pre", traceback));

function drawResult({ heading, remarks, failures = [], tables = [], findings }) {
  return [
    el("h2", heading),
    remarks.map((remark) => el("p.hint", remark)),
    findings && el("a.button.primary", { href: `/simulator/reports/${id}`, target: "_blank" }, "Open the report"),
    findings?.map(({ status, question, verdict }) => el("div.finding", { "data-status": status }, el("strong", el("span.tag", status), " ", question), el("p", verdict))),
    failures.map(([place, traceback]) => drawFailure({ place, traceback })),
    tables.map(drawTable),
  ];
}

function drawTable({ headings, rows, words, remark }) {
  const cell = (tag) => (value, at) =>
    typeof value === "string" ? el(`${tag}${at < words ? "" : ".figure"}`, value) : el("td.bar", { "--share": `${100 * value.share}%` }, el("span"));
  const table = el("table.values", el("thead", el("tr", headings.map(cell("th")))), el("tbody", rows.map((row) => el("tr", row.map(cell("td"))))));
  return [el("div.wide", { tabindex: 0 }, table), remark && el("p.hint", remark)];
}
