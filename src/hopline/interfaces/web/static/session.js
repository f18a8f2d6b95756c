// What the service says of the caller and the graph: who is asking, and with which tools.

import { callTool, get } from "./api.js";

const MOST_CENTRAL = 10;

export const session = { tools: new Map() };

export async function refreshSession(signal) {
  // In turn, since the first says best why a graph can't be opened.
  const start = await get("page/start", signal);
  const { tools } = await get("v1/tools", signal);
  Object.assign(session, start, { tools: new Map(tools.map((tool) => [tool.name, tool])) });
}

export const hasTool = (name) => session.tools.has(name);

/** The JSON schema of one argument of a tool, if it takes it. */
export const argumentOf = (tool, name) => session.tools.get(tool)?.arguments.properties[name];

/** The entities that most rests on, by the pack's own measure where it has one. */
export async function loadBearing(signal) {
  for (const tool of ["load_bearing", "rank"].filter(hasTool)) {
    const result = await callTool(tool, argumentOf(tool, "limit") ? { limit: MOST_CENTRAL } : {}, signal);
    if (result.rows.length) return result;
  }
  return null;
}
