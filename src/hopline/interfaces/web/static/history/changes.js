// The rows of graph_changes: what was added, removed and changed, each with the line that says so.

import { h, someOf } from "../dom.js";
import { citationView, edgeKey, marksOf } from "../evidence/hops.js";
import { badge } from "../states.js";
import { counted, plain, relation, spaced } from "../words.js";

const TONES = { added: "good", removed: "bad", changed: "info" };
const FIRST_FEW = 25;

export function changesView({ rows, values, citations }) {
  const cited = Map.groupBy(citations, edgeKey);
  const item = (row) => {
    const [citation] = (row.kind === "edge" && cited.get(edgeKey(row))) || [];
    return h("li", h("p.statement", subject(row)), differences(row), citation && citationView(citation));
  };
  const section = ([change, members]) => {
    const { nodes, edges } = values[change];
    const counts = [nodes && counted(nodes, "entity", "entities"), edges && counted(edges, "edge")];
    return h(
      "section.card.changes",
      h("h2", badge(TONES[change], change), h("span.muted", counts.filter(Boolean).join(" and "))),
      someOf(h("ul"), members, FIRST_FEW, item),
    );
  };
  return [...Map.groupBy(rows, (row) => row.change)].map(section);
}

function subject(row) {
  if (row.kind === "node") return [h("strong.name", row.name), h("span.tag", row.label)];
  return [
    h("strong.name", row.source),
    h("span.arrow", `${relation(row.type)} →`),
    h("strong.name", row.target),
    marksOf(row).map((mark) => h("span.tag", mark)),
  ];
}

function differences({ before, after }) {
  if (!before) return null;
  const line = (name, old, now) =>
    h("p", h("span.muted", `${spaced(name)} `), h("del", plain(old) || "none"), " → ", plain(now) || "none");
  // Parallel edges come as two lists, since there is no telling which became which.
  if (Array.isArray(before)) return line("edges", before, after);
  return Object.keys(before).map((name) => line(name, before[name], after[name]));
}
