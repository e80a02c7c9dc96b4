// Forms, dates and buttons that work by their attributes alone.

import { call, onSubmit } from "./api.js";
import { toast } from "./dom.js";

const back = document.referrer.startsWith(`${location.origin}/`) ? document.referrer : "/";

// A form with `data-call="POST /api/..."` sends its fields there as JSON. Then it goes to `data-then`, or says `data-done`.
for (const form of document.querySelectorAll("form[data-call]")) {
  onSubmit(form, async (fields) => {
    const named = [...fields].filter((field) => field.name);
    const values = named.map((field) => [field.name, field.type === "checkbox" ? field.checked : field.value]);
    await call(...form.dataset.call.split(" "), Object.fromEntries(values));
    const { then, done } = form.dataset;
    then ? location.assign(then === "back" ? back : then) : toast(done);
  });
}

// A `time` is put into the visitor's own zone and style.
for (const time of document.querySelectorAll("time[datetime]")) {
  time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

// A button with `data-copy` puts that text on the clipboard.
document.addEventListener("click", async ({ target }) => {
  if (!target.dataset?.copy) return;
  try {
    await navigator.clipboard.writeText(target.dataset.copy);
    toast("Copied.");
  } catch {
    // There is no clipboard without HTTPS.
    getSelection().selectAllChildren(target.previousElementSibling);
    toast(document.execCommand("copy") ? "Copied." : "It is selected. Copy it as you usually do.");
  }
});
