// Everything that qualifies an answer, as sentences. The page and the Markdown both show them all.

import { plain } from "../words.js";

const REPLACED =
  "The model's reply was replaced. It said something that the results don't support, so this one is built from them.";

export function caveatsOf(answer) {
  const stale = answer.steps.flatMap(({ tool, result }) =>
    tool === "recall" ? result.rows.filter((row) => row.stale) : [],
  );
  const caveats = [
    answer.fallback && !answer.stopped && answer.outcome === "answered" && REPLACED,
    answer.remembered_at && `From memory: this was noted on ${plain(answer.remembered_at)}.`,
    ...answer.layout.notices,
    ...stale.map((row) => `Stale memory: the graph has changed since “${row.text}” was noted.`),
  ];
  return caveats.filter(Boolean);
}
