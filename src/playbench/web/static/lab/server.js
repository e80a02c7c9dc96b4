// Who the participant is, and calling the server in their name.

import { byId } from "../dom.js";

const query = new URLSearchParams(location.search);
const random = (bytes) => [...crypto.getRandomValues(new Uint8Array(bytes))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
export const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

const unstored = new Map();

/** Read or write a value that outlasts a reload, unless the browser forbids storing it. */
function storedValue(key, value, storage = "localStorage") {
  if (value !== undefined) unstored.set(key, value);
  try {
    if (value !== undefined) window[storage].setItem(`playbench-lab ${key}`, JSON.stringify(value));
    return JSON.parse(window[storage].getItem(`playbench-lab ${key}`));
  } catch {
    return unstored.get(key);
  }
}

/** A key from the researcher's pages, or a plan's name, as links for the Rule Game client have it. */
export const study = { study: query.get("study") ?? "", exp: query.get("exp") ?? ("demo" in document.body.dataset ? "demo" : "") };
/** MTurk's id for this piece of work, or Prolific's. */
export const assignmentId = query.get("assignmentId") ?? query.get("SESSION_ID") ?? "";
const fromProlific = query.get("PROLIFIC_PID") && `prolific-${query.get("STUDY_ID") || "study"}-${query.get("PROLIFIC_PID")}`;
const givenId = query.get("workerId") || fromProlific;
/** Whether the link has a place for an id, but none in it. With a random id, such a person could not be paid. */
export const lacksId = !givenId && (query.has("workerId") || query.has("PROLIFIC_PID"));

// The link for anyone may be opened on a shared computer, so its random id belongs to one visit in one tab.
// The address is marked once the visit begins, which tells a reload from the link being opened again.
const inTab = (id) => storedValue(`visit ${study.study || study.exp}`, id, "sessionStorage");
const isReload = query.has("visit") && inTab();
export const playerId = givenId || isReload || inTab(`anon-${random(6)}`);
/** The random id of whoever last began the study in this browser, and has not finished. */
export const unfinished = (id) => (givenId ? null : storedValue(`id ${study.study || study.exp}`, id));
export const earlierId = isReload ? null : unfinished();

export function beginVisit(id) {
  if (givenId) return;
  inTab(id);
  query.set("visit", "1");
  history.replaceState(null, "", `?${query}`);
}

export const persisted = (key, value) => storedValue(`${key} ${playerId}`, value);
/** Read or write what they have typed and not yet sent. It goes when the tab is closed. */
export const draft = (key, value) => storedValue(`${key} ${playerId}`, value, "sessionStorage");
const token = persisted("token") || persisted("token", random(24));

/** Return a URL with the token in it, for what can send no header: a picture, or a link. */
export const address = (path, fields) => `/lab/${path}?${new URLSearchParams({ playerId, token, ...fields })}`;

let onDeleted;
/** Resolves when the server no longer knows the participant. The call that found that out is never answered. */
export const deleted = new Promise((resolve) => (onDeleted = resolve));

/** Call the server, retrying until it answers. A move that is sent twice is made once. */
async function send(method, path, fields) {
  const url = `/lab/game-data/${path.includes("/") ? path : `GameService2/${path}`}`;
  for (let wait = 0.5; ; wait = Math.min(2 * wait, 4)) {
    const form = new URLSearchParams({ playerId, ...fields }); // read anew, for a field that tells the time
    const options = { method, headers: { Authorization: `Bearer ${token}` }, signal: AbortSignal.timeout(30_000) };
    const response = await (method === "GET" ? fetch(`${url}?${form}`, options) : fetch(url, { ...options, body: form })).catch(() => null);
    const reply = response && response.status < 500 && response.status !== 429 && (await response.json().catch(() => null));
    const isAnswered = Boolean(reply) && !reply.errmsg?.startsWith("The server cannot reach");
    byId("offline").hidden = isAnswered;
    if (reply?.unknownPlayer) return new Promise(() => onDeleted());
    if (isAnswered) return response.ok ? reply : { error: true, errmsg: reply.detail };
    await sleep(wait);
  }
}

export const get = (path, fields) => send("GET", path, fields);
export const post = (path, fields) => send("POST", path, fields);

/** Keep what is typed in a form through a reload, and return a function that drops the copy. */
export function keepDraft(form, key) {
  for (const [name, value] of Object.entries(draft(key) ?? {})) if (form.elements[name]) form.elements[name].value = value;
  form.addEventListener("input", () => draft(key, Object.fromEntries(new FormData(form))));
  return () => draft(key, null);
}

/** Return a call's reply, or throw if it is a refusal. */
export async function requireOk(call) {
  const reply = await call;
  if (reply.error) throw new Error(reply.errmsg);
  return reply;
}

/**
 * The WebSocket that brings news of the partner. It dispatches `READY`, `CHAT` and `CLOSED`, and reconnects when
 * dropped.
 */
export class PartnerSocket extends EventTarget {
  #socket;

  open() {
    this.#socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/lab/websocket/watchPlayer`);
    this.#socket.onopen = () => this.#socket.send(`IAM ${playerId} ${token}`);
    this.#socket.onclose = () => {
      this.dispatchEvent(new Event("CLOSED"));
      setTimeout(() => this.open(), 2000);
    };
    this.#socket.onmessage = ({ data }) => {
      const [word] = data.split(" ", 1);
      this.dispatchEvent(new CustomEvent(word, { detail: data.slice(word.length + 1) }));
    };
  }

  /** Resolve when the partner has done something, or after a while, in case the news was lost. */
  news(seconds) {
    return new Promise((resolve) => {
      this.addEventListener("READY", resolve, { signal: AbortSignal.timeout(1000 * seconds) });
      setTimeout(resolve, 1000 * seconds);
    });
  }
}
