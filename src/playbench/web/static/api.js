// Calling the server.

import { byId, toast } from "./dom.js";

/** Return the reply, or throw an error with the server's own sentence and its `status`. `options` are for `fetch`. */
export async function call(method, path, body, options = {}) {
  const headers = { "Content-Type": "application/json", "X-Playbench-Page": "1" };
  const response = await fetch(path, { method, headers, body: JSON.stringify(body), ...options }).catch(() => {
    throw new Error("The server cannot be reached just now.");
  });
  const reply = await response.json().catch(() => ({ detail: `The server answered with status ${response.status}.` }));
  if (!response.ok) throw Object.assign(new Error(reply.detail), { status: response.status });
  return reply;
}

/** Have `work` answer a form's submissions, one at a time. Its errors are shown in the form. */
export function onSubmit(form, work) {
  let isBusy = false;
  const notice = form.querySelector(".error");
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    notice?.replaceChildren();
    try {
      await work(form.elements);
    } catch (error) {
      notice ? notice.append(error.message) : toast(error.message);
    }
    isBusy = false;
  };
}

/** Ask the visitor for a name if they have none, and resolve to whether they now have one. */
export function requireName() {
  if (document.body.dataset.user) return Promise.resolve(true);
  const dialog = byId("naming");
  onSubmit(dialog.querySelector("form"), async (fields) => {
    const { name } = await call("POST", "/api/guests", { name: fields.name.value });
    document.body.dataset.user = byId("who").textContent = name;
    dialog.close();
  });
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(Boolean(document.body.dataset.user))));
}
