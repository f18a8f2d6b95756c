// Talks to the service. Paths are relative, so the page works under a proxy's prefix.

import { readLink } from "./link.js";

const TOKEN_KEY = "hopline-token";
// A slow call is no fault, so there is no deadline. While one is under way, the service must still show life.
const PROBE_EVERY_MS = 5000;
const PROBE_PATIENCE_MS = 10_000;
const UNREACHABLE = "The service can't be reached. Is hopline serve still running?";
const GATEWAY_STATUSES = [502, 503, 504];

export class Failure extends Error {
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

/** The token lasts as long as the tab, and never goes into a link. */
export const token = {
  get: () => sessionStorage.getItem(TOKEN_KEY),
  set: (value) => sessionStorage.setItem(TOKEN_KEY, value),
  forget: () => sessionStorage.removeItem(TOKEN_KEY),
};

/** Fires `unauthorized` whenever the service turns the token down, whichever request it was. */
export const service = new EventTarget();

export const get = (path, signal) => send(path, undefined, signal, (response) => response.json());
export const post = (path, body, signal) => send(path, body, signal, (response) => response.json());
export const callTool = (name, given, signal) =>
  post(`v1/tools/${encodeURIComponent(name)}?${queryOf()}`, given, signal);

/** A query string that also names the moment that the page is showing, if it is in the past. */
export function queryOf(parts = {}) {
  const { asOf } = readLink();
  return new URLSearchParams(asOf ? { ...parts, as_of: asOf } : parts);
}

/** Gives each step to `onStep` as it arrives, and then the answer. */
export function ask(question, onStep, signal) {
  return send(`page/ask?${queryOf()}`, question, signal, async (response) => {
    for await (const { event, data } of eventsIn(response)) {
      if (event === "step") onStep(data);
      if (event === "answer") return data;
      if (event === "error") throw new Failure(data.detail, 503);
    }
    throw new Failure("The connection closed before the answer came.");
  });
}

async function send(path, body, leaving, read) {
  const headers = token.get() ? { Authorization: `Bearer ${token.get()}` } : {};
  const sending = body && { method: "POST", body: JSON.stringify(body) };
  if (sending) headers["Content-Type"] = "application/json";
  const frozen = new AbortController();
  const signal = AbortSignal.any([frozen.signal, leaving].filter(Boolean));
  const probing = setInterval(async () => (await isFrozen()) && frozen.abort(), PROBE_EVERY_MS);
  try {
    const response = await fetch(path, { headers, signal, ...sending });
    if (!response.ok) throw await failureOf(response);
    return await read(response);
  } catch (error) {
    if (leaving?.aborted || error instanceof Failure) throw error;
    throw new Failure(frozen.signal.aborted ? "The service has stopped answering." : UNREACHABLE);
  } finally {
    clearInterval(probing);
  }
}

async function isFrozen() {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), PROBE_PATIENCE_MS);
  await fetch("health", { signal: late.signal }).catch(() => null);
  clearTimeout(timer);
  return late.signal.aborted;
}

async function failureOf(response) {
  const { status } = response;
  const { detail } = await response.json().catch(() => ({}));
  if (status === 401) service.dispatchEvent(new Event("unauthorized"));
  const fromProxy = GATEWAY_STATUSES.includes(status)
    ? UNREACHABLE
    : `The service answered with status ${status}.`;
  return new Failure(detail ?? fromProxy, status);
}

async function* eventsIn(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let [rest, event] = ["", ""];
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop();
    for (const line of lines) {
      if (line.startsWith("event: ")) event = line.slice("event: ".length);
      if (line.startsWith("data: ")) yield { event, data: JSON.parse(line.slice("data: ".length)) };
    }
  }
}
