// Pages of text around the game: forms, dialogs, the researcher's own HTML, and how to play.

import { onSubmit } from "../api.js";
import { byId, el, fill } from "../dom.js";
import { address, get } from "./server.js";

export function showPage(...children) {
  byId("game").hidden = true;
  byId("sheet").hidden = false;
  fill(byId("sheet"), children);
  byId("sheet").focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** Return a form, and a promise of what `work` returns once the form has been submitted and `work` has not thrown. */
export function makeForm(children, button, work = () => {}) {
  const form = el("form.stack", children, el("p.error", { role: "alert" }), el("button.primary", button));
  return [form, new Promise((resolve) => onSubmit(form, async (fields) => resolve(await work(fields))))];
}

/** Ask a question in a dialog, and resolve to whether the participant chose `yes`. */
export function confirmDialog(title, children, yes, no) {
  const dialog = byId("dialog");
  const buttons = [el("button.primary", { value: "yes" }, yes), no && el("button", { autofocus: true }, no)];
  fill(byId("dialog-form"), el("h2", { id: "dialog-title", tabindex: -1, autofocus: !no }, title), children, buttons);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

/** Point an attribute that names a file beside the researcher's page to where that file is served. */
function rewriteLink(node, attribute) {
  const [, path, fragment = ""] = /^([^?#]*)[^#]*(#.*)?$/s.exec(node.getAttribute(attribute).trim());
  if (!path || /^([a-z][a-z\d+.-]*:|\/)/i.test(path)) return;
  const name = new URLSearchParams(`name=${path.replace(/[+&]/g, encodeURIComponent)}`).get("name"); // a stray % is no error here
  node.setAttribute(attribute, address("game-data/PregameService/getFile", { name }) + fragment);
}

/**
 * Return the researcher's HTML without what could run, load from elsewhere or lead away. Never give it a participant's
 * text.
 */
export function sanitize(html) {
  const { body } = new DOMParser().parseFromString(html, "text/html");
  for (const node of body.querySelectorAll("script, style, link, meta, base, iframe, object, embed")) node.remove();
  for (const node of body.querySelectorAll("img[src], a[href]")) rewriteLink(node, node.matches("a") ? "href" : "src");
  for (const link of body.querySelectorAll("a[href]")) Object.assign(link, { target: "_blank", rel: "noopener" });
  return el("div.authored", [...body.childNodes]);
}

export const fetchPage = (name) => get("PregameService/getPage", { name });

// How to play. What is particular to a series is beside the board.

const PAIRS = {
  coop: "You play with a partner and share your points. You take turns, one move each.",
  adve: "You play against an opponent. You keep the turn until you make a mistake, and earn points for the pieces that you remove.",
};

export function instructions(kind, isAssisted) {
  const item = (lead, rest) => el("li", el("strong", lead), " ", rest);
  return el(
    "ul.instructions",
    item("Clear the board", "by moving each piece into a bucket. The buckets are in the corners, numbered 0 to 3 clockwise from the top left."),
    item("A hidden rule", "decides which piece may go into which bucket. Find it by trying moves. It stays the same for several boards, and you are told when it changes."),
    item("To move,", "drag a piece to a bucket. Or click or tap the piece, and then the bucket. Or type the piece's letter, and then the bucket's number."),
    item("A right move", "removes the piece. After a wrong one, the piece stays. The fewer mistakes you make, the more points you earn."),
    item("A crossed-out piece,", "if you see one, cannot move yet. Trying it counts as a mistake."),
    PAIRS[kind] && item("There are two of you.", `${PAIRS[kind]} Please do not keep them waiting, or the game will end.`),
    isAssisted && item("An assistant", "may suggest moves for some rules. Whether you follow it is up to you."),
  );
}
