// Orders each column under its parents. In a crowded one, the nodes with most behind them keep a box each, and
// the runs between those become groups, so that no edge has to cross another.

const MOST_BOXES = 16;
const MOST_NAMED = 6;
const LEAST_NAMED = 3;

/** Columns of boxes, `{members, parent}`, and the box that each node is in. `pinned` ids are never grouped. */
export function grouped(network, pinned) {
  const levels = [...Map.groupBy(network.nodes.values(), (node) => node.distance)]
    .sort(([a], [b]) => a - b)
    .map(([, nodes]) => nodes);
  const behind = countBehind(levels);
  const boxOf = new Map();
  const columns = levels.map((nodes) => {
    const named = new Set(nodes.length <= MOST_BOXES ? nodes : foremost(nodes, boxOf, behind, pinned));
    const parentsPlace = (node) => boxOf.get(node.parent)?.place ?? 0;
    const ordered = nodes.toSorted(
      (a, b) =>
        parentsPlace(a) - parentsPlace(b) || named.has(b) - named.has(a) || a.label.localeCompare(b.label),
    );
    const boxes = runsOf(ordered, named).map((members, place) => {
      return { members, place, parent: boxOf.get(members[Math.floor(members.length / 2)].parent) };
    });
    for (const box of boxes) for (const node of box.members) boxOf.set(node.id, box);
    return boxes;
  });
  return { columns, boxOf };
}

function foremost(nodes, boxOf, behind, pinned) {
  const followsOn = (node) => boxOf.get(node.parent)?.members.length === 1;
  const kept = nodes.filter((node) => pinned.has(node.id));
  const ranked = nodes
    .filter((node) => !pinned.has(node.id))
    .sort((a, b) => followsOn(b) - followsOn(a) || (behind.get(b.id) ?? 0) - (behind.get(a.id) ?? 0));
  return [...kept, ...ranked.slice(0, Math.max(LEAST_NAMED, MOST_NAMED - kept.length))];
}

function runsOf(nodes, named) {
  const runs = [];
  nodes.forEach((node, at) => {
    if (at === 0 || named.has(node) || named.has(nodes[at - 1])) runs.push([]);
    runs.at(-1).push(node);
  });
  return runs;
}

function countBehind(levels) {
  const behind = new Map();
  for (const { id, parent } of levels.toReversed().flat()) {
    behind.set(parent, (behind.get(parent) ?? 0) + (behind.get(id) ?? 0) + 1);
  }
  return behind;
}
