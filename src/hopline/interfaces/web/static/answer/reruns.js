// What of an answer can be asked for again, with more, less or something else.

import { argumentOf, session } from "../session.js";

export const evidenceOf = (answer) => answer.evidence.map((at) => answer.steps[at]);

/** The calls that an answer rests on, which reproduce it with no model. */
export function callsOf(answer) {
  return evidenceOf(answer)
    .filter(({ tool }) => !session.tools.get(tool)?.writes)
    .map(({ tool, arguments: given }) => ({ tool, arguments: given }));
}

/** `{now, least, most, furthest}`, for the first step that walked to a depth. */
export function depthOf(answer) {
  for (const { tool, arguments: given, result } of evidenceOf(answer)) {
    const schema = argumentOf(tool, "depth");
    const now = Number(given.depth ?? schema?.default);
    if (!schema || !Number.isInteger(now) || !["answered", "not_in_graph"].includes(result.outcome)) continue;
    const lengths = evidenceOf(answer).flatMap((step) =>
      step.result.rows.map((row) => row.path?.length ?? 0),
    );
    const least = schema.minimum ?? 1;
    return {
      now,
      least,
      most: schema.maximum ?? now + 1,
      furthest: lengths.length ? Math.max(least, ...lengths) : now,
    };
  }
  return null;
}

/** How many rows a longer list would have, if the step has more to give. */
export function moreRows({ tool, result }) {
  const most = Math.min(result.total, argumentOf(tool, "limit")?.maximum);
  return result.truncated && result.rows.length && result.rows.length < most ? most : null;
}

/** The same question, with a candidate in place of the name that failed. All its other names stay. */
export function withCandidate(place, answer, candidate) {
  const { arguments: given, result } = evidenceOf(answer).findLast((step) => step.result.candidates.length);
  const wrong = textsIn(given).find((text) => result.message?.includes(`'${text}'`));
  const at = wrong ? placeOfWord(place.question, wrong) : -1;
  const isShared = result.outcome === "ambiguous";
  const question =
    at < 0
      ? place.question
      : place.question.slice(0, at) +
        (isShared ? candidate.id : candidate.name) +
        place.question.slice(at + wrong.length);
  if (wrong && place.calls) {
    const calls = JSON.parse(JSON.stringify(place.calls), (_, value) =>
      value === wrong ? candidate.id : value,
    );
    return { ...place, question, calls };
  }
  if (at >= 0) return { ...place, question };
  return {
    question: `Tell me about ${candidate.name}`,
    calls: [{ tool: "describe", arguments: { entity: candidate.id } }],
  };
}

/** Where a name stands by itself, and not inside a longer one. */
function placeOfWord(question, name) {
  const escaped = name.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const alone = question.search(new RegExp(`(?<![\\w-])${escaped}(?![\\w-])`, "i"));
  return alone >= 0 ? alone : question.toLowerCase().indexOf(name.toLowerCase());
}

function textsIn(value) {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(textsIn) : [];
}
