// The screens around the game: a sheet of text, a form, or a question in a dialog.

import { onSubmit } from "../api.js";
import { byId, el, fill } from "../dom.js";
import { address, get } from "./server.js";

export function showSheet(...children) {
  byId("game").hidden = true;
  byId("sheet").hidden = false;
  fill(byId("sheet"), children);
  byId("sheet").focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** A form, and the promise of what `work` returns, once it has been submitted and `work` has not thrown. */
export function asking(children, button, work = () => {}) {
  const form = el("form.stack", children, el("p.error", { role: "alert" }), el("button.primary", button));
  return [form, new Promise((resolve) => onSubmit(form, async (fields) => resolve(await work(fields))))];
}

/** Whether the participant chose `yes`. */
export function confirmed(title, children, yes, no) {
  const dialog = byId("dialog");
  const buttons = [el("button.primary", { value: "yes" }, yes), no && el("button", { autofocus: true }, no)];
  fill(byId("dialog-form"), el("h2", { id: "dialog-title", tabindex: -1, autofocus: !no }, title), children, buttons);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

/** Points an attribute that names a file beside the researcher's page to where that is served. */
function enclose(node, attribute) {
  const [, path, fragment = ""] = /^([^?#]*)[^#]*(#.*)?$/s.exec(node.getAttribute(attribute).trim());
  if (!path || /^([a-z][a-z\d+.-]*:|\/)/i.test(path)) return;
  const name = new URLSearchParams(`name=${path.replace(/[+&]/g, encodeURIComponent)}`).get("name"); // a stray % is no error here
  node.setAttribute(attribute, address("game-data/PregameService/getFile", { name }) + fragment);
}

/** The researcher's own HTML, and never a participant's. Nothing in it may run, load from elsewhere or lead away from the study. */
export function authored(html) {
  const { body } = new DOMParser().parseFromString(html, "text/html");
  for (const node of body.querySelectorAll("script, style, link, meta, base, iframe, object, embed")) node.remove();
  for (const node of body.querySelectorAll("img[src], a[href]")) enclose(node, node.matches("a") ? "href" : "src");
  for (const link of body.querySelectorAll("a[href]")) Object.assign(link, { target: "_blank", rel: "noopener" });
  return el("div.authored", [...body.childNodes]);
}

export const labPage = (name) => get("PregameService/getPage", { name });
