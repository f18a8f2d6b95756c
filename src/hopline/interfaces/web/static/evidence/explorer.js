// Rows beside their drawing. Pointing at either, or searching, lights a path, and a node opens a panel.

import { RowList } from "../answer/rows.js";
import { fill, h } from "../dom.js";
import { folded, number } from "../words.js";
import { pathsOf } from "./chains.js";
import { Drawing } from "./drawing.js";
import { citedRows } from "./hops.js";
import { Network } from "./network.js";
import { groupPanel } from "./panel.js";

const MOST_PINNED_NEIGHBOURS = 8;
const FEWEST_TO_SEARCH = 16;

const hopsOf = (row) => (row ? pathsOf(row).flat() : []);

export class Explorer {
  #slot = h(".slot");
  #found = h("span.muted", { role: "status" });
  #chosenHops = [];
  #openedId = null;
  #network;
  #drawing;
  #rowList;
  #panelFor;

  constructor(given, { panelFor, more, signal }) {
    const result = { ...given, rows: citedRows(given) };
    this.#panelFor = panelFor;
    this.#network = new Network(result);
    const onNode = (node) => this.#openNode(node);
    const onGroup = (members) => this.#openGroup(members);
    const onPoint = (node) => this.#point(node ? this.#network.hopsTo(node.id) : []);
    this.#drawing = new Drawing(this.#network, { onNode, onGroup, onPoint });
    this.#rowList = new RowList(result, {
      onPoint: (row) => (this.#point(hopsOf(row)), this.#drawing.pan(row?.id)),
      onChoose: (row) => (this.#choose(hopsOf(row)), row && this.#drawing.reveal(row.id)),
    });
    const caption = h("figcaption", this.#drawing.legend, this.#searchBox(result));
    this.element = h(
      result.rows.length ? "section.evidence" : "section.evidence.alone",
      { "aria-label": "Evidence", onkeydown: (event) => event.key === "Escape" && this.#close() },
      result.rows.length > 0 && this.#rowList.element,
      h(".beside", h("figure.card", caption, this.#drawing.element), h(".under", more)),
      this.#slot,
    );
    this.#drawAtEachWidth(signal);
  }

  #drawAtEachWidth(signal) {
    let width = 0;
    const observer = new ResizeObserver(() => {
      if (width !== this.element.offsetWidth) this.#drawing.draw();
      width = this.element.offsetWidth;
    });
    observer.observe(this.element);
    signal.addEventListener("abort", () => observer.disconnect());
  }

  #point(hops) {
    this.#drawing.light(hops.length ? hops : this.#chosenHops);
  }

  #choose(hops) {
    this.#chosenHops = hops;
    this.#drawing.light(hops);
  }

  /** Gives these nodes, and those that lead to them, boxes of their own in place of any pinned before. */
  #pin(ids) {
    this.#drawing.pinned = new Set(ids.flatMap((id) => this.#network.lineage(id)).map((node) => node.id));
    this.#drawing.draw();
  }

  #searchBox({ rows, total }) {
    if (this.#network.nodes.size < FEWEST_TO_SEARCH) return null;
    const label = "Find in this answer";
    const among = total > rows.length ? ` among the ${number(rows.length)} shown` : "";
    const oninput = ({ target }) => this.#search(folded(target.value), among);
    return h(
      ".search",
      this.#found,
      h("input", { type: "search", placeholder: label, "aria-label": label, oninput }),
    );
  }

  #search(text, among) {
    this.#dropPanel();
    const matches = text ? this.#network.named(text) : [];
    const [best] = matches;
    this.#rowList.showOnly(text ? matches.map((node) => node.id) : null);
    this.#found.textContent = text && `${matches.length ? number(matches.length) : "None"} found${among}`;
    this.#pin(best ? [best.id] : []);
    this.#choose(best ? this.#network.hopsTo(best.id) : []);
    this.#drawing.pan(best?.id);
  }

  #openNode(node) {
    const expansion = {
      isShown: () => this.#network.isExpanded(node.id),
      show: (result) => this.#expand(node, result),
      hide: () => (this.#network.collapse(node.id), this.#drawing.draw()),
    };
    const hops = this.#network.hopsTo(node.id);
    this.#open(node.id, this.#panelFor(node, { hops, onClose: () => this.#close(), expansion }));
  }

  #openGroup(members) {
    const onNode = (node) => (this.#pin([...this.#drawing.pinned, node.id]), this.#openNode(node));
    this.#open(members[0].id, groupPanel(members, { onClose: () => this.#close(), onNode }));
  }

  #open(id, panel) {
    this.#openedId = id;
    this.#drawing.select(id);
    fill(this.#slot, panel).firstChild.focus({ preventScroll: true });
    if (this.element.matches(".alone")) this.#drawing.draw();
    this.#drawing.reveal(id);
  }

  #expand(node, result) {
    // A service's neighbours are mostly commits, and the few other services matter more.
    const alikeFirst = citedRows(result).sort((a, b) => (b.label === node.label) - (a.label === node.label));
    const added = this.#network.expand(node.id, alikeFirst).map(({ id }) => id);
    this.#pin([...this.#drawing.pinned, node.id, ...added.slice(0, MOST_PINNED_NEIGHBOURS)]);
    this.#drawing.reveal(added[0]);
    return added.length;
  }

  #close() {
    if (!this.#slot.firstChild) return;
    const nearestInAnswer = this.#network.lineage(this.#openedId).find((node) => !node.addedBy);
    this.#dropPanel();
    this.#drawing.focus(nearestInAnswer?.id);
  }

  /** The neighbours that were added go with the panel, which leaves the answer as it was. */
  #dropPanel() {
    fill(this.#slot);
    this.#drawing.select(null);
    if (this.#network.collapseAll() || this.element.matches(".alone")) this.#drawing.draw();
  }
}
