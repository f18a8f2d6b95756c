// The calls behind an answer.

import { h } from "../dom.js";
import { OUTCOMES, counted, duration, number } from "../words.js";

export function trace(answer) {
  const about = [
    `Graph version ${answer.steps.at(-1).result.graph_version}`,
    answer.run && `audit run ${answer.run}`,
  ];
  return h(
    "section.trace",
    h("h2.eyebrow", "Trace"),
    h("ol.steps", answer.steps.map(stepLine)),
    answer.query && h("pre", answer.query),
    h("p.muted", about.filter(Boolean).join(" · ")),
  );
}

export function stepLine({ tool, arguments: given, result }) {
  const written = Object.entries(given).map(
    ([name, value]) =>
      `${name}=${typeof value === "string" && /^\S+$/.test(value) ? value : JSON.stringify(value)}`,
  );
  const rows =
    result.total > result.rows.length && result.rows.length
      ? `${number(result.rows.length)} of ${counted(result.total, "row")}`
      : result.rows.length > 0 && counted(result.rows.length, "row");
  const found = result.outcome === "answered" ? rows : OUTCOMES[result.outcome].label.toLowerCase();
  return h(
    "li",
    h("code", h("strong", tool), " ", written.join(" ")),
    h(
      "span.muted",
      [found, result.truncated && "cut", duration(result.elapsed_ms)].filter(Boolean).join(" · "),
    ),
  );
}
