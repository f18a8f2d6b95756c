// Draws a network in columns by distance, and lights paths through it.

import { button, fill, h, svg } from "../dom.js";
import { counted, number, relation } from "../words.js";
import { grouped } from "./grouping.js";
import { arrange } from "./layout.js";
import { edgeKey } from "./network.js";
import { captionOf, drawWire, wiresOf } from "./wires.js";

const [MARGIN, HEADING, ROW, BOX_HEIGHT] = [18, 40, 38, 28];
const [NARROWEST, WIDEST, LEAST_GAP, MOST_GAP] = [96, 200, 40, 130];
const [LETTER, BOX_PADDING, CAPTION_LETTER] = [7.2, 34, 5.6];
const COLOURS = 6;

export class Drawing {
  element = h(".drawing");
  legend = h("ul.legend");
  /** The ids that must have a box of their own. */
  pinned = new Set();
  #boxes = [];
  #wires = [];
  #selected = null;
  #lit = [];

  constructor(network, { onNode, onGroup, onPoint }, signal) {
    Object.assign(this, { network, onNode, onGroup, onPoint });
    let width = 0;
    const observer = new ResizeObserver(() => {
      if (width !== this.element.offsetWidth) this.draw();
      width = this.element.offsetWidth;
    });
    observer.observe(this.element);
    signal.addEventListener("abort", () => observer.disconnect());
  }

  draw() {
    const { columns, boxOf } = grouped(this.network, this.pinned);
    const height = HEADING + arrange(columns) * ROW + MARGIN - (ROW - BOX_HEIGHT);
    const types = Map.groupBy(this.network.edges.values(), (hop) => hop.type);
    const usual = [...types].sort((a, b) => b[1].length - a[1].length)[0]?.[0];
    const labels = [...new Set([...this.network.nodes.values()].map((node) => node.label))];
    this.#wires = wiresOf(this.network, boxOf).map((wire) => ({ ...wire, caption: captionOf(wire, usual) }));
    const width = place(columns, this.#wires, this.element.clientWidth);
    this.#boxes = columns.flat();
    for (const wire of this.#wires) wire.element = drawWire(wire, wire.caption);
    for (const box of this.#boxes) box.element = this.#box(box, labels);
    const wires = svg("svg", { width, height, "aria-hidden": "true" }, this.#wires.map((wire) => wire.element));
    const size = { width: `${width}px`, height: `${height}px` };
    const { scrollLeft, scrollTop } = this.element;
    fill(this.element, h(".sheet", { style: size }, wires, columns.map((boxes, at) => [heading(boxes, at), boxes.map((box) => box.element)])));
    this.element.scrollTo(scrollLeft, scrollTop);
    const isCaptioned = this.#wires.some((wire) => wire.caption);
    fill(
      this.legend,
      labels.map((label, at) => h("li", h(`span.dot.colour-${at % COLOURS}`), label)),
      usual && h("li", `→ ${relation(usual)}${isCaptioned ? ", unless marked" : ""}`),
      this.#boxes.some((box) => box.members[0].isExtra) && h("li", h("span.dot.extra"), "not in the answer"),
    );
    this.select(this.#selected);
    this.light(this.#lit);
  }

  /** Dims all but these hops. A group that they pass through takes the name of that member for the while. */
  light(hops) {
    this.#lit = hops;
    const ids = new Set(hops.flatMap((hop) => [hop.source_id, hop.target_id]));
    const keys = hops.map(edgeKey);
    this.element.classList.toggle("pointing", hops.length > 0);
    for (const wire of this.#wires) {
      const isLit = wire.element.classList.toggle("lit", keys.some((key) => wire.keys.has(key)));
      if (isLit) wire.element.parentNode.append(wire.element);
    }
    for (const box of this.#boxes) {
      const member = box.members.find((node) => ids.has(node.id));
      box.element.classList.toggle("lit", Boolean(member));
      box.element.lastChild.textContent = member?.name ?? titleOf(box);
    }
  }

  select(id) {
    this.#selected = id;
    for (const box of this.#boxes) box.element.ariaPressed = String(box === this.#boxOf(id));
  }

  reveal(id) {
    this.#boxOf(id)?.element.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  focus(id) {
    this.#boxOf(id)?.element.focus();
  }

  #boxOf(id) {
    return this.#boxes.find((box) => box.members.some((node) => node.id === id));
  }

  #box(box, labels) {
    const [node] = box.members;
    const isGroup = box.members.length > 1;
    const kinds = [isGroup && "group", node.distance === 0 && "origin", node.isExtra && "extra"].filter(Boolean);
    const point = () => this.onPoint(isGroup ? null : node);
    const leave = () => this.onPoint(null);
    return button(
      [".node", ...kinds].join("."),
      [!isGroup && h(`span.dot.colour-${labels.indexOf(node.label) % COLOURS}`), h("span.name", titleOf(box))],
      () => (isGroup ? this.onGroup(box.members) : this.onNode(node)),
      {
        title: isGroup ? "Show these" : `${node.name} (${node.label})`,
        style: { left: `${box.x}px`, top: `${box.y - BOX_HEIGHT / 2}px`, width: `${box.width}px`, height: `${BOX_HEIGHT}px` },
        ...{ onpointerenter: point, onfocus: point, onpointerleave: leave, onblur: leave },
      },
    );
  }
}

const titleOf = ({ members }) => (members.length > 1 ? `${number(members.length)} more` : members[0].name);
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const within = (value, least, most) => Math.min(Math.max(value, least), most);

function heading(boxes, distance) {
  const count = sum(boxes.map((box) => box.members.length));
  const text = distance ? [counted(distance, "hop"), h("span.count", number(count))] : "Start";
  return h("span.eyebrow.heading", { style: { left: `${boxes[0].x}px` } }, text);
}

/** Sets each box's x, y and width, fitting the room where names allow, and gives the whole width. */
function place(columns, wires, room) {
  const longest = (texts) => Math.max(0, ...texts.map((text) => text.length));
  const widths = columns.map((boxes) => within(longest(boxes.map(titleOf)) * LETTER + BOX_PADDING, NARROWEST, WIDEST));
  const gaps = columns.slice(1).map((boxes) => {
    const arriving = wires.filter(({ from, to }) => boxes.includes(from.parent === to ? from : to));
    return within(longest(arriving.map((wire) => wire.caption)) * CAPTION_LETTER + 26, LEAST_GAP, MOST_GAP);
  });
  const spare = room - 2 * MARGIN - sum(widths) - sum(gaps);
  const squeeze = within(1 + spare / sum(widths), 0.85, 1);
  let x = MARGIN;
  columns.forEach((boxes, at) => {
    const width = Math.floor(widths[at] * squeeze);
    for (const box of boxes) Object.assign(box, { x, width, y: HEADING + box.row * ROW + BOX_HEIGHT / 2 });
    x += width + (at < gaps.length ? Math.floor(within(gaps[at] + spare / gaps.length, gaps[at], MOST_GAP)) : MARGIN);
  });
  return x;
}
