// The nodes and edges in a result's paths, each node at its distance from where the question starts.

import { chainOf, pathsOf } from "./chains.js";

export const edgeKey = (hop) => JSON.stringify([hop.source_id, hop.type, hop.target_id]);

export class Network {
  /** By id: `{id, name, label, distance, parent, isFlagged, isExtra}`. */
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
    for (const row of rows) this.#add(row, null).isFlagged = row[this.flag] === true;
  }

  /** Adds a node's neighbours, which are marked as no part of the answer. Gives those that are new. */
  expand(id, rows) {
    const fresh = rows.filter((row) => !this.nodes.has(row.id));
    for (const row of fresh) this.#add(row, id).isExtra = true;
    for (const hop of rows.flatMap((row) => row.path)) {
      if (!this.edges.has(edgeKey(hop))) this.edges.set(edgeKey(hop), { ...hop, isExtra: true });
    }
    return fresh;
  }

  /** The node, and those between it and the start. */
  lineage(id) {
    const node = this.nodes.get(id);
    return node ? [node, ...this.lineage(node.parent)] : [];
  }

  /** The hops along its lineage. */
  hopsTo(id) {
    const parents = new Map(this.lineage(id).map((node) => [node.id, node.parent]));
    const joins = (hop) =>
      parents.get(hop.source_id) === hop.target_id || parents.get(hop.target_id) === hop.source_id;
    return [...this.edges.values()].filter(joins);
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
