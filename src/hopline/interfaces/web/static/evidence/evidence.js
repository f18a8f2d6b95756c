// One result's evidence: its rows beside their drawing, or a table where there are no paths.
// Nothing here talks to the service, so an MCP client can show it too.

import { meter, table, valuesView } from "../answer/values.js";
import { button, fill, h } from "../dom.js";
import { changesView } from "../history/changes.js";
import { plain } from "../words.js";
import { isNodeRow } from "./chains.js";
import { Explorer } from "./explorer.js";

const MEMORY_COLUMNS = ["text", "entity", "kind", "at", "status", "owner", "id"];

/**
 * `panelFor(node, {hops, onClose, expansion})` gives the panel for a node. `reply` is the text above, whose figures
 * aren't repeated. `last` goes after the result's figures.
 */
export function evidenceView(result, { panelFor, reply, signal, last }) {
  const { tool, rows, values, outcome } = result;
  if (tool === "graph_changes") return [changesView(result), last];
  const hasPaths = rows.every(isNodeRow) && rows.some((row) => row.path.length);
  // An entity that nothing was found for can still be looked at, and walked further from.
  const isAlone = outcome === "not_in_graph" && values.entity?.id && tool !== "recall";
  const more = [valuesView(values, reply), last];
  if (hasPaths || isAlone) return new Explorer(result, { panelFor, more, signal }).element;
  return [rows.length > 0 && listed(result, panelFor), more];
}

function listed({ tool, rows: given }, panelFor) {
  const isMemory = ["recall", "remember", "correct"].includes(tool);
  if (!given.every(isNodeRow))
    return h("section.card.listing", table(given, isMemory ? { columns: MEMORY_COLUMNS } : {}));
  const rows = given.map(({ properties, ...row }) => ({ ...row, ...properties, ...row }));
  const slot = h(".slot");
  const open = (row, { currentTarget }) => {
    const onClose = () => (fill(slot), currentTarget.focus());
    const panel = fill(slot, panelFor(row, { hops: [], onClose })).firstChild;
    panel.addEventListener("keydown", (event) => event.key === "Escape" && onClose());
    panel.focus({ preventScroll: true });
  };
  const isOfOneLabel = rows.length > 1 && rows.every((row) => row.label === rows[0].label);
  const unsaid = ["id", "hops", "path", isOfOneLabel && "label"];
  const columns = [...new Set(rows.flatMap(Object.keys))].filter((name) => !unsaid.includes(name));
  const cell = (row, column) => {
    if (column === "name") return button(".link.name", row.name, (event) => open(row, event));
    if (tool === "rank" && column === "score")
      return h(".scored", meter(row.score / rows[0].score), plain(row.score));
    return null;
  };
  return h("section.listing.with-panel", h(".card", table(rows, { columns, cell })), slot);
}
