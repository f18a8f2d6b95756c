// An answer's calls, changed to give more, less or something else.

import { callsOf } from "../link.js";
import { argumentOf } from "../session.js";

/** The answer's calls, with these arguments changed in one of its steps. */
export function changed(answer, step, given) {
  const place = answer.evidence.indexOf(answer.steps.indexOf(step));
  return callsOf(answer).map((call, at) =>
    at === place ? { ...call, arguments: { ...call.arguments, ...given } } : call,
  );
}

/** `{now, least, most}`, for a step whose tool takes a depth. */
export function depthOf(step) {
  const schema = argumentOf(step.tool, "depth");
  const now = Number(step.arguments.depth ?? schema?.default);
  return schema && Number.isInteger(now)
    ? { now, least: schema.minimum ?? 1, most: schema.maximum ?? now + 1 }
    : null;
}

/** The largest `limit`, if the step has more rows to give. */
export function largerLimit({ tool, arguments: given, result }) {
  const most = argumentOf(tool, "limit")?.maximum;
  const hasMore = result.truncated && result.rows.length < Math.min(result.total, most);
  return hasMore && result.rows.length === Number(given.limit ?? argumentOf(tool, "limit").default)
    ? most
    : null;
}

/** The calls for every row of a walk, where the question didn't ask for only a few. */
export function wholeList(answer) {
  const step = answer.steps[answer.evidence.at(-1)];
  const limit =
    step && !("limit" in step.arguments) && step.result.rows[0]?.path?.length && largerLimit(step);
  return limit ? changed(answer, step, { limit }) : null;
}

/** The question and its calls, with a candidate in place of the name that failed. */
export function withCandidate(question, answer, candidate) {
  const step = answer.steps[answer.evidence.at(-1)];
  const wrong = textsIn(step.arguments).find((text) => step.result.message?.includes(`'${text}'`));
  if (!wrong) return null;
  const at = question.toLowerCase().lastIndexOf(wrong.toLowerCase());
  const reworded =
    at < 0 ? question : question.slice(0, at) + candidate.name + question.slice(at + wrong.length);
  const given = JSON.parse(JSON.stringify(step.arguments), (name, value) =>
    value === wrong ? candidate.id : value,
  );
  return [reworded, changed(answer, step, given)];
}

function textsIn(value) {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(textsIn) : [];
}
