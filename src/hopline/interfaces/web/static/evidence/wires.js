// The edges between boxes, with their arrowheads.

import { svg } from "../dom.js";
import { relation } from "../words.js";
import { BULGE, captionWidth } from "./geometry.js";
import { edgeKey, isInferred } from "./hops.js";

export const HEAD = 6;
const LAST_TURN = 56;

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
function wordsOn(wire, usual) {
  const types = [...new Set(wire.hops.map((hop) => hop.type))];
  const words = types.length === 1 && types[0] === usual ? [] : types.map(relation);
  return [...words, ...(wire.hops.every((hop) => hop.asynchronous) ? ["async"] : [])];
}

/** Sets each wire's `caption`. Those whose words would go beside the same box share them. */
export function setCaptions(wires, usual, besideOf) {
  for (const sharing of Map.groupBy(wires, (wire) => besideOf(wire) ?? wire).values()) {
    const caption = [...new Set(sharing.flatMap((wire) => wordsOn(wire, usual)))].join(", ");
    for (const wire of sharing) wire.caption = wordsOn(wire, usual).length ? caption : "";
  }
}

/** The one of a wire's boxes that is further from the start, or null if they are in one column. */
export function furtherOf({ from, to }) {
  const lead = from.members[0].distance - to.members[0].distance;
  return lead > 0 ? from : lead < 0 ? to : null;
}

export function drawWire(wire) {
  const { from, to, caption } = wire;
  const [leaves, enters] = from.x === to.x ? [1, 1] : from.x < to.x ? [1, -1] : [-1, 1];
  const side = (box, way) => box.x + (way > 0 ? box.width : 0);
  const [start, tip] = [side(from, leaves), side(to, enters) + enters];
  const end = tip + enters * HEAD;
  // Where there is room, the wire runs level under its caption, which sits beside the further box.
  const level = caption ? Math.max(0, Math.min(captionWidth(caption), Math.abs(end - start) - BULGE)) : 0;
  // One that skips columns stays level until the last gap, clear of the boxes that lead to the same place.
  const skip =
    Math.abs(from.members[0].distance - to.members[0].distance) > 1
      ? Math.abs(end - start) - level - LAST_TURN
      : 0;
  const [first, last] = leaves < 0 ? [start - level, end + skip] : [start + skip, end - level];
  const pull = from.x === to.x ? BULGE : Math.min(Math.abs(last - first) / 2, 60);
  const curve = `C${first + leaves * pull},${from.y} ${last + enters * pull},${to.y} ${last},${to.y}`;
  const far = from.x > to.x ? from : to;
  const words = shortened(caption, Math.abs(tip - start) - 2 * HEAD);
  return wireGroup(
    wire,
    `M${start},${from.y} H${first} ${curve} H${end}`,
    `M${tip},${to.y} L${end},${to.y - 3.5} V${to.y + 3.5} Z`,
    caption && from.x !== to.x && svg("text", { x: far.x - HEAD - 1, y: far.y - 6 }, words),
  );
}

/** A wire's element, from the paths of its line and its arrowhead. */
export function wireGroup({ hops }, line, head, text) {
  const kinds = [hops.every((hop) => hop.addedBy) && "extra", hops.every(isInferred) && "inferred"];
  return svg(
    ["g.wire", ...kinds.filter(Boolean)].join("."),
    svg("path.line", { d: line, "stroke-width": Math.min(1.25 + Math.log10(hops.length), 3) }),
    svg("path.head", { d: head }),
    text,
  );
}

/** A caption that is longer than its wire would run under a box, or off the sheet. */
export function shortened(caption, room) {
  let kept = [...caption];
  if (captionWidth(caption) <= room) return caption;
  while (kept.length && captionWidth(`${kept.join("")}…`) > room) kept = kept.slice(0, -1);
  return `${kept.join("")}…`;
}
