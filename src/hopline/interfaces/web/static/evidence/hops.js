// What is known of a hop beside its ends: where it was asserted, and whether it is inferred or asynchronous.

import { h } from "../dom.js";
import { relation } from "../words.js";

const MOST_CITED = 3;

export const edgeKey = (hop) => JSON.stringify([hop.source_id, hop.type, hop.target_id]);

/** A result's rows, with `citations` on each hop of their paths. */
export function citedRows({ rows, citations = [] }) {
  const byEdge = Map.groupBy(citations, edgeKey);
  const cite = (path) => path.map((hop) => ({ ...hop, citations: byEdge.get(edgeKey(hop)) ?? [] }));
  return rows.map((row) => ({ ...row, path: cite(row.path), ...(row.also && { also: row.also.map(cite) }) }));
}

export const isInferred = (hop) => hop.inferred === true;

export const marksOf = (hop) => ["inferred", "asynchronous"].filter((mark) => hop[mark]);

export const placeOf = ({ file, line }) => (line == null ? file : `${file}:${line}`);

/** A file and line. A long path gives up its start, since its end says most. */
export function citationView(citation) {
  const place = placeOf(citation);
  return h(
    "span.citation",
    h("code", { title: place }, h("bdi", place)),
    citation.via && h("span.via", { title: citation.via }, `via ${citation.via}`),
  );
}

/** Each hop on a line of its own, over the places that assert it. */
export function hopList(hops) {
  const item = (hop) => {
    const cited = hop.citations ?? [];
    return h(
      "li",
      h(
        "p",
        h("bdi", hop.source),
        h("span.arrow", ` ${relation(hop.type)} `),
        h("bdi", hop.target),
        marksOf(hop).map((mark) => [" ", h("span.tag", mark)]),
      ),
      cited.slice(0, MOST_CITED).map(citationView),
      cited.length > MOST_CITED && h("span.muted", `and ${cited.length - MOST_CITED} more`),
    );
  };
  return h("ol.hops", hops.map(item));
}
