// Sizes and places the boxes, in pixels. Names are measured, so that only a very long one is cut.

export const BOX_HEIGHT = 28;
export const BULGE = 30;
const [MARGIN, HEADING] = [18, 42];
const [TIGHT_ROW, LOOSE_ROW, MOST_LOOSE_ROWS] = [36, 44, 8];
const [NARROWEST, LEAST_WIDEST, WIDEST, BOX_PADDING] = [92, 150, 260, 38];
const [LEAST_GAP, MOST_GAP, CAPTION_ROOM] = [34, 150, 18];
// A drawing that is a little too wide shrinks. One that would get smaller than this is laid out another way.
const LEAST_ZOOM = 0.85;

const ruler = document.createElement("canvas").getContext("2d");
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const within = (value, least, most) => Math.min(Math.max(value, least), most);

export const captionWidth = (text) => widthOf(text, "10.5px");

export const boxWidth = (box) => Math.ceil(widthOf(box.title, "500 12.5px") + BOX_PADDING);

function widthOf(text, font) {
  ruler.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
  return ruler.measureText(text).width;
}

/**
 * Sets each box's x, y and width from its `title` and `row`, and gives the sheet's `{width, height, zoom}`.
 * Gives null if the columns can't be made to fit the room.
 */
export function place(columns, wires, rows, room) {
  const gaps = columns.slice(1).map((boxes) => {
    const arriving = wires.filter(({ from, to }) => boxes.includes(from.parent === to ? from : to));
    const longest = Math.max(0, ...arriving.map((wire) => captionWidth(wire.caption)));
    return within(longest + CAPTION_ROOM, LEAST_GAP, MOST_GAP);
  });
  // A wire between two boxes of one column bulges out to their right.
  const last = columns.at(-1);
  const rightMargin =
    MARGIN + (wires.some(({ from, to }) => last.includes(from) && last.includes(to)) ? BULGE : 0);
  const taken = MARGIN + sum(gaps) + rightMargin;
  const widths = columnWidths(columns, room / LEAST_ZOOM - taken - 2);
  if (!widths) return null;
  const spare = room - taken - sum(widths);
  const pitch = rows > MOST_LOOSE_ROWS ? TIGHT_ROW : LOOSE_ROW;
  let x = MARGIN;
  columns.forEach((boxes, at) => {
    for (const box of boxes)
      Object.assign(box, { x, width: widths[at], y: HEADING + box.row * pitch + BOX_HEIGHT / 2 });
    const gap =
      at < gaps.length ? Math.floor(within(gaps[at] + spare / gaps.length, gaps[at], MOST_GAP)) : rightMargin;
    x += widths[at] + gap;
  });
  const height = HEADING + (rows - 1) * pitch + BOX_HEIGHT + MARGIN;
  return { width: x, height, zoom: x > room ? (room - 1) / x : 1 };
}

/** Wide enough for each column's names. The widest give way, down to a limit. */
function columnWidths(columns, room) {
  const wished = columns.map((boxes) => Math.max(NARROWEST, ...boxes.map(boxWidth)));
  for (let most = WIDEST; most >= LEAST_WIDEST; most -= 2) {
    const widths = wished.map((width) => Math.min(width, most));
    if (sum(widths) <= room) return widths;
  }
  return null;
}
