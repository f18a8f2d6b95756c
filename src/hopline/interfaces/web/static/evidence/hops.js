// What is known of a hop beside its ends: where it was asserted, and whether it is inferred or asynchronous.

import { h } from "../dom.js";
import { relation } from "../words.js";

export const edgeKey = (hop) => JSON.stringify([hop.source_id, hop.type, hop.target_id]);

/**
 * A result's rows, with `citations` on each hop. Where the tool didn't count the result's `plumbing`, such as a
 * Kubernetes Service, the edges into and out of it are one hop, whose `parts` they are.
 */
export function citedRows({ rows, citations = [], plumbing = [] }) {
  const byEdge = Map.groupBy(citations, edgeKey);
  const cite = (path) => path.map((hop) => ({ ...hop, citations: byEdge.get(edgeKey(hop)) ?? [] }));
  return rows.map((row) => {
    const read = (path) => (row.hops < path.length ? acrossPlumbing(cite(path), plumbing) : cite(path));
    return { ...row, path: read(row.path), ...(row.also && { also: row.also.map(read) }) };
  });
}

function acrossPlumbing(path, labels) {
  const leadsInto = (one, other) =>
    one.target_id === other.source_id && labels.includes(one.target_id.split(":")[0]);
  const hops = [];
  for (const hop of path) {
    if (hops.length && leadsInto(hops.at(-1), hop)) hops.push(joined(hops.pop(), hop));
    else if (hops.length && leadsInto(hop, hops.at(-1))) hops.push(joined(hop, hops.pop()));
    else hops.push(hop);
  }
  return hops;
}

const partsOf = (hop) => hop.parts ?? [hop];

const joined = (first, second) => ({
  ...first,
  target: second.target,
  target_id: second.target_id,
  inferred: first.inferred || second.inferred,
  asynchronous: first.asynchronous || second.asynchronous,
  parts: [...partsOf(first), ...partsOf(second)],
});

export const isInferred = (hop) => hop.inferred === true;

export const marksOf = (hop) => ["inferred", "asynchronous"].filter((mark) => hop[mark]);

export const placeOf = ({ file, line }) => (line == null ? file : `${file}:${line}`);

/** A file's path on one line. A long one gives up its start, since its end says most. */
export const pathView = (path) => h("code.path", { title: path }, h("bdi", path));

export const citationView = (citation) => pathView(placeOf(citation));

/** Each hop on a line of its own, over the places that assert it. */
export function hopList(hops) {
  const item = (hop) => {
    const cited = hop.citations ?? [];
    const settings = [...new Set(cited.map((each) => each.via).filter(Boolean))];
    const notes = [
      marksOf(hop).map((mark) => h("span.tag", mark)),
      settings.length > 0 && h("span.via", `via ${settings.join(", ")}`),
    ];
    return h(
      "li",
      h("p", h("bdi", hop.source), h("span.arrow", ` ${relation(hop.type)} `), h("bdi", hop.target)),
      h("p.notes", notes),
      cited.map(citationView),
    );
  };
  return h("ol.hops", hops.flatMap(partsOf).map(item));
}
