// The drawing as an indented outline, one box to a line, for where its columns wouldn't fit across.

import { svg } from "../dom.js";
import { BOX_HEIGHT, boxWidth, captionWidth } from "./geometry.js";
import { HEAD, shortened, wireGroup } from "./wires.js";

const [MARGIN, PITCH, INDENT, TRUNK] = [14, 38, 26, 13];
const [LEAST_BOX, CAPTION_GAP, DETOUR] = [130, 8, 16];

export const childOf = ({ from, to }) => (from.parent === to ? from : to.parent === from ? to : null);

/** Sets each box's x, y and width, and gives the sheet's `{width, height}`. */
export function placeOutline(columns, wires, room) {
  const children = Map.groupBy(columns.flat(), (box) => box.parent);
  const lines = (box, level) => [
    [box, level],
    ...(children.get(box) ?? []).flatMap((each) => lines(each, level + 1)),
  ];
  const ordered = columns[0].flatMap((box) => lines(box, 0));
  const right = room - MARGIN - (wires.every(childOf) ? 0 : DETOUR);
  const indent = Math.min(INDENT, (right - MARGIN - LEAST_BOX) / Math.max(columns.length - 1, 1));
  const captions = new Map(wires.map((wire) => [childOf(wire), wire.caption]));
  ordered.forEach(([box, level], at) => {
    const x = MARGIN + Math.floor(level * indent);
    const beside = captions.get(box) ? captionWidth(captions.get(box)) + CAPTION_GAP + 1 : 0;
    const width = Math.min(boxWidth(box), Math.max(right - x - beside, LEAST_BOX));
    Object.assign(box, { x, width, y: MARGIN + at * PITCH + BOX_HEIGHT / 2, right });
  });
  return { width: room, height: 2 * MARGIN + (ordered.length - 1) * PITCH + BOX_HEIGHT };
}

export function drawOutlineWire(wire) {
  const child = childOf(wire);
  if (!child) return detour(wire);
  const { parent } = child;
  const [x, top] = [Math.min(parent.x + TRUNK, child.x - 2), parent.y + BOX_HEIGHT / 2 + 1];
  const head =
    wire.to === child ? `M${child.x - 1},${child.y} l${-HEAD},-3.5 v7 Z` : `M${x},${top} l-3.5,${HEAD} h7 Z`;
  const start = child.x + child.width + CAPTION_GAP;
  const caption = shortened(wire.caption, child.right - start);
  const text = caption && svg("text.after", { x: start, y: child.y + 4 }, caption);
  return wireGroup(wire, `M${x},${top + 2} V${child.y} H${child.x - 2}`, head, text);
}

/** An edge that isn't one of the tree's goes round by the right. */
function detour(wire) {
  const { from, to } = wire;
  const [start, tip, y] = [from.x + from.width, to.x + to.width + 1, to.y + 9];
  const line = `M${start},${from.y + 9} H${from.right + DETOUR} V${y} H${tip + 2}`;
  return wireGroup(wire, line, `M${tip},${y} l${HEAD},-3.5 v7 Z`);
}
