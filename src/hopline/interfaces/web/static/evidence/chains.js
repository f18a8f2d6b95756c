// Reads a row's path, whose hops keep their stored direction, as a chain of nodes.

const isPath = (value) => Array.isArray(value) && value.every((hop) => typeof hop?.source_id === "string");

/** A row of a Cypher query has whatever columns the query gave it. */
export const isNodeRow = (row) =>
  typeof row.id === "string" && typeof row.name === "string" && isPath(row.path);

/** A row that several branches prove has a path for each. */
export function pathsOf(row) {
  const others = Array.isArray(row.also) ? row.also : [];
  return [row.path, ...others].filter((path) => isPath(path) && path.length);
}

/** `[{node}, {node, hop, onward}, ...]` in reading order. `onward` is true where the arrow points to that node. */
export function chainOf(path) {
  if (!path.length) return [];
  const [forward, backward] = ["source", "target"].map((end) => readFrom(path, endOf(path[0], end)));
  return forward.length >= backward.length ? forward : backward;
}

/** The commonest relation among these hops, which goes without saying once the legend has named it. */
export function usualType(hops) {
  return [...Map.groupBy(hops, (hop) => hop.type)].sort((a, b) => b[1].length - a[1].length)[0]?.[0];
}

function readFrom(path, start) {
  const chain = [{ node: start }];
  for (const hop of path) {
    const at = chain.at(-1).node.id;
    if (at !== hop.source_id && at !== hop.target_id) break;
    const onward = at === hop.source_id;
    chain.push({ node: endOf(hop, onward ? "target" : "source"), hop, onward });
  }
  return chain;
}

function endOf(hop, end) {
  const id = hop[`${end}_id`];
  return { id, name: hop[end], label: id.slice(0, id.indexOf(":")) };
}
