// Keeps a crowded column readable: the nodes with most behind them stay, and the rest gather by where they come from.

const MOST_BOXES = 14;
const MOST_NAMED = 7;
const MOST_GROUPS = 4;

/** Columns of boxes, `{members, parent}`, and the box that each node is in. `pinned` ids are never grouped. */
export function grouped(network, pinned) {
  const levels = [...Map.groupBy(network.nodes.values(), (node) => node.distance)]
    .sort(([a], [b]) => a - b)
    .map(([, nodes]) => nodes);
  const behind = countBehind(levels);
  const boxOf = new Map();
  const columns = levels.map((nodes) => {
    const parts = nodes.length <= MOST_BOXES ? nodes.map((node) => [node]) : parted(nodes, boxOf, behind, pinned);
    const boxes = parts.map((members) => ({ members, parent: commonest(members.map((node) => boxOf.get(node.parent))) }));
    for (const box of boxes) for (const node of box.members) boxOf.set(node.id, box);
    return boxes;
  });
  return { columns, boxOf };
}

function parted(nodes, boxOf, behind, pinned) {
  const followsOn = (node) => Number(boxOf.get(node.parent)?.members.length === 1);
  const ranked = nodes
    .filter((node) => !pinned.has(node.id))
    .sort((a, b) => followsOn(b) - followsOn(a) || (behind.get(b.id) ?? 0) - (behind.get(a.id) ?? 0));
  const rest = new Set(ranked.slice(Math.max(3, MOST_NAMED - (nodes.length - ranked.length))));
  const groups = [...Map.groupBy(rest, (node) => boxOf.get(node.parent)).values()].sort((a, b) => b.length - a.length);
  const others = groups.splice(MOST_GROUPS - 1).flat();
  const named = nodes.filter((node) => !rest.has(node)).map((node) => [node]);
  return [...named, ...groups, others].filter((members) => members.length);
}

function countBehind(levels) {
  const behind = new Map();
  for (const { id, parent } of levels.toReversed().flat()) {
    behind.set(parent, (behind.get(parent) ?? 0) + (behind.get(id) ?? 0) + 1);
  }
  return behind;
}

function commonest(items) {
  return [...Map.groupBy(items, (item) => item)].reduce((best, each) => (each[1].length > best[1].length ? each : best))[0];
}
