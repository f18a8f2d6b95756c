// Talks to the service. Paths are relative, so the page works under a proxy's prefix.

const TOKEN_KEY = "hopline-token";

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

export const get = async (path, signal) => (await send(path, undefined, signal)).json();
export const post = async (path, body, signal) => (await send(path, body, signal)).json();
export const callTool = (name, given, signal) => post(`v1/tools/${encodeURIComponent(name)}`, given, signal);

/** Gives each step to `onStep` as it arrives, and then the answer. */
export async function ask(question, onStep, signal) {
  const response = await send("v1/ask/stream", question, signal);
  for await (const { event, data } of eventsIn(response)) {
    if (event === "step") onStep(data);
    if (event === "answer") return data;
    if (event === "error") throw new Failure(data.detail, 503);
  }
  throw new Failure("The connection closed before the answer came.");
}

async function send(path, body, signal) {
  const headers = token.get() ? { Authorization: `Bearer ${token.get()}` } : {};
  const sending = body && { method: "POST", body: JSON.stringify(body) };
  if (sending) headers["Content-Type"] = "application/json";
  const response = await fetch(path, { headers, signal, ...sending }).catch((error) => {
    throw signal?.aborted
      ? error
      : new Failure("The service can't be reached. Is hopline serve still running?");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Failure(
    problem.detail ?? `The service answered with status ${response.status}.`,
    response.status,
  );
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
