// Draws a network in columns by distance, and lights paths through it.

import { button, fill, h, svg } from "../dom.js";
import { counted, number, relation, spaced } from "../words.js";
import { usualType } from "./chains.js";
import { BOX_HEIGHT, place } from "./geometry.js";
import { grouped } from "./grouping.js";
import { edgeKey, isInferred } from "./hops.js";
import { arrange } from "./layout.js";
import { childOf, drawOutlineWire, placeOutline } from "./outline.js";
import { drawWire, furtherOf, setCaptions, wiresOf } from "./wires.js";

const COLOURS = 6;
const ENDING = 12;

export class Drawing {
  element = h(".drawing");
  legend = h("ul.legend");
  /** The ids that must have a box of their own. */
  pinned = new Set();
  #boxes = [];
  #wires = [];
  #selected = null;
  #lit = [];

  constructor(network, { onNode, onGroup, onPoint }) {
    Object.assign(this, { network, onNode, onGroup, onPoint });
  }

  draw() {
    const { network } = this;
    const { columns, boxOf } = grouped(network, this.pinned);
    const usual = usualType(network.edges.values());
    const labels = [...new Set([...network.nodes.values()].map((node) => node.label))];
    this.#boxes = columns.flat();
    for (const box of this.#boxes)
      box.title = box.members.length > 1 ? `${number(box.members.length)} more` : box.members[0].name;
    this.#wires = wiresOf(network, boxOf);
    setCaptions(this.#wires, usual, furtherOf);
    const inColumns = this.#placeInColumns(columns);
    if (!inColumns) setCaptions(this.#wires, usual, childOf);
    const { width, height, zoom } = inColumns ?? placeOutline(columns, this.#wires, this.element.clientWidth);
    const drawOne = inColumns ? drawWire : drawOutlineWire;

    const wires = svg(
      "svg",
      { width, height, "aria-hidden": "true" },
      this.#wires.map((wire) => (wire.element = drawOne(wire))),
    );
    const boxes = columns.map((column, at) => [
      inColumns && heading(column, at),
      column.map((box) => (box.element = this.#box(box, labels))),
    ]);
    const { scrollTop } = this.element;
    fill(
      this.element,
      h(".sheet", { style: { width: `${width}px`, height: `${height}px`, zoom } }, wires, boxes),
    );
    this.element.scrollTo(0, scrollTop);
    this.#explain(labels, usual);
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
      const isLit = wire.element.classList.toggle(
        "lit",
        keys.some((key) => wire.keys.has(key)),
      );
      if (isLit) wire.element.parentNode.append(wire.element);
    }
    for (const box of this.#boxes) {
      const member = box.members.find((node) => ids.has(node.id));
      box.element.classList.toggle("lit", Boolean(member));
      fill(box.element.lastChild, inTwo(member?.name ?? box.title));
    }
  }

  select(id) {
    this.#selected = id;
    for (const box of this.#boxes) box.element.ariaPressed = String(box === this.#boxOf(id));
  }

  reveal(id) {
    const box = this.#boxOf(id)?.element;
    if (!box) return;
    box.scrollIntoView({ block: "nearest", inline: "nearest" });
    // That margin keeps it clear of a phone's panel, and a browser honours it only inside the drawing.
    const margin = parseFloat(getComputedStyle(box).scrollMarginBottom);
    scrollBy(0, Math.max(0, box.getBoundingClientRect().bottom + margin - innerHeight));
  }

  /** Within the drawing only, so that what is under the pointer stays put. */
  pan(id) {
    const box = this.#boxOf(id)?.element.getBoundingClientRect();
    if (!box) return;
    const frame = this.element.getBoundingClientRect();
    const beyond =
      Math.max(box.bottom + BOX_HEIGHT - frame.bottom, 0) || Math.min(box.top - BOX_HEIGHT - frame.top, 0);
    this.element.scrollBy({ top: beyond, behavior: "smooth" });
  }

  focus(id) {
    this.#boxOf(id)?.element.focus();
  }

  /** Beside the rows if it fits there, or else `spread` above them. Null if neither has room. */
  #placeInColumns(columns) {
    const rows = arrange(columns);
    for (const isSpread of [false, true]) {
      this.element.classList.toggle("spread", isSpread);
      const sheet = place(columns, this.#wires, rows, this.element.clientWidth);
      if (sheet) return sheet;
    }
    this.element.classList.remove("spread");
    return null;
  }

  #explain(labels, usual) {
    const isCaptioned = this.#wires.some((wire) => wire.caption);
    fill(
      this.legend,
      labels.map((label, at) => h("li", h(`span.dot.colour-${at % COLOURS}`), label)),
      usual && h("li", `→ ${relation(usual)}${isCaptioned ? ", unless marked" : ""}`),
      this.#wires.some((wire) => wire.hops.some(isInferred)) &&
        h("li", { title: "Worked out from an address or a convention. No file declares it." }, "⇢ inferred"),
      this.network.flag && h("li", h("span.swatch.flagged"), spaced(this.network.flag)),
      this.#boxes.some((box) => box.members[0].addedBy) &&
        h("li", h("span.swatch.extra"), "not in the answer"),
    );
  }

  #boxOf(id) {
    return this.#boxes.find((box) => box.members.some((node) => node.id === id));
  }

  #box(box, labels) {
    const [node] = box.members;
    const isGroup = box.members.length > 1;
    const is = {
      group: isGroup,
      origin: node.distance === 0,
      extra: box.members.every((each) => each.addedBy),
      flagged: box.members.some((each) => each.isFlagged),
    };
    const point = () => this.onPoint(isGroup ? null : node);
    const leave = () => this.onPoint(null);
    return button(
      [".node", ...Object.keys(is).filter((kind) => is[kind])].join("."),
      [
        !isGroup && h(`span.dot.colour-${labels.indexOf(node.label) % COLOURS}`),
        h("span.name", { dir: "auto" }),
      ],
      () => (isGroup ? this.onGroup(box.members) : this.onNode(node)),
      {
        "aria-label": box.title,
        title: isGroup ? "Show these" : `${node.name} (${node.label})`,
        style: {
          left: `${box.x}px`,
          top: `${box.y - BOX_HEIGHT / 2}px`,
          width: `${box.width}px`,
          height: `${BOX_HEIGHT}px`,
        },
        ...{ onpointerenter: point, onfocus: point, onpointerleave: leave, onblur: leave },
      },
    );
  }
}

/** Long names often start alike, as packages and tables do, so one that can't fit keeps its ending. */
function inTwo(name) {
  const letters = [...name.replace(/\s/g, " ")];
  const ending = letters.length > 2 * ENDING ? letters.splice(-ENDING) : [];
  return [h("span", letters.join("")), ending.length > 0 && h("span.ending", ending.join(""))];
}

/** It counts the answer's rows, and not what only leads to them or was added since. */
function heading(boxes, distance) {
  const members = boxes.flatMap((box) => box.members);
  const count = members.filter((node) => node.isRow).length;
  const hops = [counted(distance, "hop"), count > 0 && h("span.count", number(count))];
  const text = members.every((node) => node.addedBy) ? "Added" : distance ? hops : "Start";
  return h("span.eyebrow.heading", { style: { left: `${boxes[0].x}px` } }, text);
}
