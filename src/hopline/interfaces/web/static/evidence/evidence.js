// One call's evidence: its rows beside their drawing, or a table where there are no paths.

import { depthOf } from "../answer/reruns.js";
import { rowsView } from "../answer/rows.js";
import { meter, table, valuesView } from "../answer/values.js";
import { button, fill, h } from "../dom.js";
import { plain } from "../words.js";
import { isNodeRow, pathsOf } from "./chains.js";
import { Drawing } from "./drawing.js";
import { Network } from "./network.js";
import { groupPanel, nodePanel } from "./panel.js";

const MOST_PINNED_NEIGHBOURS = 8;
const MEMORY_COLUMNS = ["text", "entity", "kind", "at", "status", "owner", "id"];

/** `last` goes after the result's figures, which is beside the rows where there is a drawing. */
export function evidenceView(step, actions, last) {
  const { rows, values, outcome } = step.result;
  const hasPaths = rows.every(isNodeRow) && rows.some((row) => row.path.length);
  // An entity that nothing was found for can still be looked at, and walked further from.
  const isAlone = outcome === "not_in_graph" && values.entity?.id && step.tool !== "recall";
  const more = [valuesView(values, actions.reply), last];
  return hasPaths || isAlone ? drawn(step, actions, more) : [rows.length > 0 && listed(step, actions), more];
}

function drawn(step, { rerun, go, signal }, more) {
  const { result } = step;
  const network = new Network(result);
  const slot = h(".slot");
  let [chosen, opened] = [[], null];

  const hopsOf = (row) => (row ? pathsOf(row).flat() : []);
  const point = (hops) => drawing.light(hops.length ? hops : chosen);
  const close = () => {
    fill(slot);
    drawing.select(null);
    drawing.focus(opened);
  };
  const open = (id, panel) => {
    opened = id;
    drawing.select(id);
    fill(slot, panel).firstChild.focus({ preventScroll: true });
    drawing.reveal(id);
  };
  const pin = (nodes) => {
    for (const { id } of nodes) drawing.pinned.add(id);
    drawing.draw();
  };
  const onExpand = (node, rows) => {
    const fresh = network.expand(node.id, rows);
    pin([...network.lineage(node.id), ...fresh.slice(0, MOST_PINNED_NEIGHBOURS)]);
    drawing.reveal(fresh[0]?.id);
    return fresh.length;
  };
  const onNode = (node) => open(node.id, nodePanel(node, { onClose: close, onExpand, go, signal }));
  const onMember = (node) => (pin(network.lineage(node.id)), onNode(node));
  const onGroup = (members) => open(members[0].id, groupPanel(members, { onClose: close, onNode: onMember }));
  const onPoint = (node) => point(node ? network.hopsTo(node.id) : []);
  const drawing = new Drawing(network, { onNode, onGroup, onPoint }, signal);

  const onChoose = (row) => {
    drawing.light((chosen = hopsOf(row)));
    if (row) drawing.reveal(row.id);
  };
  const onRow = (row) => (point(hopsOf(row)), drawing.pan(row?.id));
  const rows = result.rows.length > 0 && rowsView(result, { onPoint: onRow, onChoose });
  return h(
    rows ? "section.evidence" : "section.evidence.alone",
    { "aria-label": "Evidence", onkeydown: (event) => event.key === "Escape" && slot.firstChild && close() },
    rows,
    h(
      ".beside",
      h("figure.card", h("figcaption", drawing.legend, depthControl(step, rerun)), drawing.element),
      more,
    ),
    slot,
  );
}

function listed({ tool, result: { rows: given } }, { go, signal }) {
  const isMemory = ["recall", "remember", "correct"].includes(tool);
  if (!given.every(isNodeRow))
    return h("section.card.listing", table(given, isMemory ? { columns: MEMORY_COLUMNS } : {}));
  const rows = given.map(({ properties, ...row }) => ({ ...row, ...properties, ...row }));
  const slot = h(".slot");
  const open = (row, { currentTarget }) => {
    const onClose = () => (fill(slot), currentTarget.focus());
    const panel = fill(slot, nodePanel(row, { onClose, go, signal })).firstChild;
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

function depthControl(step, rerun) {
  const depth = depthOf(step);
  if (!depth) return null;
  // Some tools walk very deep by default, and depths past the furthest row all give the same answer.
  const furthest = Math.max(depth.least, ...step.result.rows.map((row) => row.path.length));
  const fewer = step.result.rows.length ? Math.min(depth.now - 1, furthest) : depth.now - 1;
  const stepper = (sign, id, label, to) => {
    const isAllowed = depth.least <= to && to <= depth.most;
    // Not `disabled`, which would drop the focus at the last press.
    return button("", sign, () => isAllowed && rerun({ depth: to }), {
      id,
      "aria-label": label,
      "aria-disabled": String(!isAllowed),
    });
  };
  return h(
    ".depth",
    { role: "group", "aria-label": "Depth" },
    h("span.muted", "Depth"),
    stepper("−", "shallower", "One hop fewer", fewer),
    h("output", String(depth.now)),
    stepper("+", "deeper", "One hop more", depth.now + 1),
  );
}
