// An npm game's own viewer, in a sandboxed frame. It never calls the server: this page relays for it.

import { call, onSubmit } from "../api.js";
import { byId, el, fill, toast } from "../dom.js";
import { addLines, clearLog } from "./log.js";

const MAX_HEIGHT = 4000;

export class Viewer {
  #table;
  #frame = null;
  #isLoaded = false;
  #shown = null;
  #preferences;

  constructor(table) {
    this.#table = table;
    if (!table.game.has_viewer) return;
    this.#preferences = JSON.parse(localStorage.getItem(this.#storageKey) ?? "{}");
    this.#frame = el("iframe.viewer.loading", { src: `/editions/${table.game.id}/frame`, sandbox: "allow-scripts", title: table.game.title });
    addEventListener("message", (event) => {
      if (event.source !== this.#frame.contentWindow) return;
      this.#receive(JSON.parse(event.data)).catch((error) => toast(error.message));
    });
    fill(byId("centre"), this.#frame);
  }

  /** Handle a new view. A viewer that is told of one asks for the state or the log, as suits it. */
  update() {
    const { step, stored, position, seat } = this.#table.view;
    if (!this.#frame || stored === false) {
      this.#shown = null;
      this.show(position.state);
    } else if (this.#isLoaded && this.#shown !== step) {
      if (this.#shown === null && seat !== null) this.#send("player", { index: seat });
      this.#shown === null ? this.show(position.state) : this.#send("state:updated");
      this.#shown = step;
    }
  }

  show(state) {
    this.#frame ? this.#send("state", state) : fill(byId("centre"), el("pre.text.scroll", JSON.stringify(state, null, 1)));
  }

  /** Return a form for typing moves, if the game has no viewer. */
  controls() {
    if (this.#frame) return [];
    const form = el("form.pair.grow", el("input", { name: "move", required: true, "aria-label": "Your move", placeholder: "A move, as text or JSON" }), el("button.option", "Move"));
    onSubmit(form, ({ move: { value } }) => this.#table.move(/^\s*[[{"\d]/.test(value) ? JSON.parse(value) : value));
    return form;
  }

  get #storageKey() {
    return `preferences of ${this.#table.game.game}`;
  }

  #send(name, data) {
    this.#frame.contentWindow.postMessage({ name, data }, "*");
  }

  async #receive({ name, data }) {
    const table = this.#table;
    switch (name) {
      case "frame:loaded":
        [this.#isLoaded, this.#shown] = [true, null];
        this.#send("theme", { dark: matchMedia("(prefers-color-scheme: dark)").matches });
        this.#send("preferences", this.#preferences);
        return this.update();
      case "frame:failed":
        return fill(byId("centre"), el("p.banner", `The game's viewer did not start: ${data}`));
      case "frame:height":
        return this.#frame.style.setProperty("--height", `${Math.min(Number(data), MAX_HEIGHT)}px`);
      case "ready":
        return this.#frame.classList.remove("loading");
      case "move":
        return (await table.move(data)) || this.show(table.view.position.state);
      case "fetchState":
        return this.show((table.earlier ?? table.view).position.state);
      case "fetchLog": {
        const span = { start: Number(data.start), ...(Number.isInteger(data.end) && { end: data.end }) };
        return this.#send("gamelog", { ...span, data: await call("GET", `${table.path}/engine-log?${new URLSearchParams(span)}`) });
      }
      case "addLog":
        return addLines([data].flat());
      case "replaceLog":
        clearLog();
        return addLines([data].flat());
      case "update:preference":
        this.#preferences = { ...this.#preferences, [data.name]: data.value };
        localStorage.setItem(this.#storageKey, JSON.stringify(this.#preferences));
        return this.#send("preferences", this.#preferences);
    }
  }
}
