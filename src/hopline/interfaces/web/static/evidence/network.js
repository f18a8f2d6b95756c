// The nodes and edges in a result's paths, each node at its distance from where the question starts.

import { folded } from "../words.js";
import { chainOf, pathsOf } from "./chains.js";
import { edgeKey } from "./hops.js";

export class Network {
  /** By id: `{id, name, label, distance, parent, isRow, isFlagged, addedBy}`. */
  nodes = new Map();
  edges = new Map();

  constructor({ rows, values }) {
    const start = [values.entity, values.source].find((each) => typeof each?.id === "string");
    if (start) this.#add(start, null);
    const chains = rows.flatMap((row) => pathsOf(row).map((path) => outwards(chainOf(path), row, start)));
    // Chains from several starts meet at a row's node, which is as far away as its longest one says.
    const longestFirst = start ? [] : chains.toSorted((a, b) => b.length - a.length);
    for (const chain of longestFirst) chain.forEach((node, at) => this.#add(node, chain[at - 1]?.id));
    // Otherwise hop by hop across all chains, so that a node is placed by its shortest.
    for (let at = 0; chains.some((chain) => at < chain.length); at += 1) {
      for (const chain of chains.filter((each) => at < each.length)) this.#add(chain[at], chain[at - 1]?.id);
    }
    for (const hop of rows.flatMap(pathsOf).flat()) this.edges.set(edgeKey(hop), hop);
    /** A yes-or-no field that sets some rows apart, such as `critical`. */
    this.flag = rows.flatMap((row) => Object.keys(row).filter((name) => row[name] === true))[0];
    for (const row of rows)
      Object.assign(this.#add(row, null), { isRow: true, isFlagged: row[this.flag] === true });
  }

  /** Adds a node's neighbours, which are marked as no part of the answer. Gives those that are new. */
  expand(id, rows) {
    const fresh = rows.filter((row) => !this.nodes.has(row.id));
    for (const row of fresh) this.#add(row, id).addedBy = id;
    for (const hop of rows.flatMap((row) => row.path)) {
      if (!this.edges.has(edgeKey(hop))) this.edges.set(edgeKey(hop), { ...hop, addedBy: id });
    }
    return fresh;
  }

  isExpanded(id) {
    return [...this.edges.values()].some((hop) => hop.addedBy === id);
  }

  /** Takes away what expanding a node added, and what expanding those added in turn. */
  collapse(id) {
    for (const node of [...this.nodes.values()].filter((each) => each.addedBy === id)) {
      this.nodes.delete(node.id);
      this.collapse(node.id);
    }
    for (const [key, hop] of this.edges) {
      const isLoose = !this.nodes.has(hop.source_id) || !this.nodes.has(hop.target_id);
      if (hop.addedBy === id || (hop.addedBy && isLoose)) this.edges.delete(key);
    }
  }

  /** Leaves only the answer. Says whether there was anything else. */
  collapseAll() {
    const expanded = new Set([...this.edges.values()].map((hop) => hop.addedBy).filter(Boolean));
    for (const id of expanded) this.collapse(id);
    return expanded.size > 0;
  }

  /** The nodes whose folded name contains this text: a whole name first, then those that start with it. */
  named(text) {
    const rank = ({ name }) => (folded(name) === text ? 0 : folded(name).startsWith(text) ? 1 : 2);
    const found = [...this.nodes.values()].filter(({ name }) => folded(name).includes(text));
    return found.sort((a, b) => rank(a) - rank(b));
  }

  /** The node, and those between it and the start. */
  lineage(id) {
    const node = this.nodes.get(id);
    return node ? [node, ...this.lineage(node.parent)] : [];
  }

  /** The hops along its lineage, from the node back to the start. */
  hopsTo(id) {
    const joins = (hop, one, other) => hop.source_id === one && hop.target_id === other;
    return this.lineage(id).flatMap((node) =>
      [...this.edges.values()].filter(
        (hop) => joins(hop, node.id, node.parent) || joins(hop, node.parent, node.id),
      ),
    );
  }

  #add({ id, name, label }, parent) {
    const distance = parent ? this.nodes.get(parent).distance + 1 : 0;
    if (!this.nodes.has(id)) this.nodes.set(id, { id, name, label, distance, parent });
    return this.nodes.get(id);
  }
}

/** A chain's nodes, from the question's entity towards the row's. */
function outwards(chain, row, start) {
  const nodes = chain.map((link) => link.node);
  const isReversed = nodes[0].id !== start?.id && (nodes.at(-1).id === start?.id || nodes[0].id === row.id);
  return isReversed ? nodes.reverse() : nodes;
}
