// Puts each column's boxes at heights that keep edges short.

/** Sets each box's `row`, which may be a fraction, and gives how many rows there are. */
export function arrange(columns) {
  for (const box of columns.flat()) box.row = box.place;
  // The fullest column stands still. Those after it follow their parents, and those before, their children.
  const fullest = columns.reduce((best, boxes, at) => (boxes.length > columns[best].length ? at : best), 0);
  const height = columns[fullest].length;
  for (const boxes of columns.slice(fullest + 1))
    settle(
      boxes,
      boxes.map((box) => box.parent.row),
      height,
    );
  for (let at = fullest - 1; at >= 0; at -= 1) {
    const children = Map.groupBy(columns[at + 1], (box) => box.parent);
    const middle = (boxes) => boxes && (boxes[0].row + boxes.at(-1).row) / 2;
    settle(
      columns[at],
      columns[at].map((box) => middle(children.get(box))),
      height,
    );
  }
  return height;
}

/** Moves boxes as near to their wishes as they can get while in order, a row apart and inside the height. */
function settle(boxes, wishes, height) {
  const runs = [];
  wishes.forEach((wish, at) => {
    // A run of touching boxes starts where its members' wishes average out. A box with no wish joins a neighbour.
    let run = wish === undefined ? { size: 1, sum: 0, votes: 0 } : { size: 1, sum: wish - at, votes: 1 };
    while (runs.length && !(runs.at(-1).sum / runs.at(-1).votes < run.sum / run.votes)) {
      const last = runs.pop();
      run = { size: last.size + run.size, sum: last.sum + run.sum, votes: last.votes + run.votes };
    }
    runs.push(run);
  });
  const shifts = runs.flatMap((run) => Array(run.size).fill(run.sum / run.votes || 0));
  boxes.forEach((box, at) => (box.row = at + Math.min(Math.max(shifts[at], 0), height - boxes.length)));
}
