// Tables and figures, for whatever a result holds that isn't a chain of hops.

import { h } from "../dom.js";
import { isEmpty, plain, spaced } from "../words.js";
import { unbroken } from "./reply.js";

// The reply or a notice has said these.
const SAID = [
  "entity",
  "source",
  "target",
  "direction",
  "label",
  "affected",
  "has_rota",
  "by_hops",
  "weighted_by",
  "live",
  "unverified",
  "query",
];

/** `cell(row, column)` may give an element in place of a cell's text. */
export function table(rows, { columns = [...new Set(rows.flatMap(Object.keys))], cell = () => null } = {}) {
  const shown = columns.filter((column) => rows.some((row) => !isEmpty(row[column])));
  const kind = (column) => (rows.every((row) => typeof (row[column] ?? 0) === "number") ? ".figure" : "");
  const kinds = new Map(shown.map((column) => [column, kind(column)]));
  const line = (row) =>
    h(
      "tr",
      shown.map((column) => h(`td${kinds.get(column)}`, cell(row, column) ?? plain(row[column]))),
    );
  const head = h(
    "tr",
    shown.map((column) => h(`th${kinds.get(column)}`, { scope: "col" }, spaced(column))),
  );
  return h(".scroller", h("table", h("thead", head), h("tbody", rows.map(line))));
}

export const meter = (share) => h("span.meter", h("span", { style: { width: `${100 * (share || 0)}%` } }));

export function pairs(entries) {
  return h(
    "dl.pairs",
    entries.map(([name, value]) =>
      h("div", h("dt", spaced(name)), h("dd", value instanceof Node ? value : unbroken(plain(value)))),
    ),
  );
}

export function valuesView(values, reply) {
  const isTable = (value) => Array.isArray(value) && value.every((item) => item?.constructor === Object);
  // `owner_count` adds nothing beside a whole list of `owners`, or of none.
  const listFor = (name) => values[name.replace(/_count$/, "")] ?? values[name.replace(/_count$/, "s")] ?? [];
  const isRepeated = (name) => name.endsWith("_count") && values[name] === listFor(name).length;
  const isListed = (value) =>
    Array.isArray(value) &&
    value.length > 1 &&
    reply.includes(`${value.slice(0, -1).join(", ")} and ${value.at(-1)}`);
  const isInLegend = (name, value) =>
    name === "relations" && typeof value[0] === "string" && value.length === 1;
  const isSaid = (name, value) => SAID.includes(name) || isListed(value) || isInLegend(name, value);
  const entries = Object.entries(values).filter(
    ([name, value]) => !isEmpty(value) && !isSaid(name, value) && !isRepeated(name),
  );
  const figures = entries.filter(([, value]) => !isTable(value));
  const tables = entries.filter(([, value]) => isTable(value));
  return (
    entries.length > 0 &&
    h(
      ".values",
      figures.length > 0 && h("section.card.figures", { "aria-label": "Figures" }, pairs(figures)),
      tables.map(([name, rows]) =>
        h(
          "section.card",
          h("h2.eyebrow", spaced(name)),
          table(rows, { columns: columnsOf(rows), cell: contactsCell }),
        ),
      ),
    )
  );
}

/** `contacts` names the members again, with how to reach them. */
function columnsOf(rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const unsaid = ["id", "path", "hops", columns.includes("contacts") && "members"];
  return columns.filter((name) => !unsaid.includes(name));
}

function contactsCell(row, column) {
  const line = (contact) => h("p", unbroken(plain(contact)));
  return column === "contacts" && Array.isArray(row.contacts) ? row.contacts.map(line) : null;
}
