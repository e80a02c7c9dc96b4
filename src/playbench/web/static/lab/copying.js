// A button with `data-copy` puts that text on the clipboard.

import { toast } from "../dom.js";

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
