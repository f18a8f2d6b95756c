// An answer as Markdown, for an incident channel. Graph text can't make a link, markup or a mention there.

import { chainOf, isNodeRow } from "../evidence/chains.js";
import { OUTCOMES, number, plain } from "../words.js";
import { caveatsOf, mainText } from "./caveats.js";
import { fieldsOf } from "./rows.js";

const MOST_ROWS = 15;
const WORD_JOINER = "\u2060";

export function asMarkdown(question, answer) {
  return [
    question && `**${escaped(question)}**`,
    `${OUTCOMES[answer.outcome].label}: ${escaped(mainText(answer))}`,
    ...caveatsOf(answer).map(({ title, text }) => `> ${title} ${escaped(text)}`),
    ...answer.evidence.map((at) => listOf(answer.steps[at].result)),
    `[Open in Hopline](${location.href})`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function listOf({ rows, total }) {
  const rest = rows.length ? total - Math.min(rows.length, MOST_ROWS) : 0;
  return [...rows.slice(0, MOST_ROWS).map(line), ...(rest > 0 ? [`and ${number(rest)} more`] : [])]
    .map((text) => `- ${text}`)
    .join("\n");
}

function line(row) {
  if (!isNodeRow(row)) return escaped(plain(row));
  const fields = fieldsOf(row)
    .map(([name, value]) => (value === true ? name : `${name} ${plain(value)}`))
    .join("; ");
  const chain = chainOf(row.path).map(
    ({ node, hop, onward }) =>
      (hop ? (onward ? ` -[${hop.type}]-> ` : ` <-[${hop.type}]- `) : "") + node.name,
  );
  return (
    code(row.name) + (fields && ` (${escaped(fields)})`) + (chain.length ? `: ${code(chain.join(""))}` : "")
  );
}

function escaped(text) {
  return text
    .replace(/\s+/g, " ")
    .replace(/[\\`*[\]<>~|&]|\b_|_\b/g, "\\$&")
    .replace(/(?<!\w)@/g, `@${WORD_JOINER}`);
}

function code(text) {
  const longest = Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const [fence, pad] = ["`".repeat(longest + 1), longest ? " " : ""];
  return fence + pad + text.replace(/\s+/g, " ") + pad + fence;
}
