// The MCP client that shows this app, which it talks to in JSON-RPC over postMessage.

const PROTOCOL_VERSION = "2026-01-26";
const METHOD_NOT_FOUND = -32601;
const HANDSHAKE_ID = 1;
const ANSWERED = ["ping", "ui/resource-teardown"];

const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

export const notify = (name, params = {}) => send({ method: `ui/notifications/${name}`, params });

/** `handlers` has a function for each notification that matters, by the last part of its name. */
export function connect(handlers) {
  addEventListener("message", ({ source, data }) => {
    if (source !== parent || data?.jsonrpc !== "2.0") return;
    const { id, method, params, result } = data;
    if (!method && id === HANDSHAKE_ID && result) {
      handlers["host-context-changed"](result.hostContext ?? {});
      notify("initialized");
    } else if (method && id === undefined) handlers[method.replace("ui/notifications/", "")]?.(params);
    else if (ANSWERED.includes(method)) send({ id, result: {} });
    else if (method) send({ id, error: { code: METHOD_NOT_FOUND, message: `${method} is not supported.` } });
  });
  const appInfo = { name: "hopline", version: document.documentElement.dataset.version };
  const params = { appInfo, appCapabilities: {}, protocolVersion: PROTOCOL_VERSION };
  send({ id: HANDSHAKE_ID, method: "ui/initialize", params });
}
