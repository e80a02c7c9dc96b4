// A table that has not begun.

import { onSubmit, requireName } from "../api.js";
import { byId, el, fill, toast } from "../dom.js";
import { avatar, formatDuration } from "./format.js";
import { changedRules } from "./panels.js";

let drawnVersion;

export function drawWaitingRoom(table) {
  const { view } = table;
  if (drawnVersion === (drawnVersion = `${view.version} ${view.seat} ${view.is_host}`)) return;
  const free = view.seats.filter((seat) => seat.is_open);
  const unreserved = free.filter((seat) => !seat.name).length;
  const start = view.starts_at && new Date(view.starts_at * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const conditions = [
    view.rated ? "Rated, but a win with a coach earns nothing" : `Unrated, as ${view.why_unrated}`,
    `${formatDuration(view.clock.per_game)} each, and ${formatDuration(view.clock.per_move)} a move`,
    view.least_karma && `karma from ${view.least_karma}`,
    view.elo_range && `Elo ${view.elo_range.join(" to ")}`,
    start && `starts ${start}`,
  ];
  const isArranging = view.is_host && !free.length && view.order === "host";
  fill(
    byId("centre"),
    el(
      "div.panel.stack.notice",
      el("h2", isArranging ? "Choose who sits where" : view.is_host ? "Send your friends this link" : `${view.host} has set up a table`),
      isArranging ? seating(table) : link(byId("table").dataset.url),
      view.is_host && unreserved > 0 && invitation(table),
      changedRules(view.changes),
      el("p.hint", conditions.filter(Boolean).join(" · ")),
    ),
  );
  const waitingFor = free.length ? `${free.length} more player${free.length > 1 ? "s" : ""}` : view.order === "host" ? "the host" : start;
  fill(byId("prompt"), `Waiting for ${waitingFor}…`);
  const join = async () => (await requireName()) && table.act("POST", "/join");
  const leave = async () => (await table.act("POST", "/leave")) && location.assign("/");
  fill(
    byId("choices"),
    view.seat === null && (unreserved > 0 || view.is_invited) && el("button.option", { onclick: join }, "Take a seat"),
    (view.seat !== null || view.is_host || view.is_invited) && el("button", { onclick: leave }, view.is_host ? "Close the table" : view.is_invited ? "Decline" : "Leave"),
  );
}

/** Say that the table is no more, in place of all else. */
export function drawClosed() {
  byId("table").dataset.status = "closed";
  for (const id of ["rivals", "own", "news", "choices"]) fill(byId(id));
  byId("controls").hidden = byId("banner").hidden = true;
  fill(byId("prompt"), "This table has been closed.");
  fill(byId("centre"), el("div.panel.stack.notice", el("h2", "This table has been closed"), el("a.button.primary", { href: "/" }, "Find another game")));
}

const isLocal = (url) => ["localhost", "127.0.0.1", "[::1]"].includes(new URL(url).hostname);

/** Draw the table's link, with the public address if the host is using a name that works only on their machine. */
function link(publicUrl) {
  const url = isLocal(location.href) && !isLocal(publicUrl) ? publicUrl + location.pathname : location.href;
  const field = el("input", { readonly: true, value: url, "aria-label": "The table's link" });
  async function copy() {
    field.select();
    // Browsers offer the clipboard only to pages that are secure or local.
    toast(await navigator.clipboard?.writeText(field.value).then(() => "The link is copied.", () => null) ?? "Copy the selected link.");
  }
  return [
    el("div.pair", field, el("button.primary", { onclick: copy }, "Copy")),
    isLocal(url) && el("p.hint", "It works only on this computer. To let others in, serve with ", el("code", "--host 0.0.0.0"), "."),
  ];
}

function invitation(table) {
  const words = "Or invite an account";
  const form = el("form.pair", el("input", { name: "name", required: true, placeholder: words, "aria-label": words }), el("button", "Invite"));
  onSubmit(form, (fields) => table.act("POST", "/invitations", { name: fields.name.value }));
  return form;
}

function seating(table) {
  const order = table.view.seats.map((_, seat) => seat);
  const list = el("div.stack");
  function raise(at) {
    order.splice(at - 1, 0, ...order.splice(at, 1));
    draw();
  }
  const row = (seat, at) => el("div.pair", avatar(seat), el("span.grow", table.view.seats[seat].name), at > 0 && el("button", { onclick: () => raise(at) }, "Move up"));
  const draw = () => fill(list, order.map(row));
  draw();
  return [list, el("button.primary", { onclick: () => table.act("PUT", "/order", { order }) }, "Sit like this")];
}
