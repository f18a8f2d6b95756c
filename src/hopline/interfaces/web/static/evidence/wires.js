// The edges between boxes, with their arrowheads.

import { svg } from "../dom.js";
import { relation } from "../words.js";
import { edgeKey } from "./network.js";

const HEAD = 6;
const BULGE = 30;

/** One wire for each pair of boxes and direction: `{from, to, hops}`. */
export function wiresOf(network, boxOf) {
  const wires = new Map();
  for (const hop of network.edges.values()) {
    const [from, to] = [boxOf.get(hop.source_id), boxOf.get(hop.target_id)];
    if (!from || !to || from === to) continue;
    const key = JSON.stringify([from.members[0].id, to.members[0].id]);
    if (!wires.has(key)) wires.set(key, { from, to, hops: [] });
    wires.get(key).hops.push(hop);
  }
  return [...wires.values()].map((wire) => ({ ...wire, keys: new Set(wire.hops.map(edgeKey)) }));
}

/** The words on a wire. The commonest relation goes without, and the legend names it. */
export function captionOf(wire, usual) {
  const types = [...new Set(wire.hops.map((hop) => hop.type))];
  return types.length === 1 && types[0] === usual ? "" : types.map(relation).join(", ");
}

export function drawWire(wire, caption) {
  const { from, to, hops } = wire;
  const [leaves, enters] = from.x === to.x ? [1, 1] : from.x < to.x ? [1, -1] : [-1, 1];
  const side = (box, way) => box.x + (way > 0 ? box.width : 0);
  const [start, tip] = [side(from, leaves), side(to, enters) + enters];
  const end = tip + enters * HEAD;
  const pull = from.x === to.x ? BULGE : Math.min(Math.abs(end - start) / 2, 60);
  const curve = `M${start},${from.y} C${start + leaves * pull},${from.y} ${end + enters * pull},${to.y} ${end},${to.y}`;
  const far = from.x > to.x ? from : to;
  return svg(
    hops.every((hop) => hop.isExtra) ? "g.wire.extra" : "g.wire",
    svg("path.line", { d: curve, "stroke-width": Math.min(1.25 + Math.log10(hops.length), 3) }),
    svg("path.head", { d: `M${tip},${to.y} L${end},${to.y - 3.5} V${to.y + 3.5} Z` }),
    caption && from.x !== to.x && svg("text", { x: far.x - HEAD - 2, y: far.y - 6 }, caption),
  );
}
