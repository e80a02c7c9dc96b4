// Inside the sandboxed frame: start an npm game's viewer, and pass its events to and from the table's page.
// This is a classic script, because a frame with no origin cannot load a module.
"use strict";

(() => {
  const FROM_VIEWER = ["ready", "move", "fetchState", "fetchLog", "addLog", "replaceLog", "replay:info", "player:clicked", "update:preference"];
  const post = (name, data) => parent.postMessage(JSON.stringify({ name, data }), "*");
  try {
    const viewer = window[document.body.dataset.variable].launch("#app");
    for (const name of FROM_VIEWER) viewer.on(name, (data) => post(name, data));
    addEventListener("message", (event) => event.source === parent && viewer.emit(event.data.name, event.data.data));
    new ResizeObserver(() => post("frame:height", document.documentElement.offsetHeight)).observe(document.documentElement);
    post("frame:loaded");
  } catch (error) {
    post("frame:failed", String(error));
  }
})();
