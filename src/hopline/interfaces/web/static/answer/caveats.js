// Everything that qualifies an answer, as `{title, text, step?}`. The page and the Markdown both show them all.

import { number, plain } from "../words.js";

const CUTS = {
  row_limit: "Not every row is shown.",
  depth_limit: "The walk stopped at its depth.",
  node_limit: "The walk stopped at its size limit.",
  timeout: "The walk ran out of time.",
  token_budget: "The result was cut short.",
};
// A hint's advice to a program, which the page has buttons for.
const ABOUT_ARGUMENTS = /(At least )?[\d,]+ in all; [^.]*page with offset\.|; raise depth to see it/g;

export function caveatsOf(answer) {
  const caveats = [];
  if (answer.fallback && !answer.stopped) {
    const text = "It said something that the results don't support, so this one is built from them.";
    caveats.push({ title: "The model's reply was replaced.", text });
  }
  if (answer.stopped) caveats.push({ title: "The model didn't finish.", text: answer.stopped });
  if (answer.remembered_at) {
    caveats.push({ title: "From memory.", text: `This was noted on ${plain(answer.remembered_at)}.` });
  }
  const steps = answer.evidence.map((at) => answer.steps[at]);
  const unsaid = steps.filter(
    ({ result }) => result.outcome === "answered" && result.message && !answer.text.includes(result.message),
  );
  caveats.push(...unsaid.map(({ result }) => ({ title: "Note.", text: result.message })));
  return [
    ...caveats,
    ...steps.flatMap(cuts),
    ...answer.steps.flatMap(staleMemory),
    ...steps.flatMap(liveValues),
  ];
}

/** The reply, without the hints and candidates that are shown apart from it. */
export function mainText(answer) {
  if (answer.model && !answer.fallback) return answer.text;
  // After a question that it can't place, the router lists its wordings. The page has better examples.
  if (!answer.steps.length) return answer.text.replace(/\s[^.\n]*:\n.*/s, "");
  const hints = answer.evidence.map((at) => answer.steps[at].result.hint);
  let text = [...hints, answer.stopped]
    .filter(Boolean)
    .reduce((rest, said) => rest.replace(said, ""), answer.text);
  if (answer.steps[answer.evidence.at(-1)]?.result.candidates.length)
    text = text.replace(/ Did you mean .*\?\s*$/s, "");
  return text.trim() || answer.text;
}

function cuts(step) {
  const { truncated, reason, hint, rows, total, total_exact: isExact, values } = step.result;
  const isSaidElsewhere = values.live || values.unverified || rows.some((row) => row.stale === true);
  if (!truncated) return hint && !isSaidElsewhere ? [{ title: "Note.", text: hint }] : [];
  const shown =
    rows.length < total
      ? `These are ${number(rows.length)} of ${isExact ? "" : "at least "}${number(total)}.`
      : "";
  return [
    {
      title: CUTS[reason],
      text: `${shown} ${(hint ?? "").replace(ABOUT_ARGUMENTS, "").trim()}`.trim(),
      step,
    },
  ];
}

function staleMemory({ tool, result }) {
  const stale = tool === "recall" ? result.rows.filter((row) => row.stale) : [];
  return stale.map((row) => ({
    title: "Stale memory.",
    text: `The graph has changed since “${row.text}” was noted.`,
  }));
}

function liveValues({ result: { values } }) {
  const marks = Array.isArray(values.live) ? values.live : [];
  const about = (mark) => `${mark.what} of ${mark.name}${mark.target ? ` and ${mark.target}` : ""}`;
  const moved = marks
    .filter((mark) => mark.state === "changed")
    .map((mark) => ({
      title: "Changed since it was loaded.",
      text: `${about(mark)} is now ${plain(mark.live)}; the graph has ${plain(mark.graph)}.`,
    }));
  const unchecked = [
    ...marks.filter((mark) => mark.state === "unverified").map(about),
    ...[values.unverified ?? []].flat(),
  ];
  const text = `${unchecked.join(", ")} wasn't checked live, and may have changed since it was loaded.`;
  return unchecked.length ? [...moved, { title: "Unverified.", text }] : moved;
}
