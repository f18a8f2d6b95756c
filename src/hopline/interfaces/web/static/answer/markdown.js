// An answer as Markdown, for an incident channel. Graph text can't make a link, markup or a mention there.

import { chainOf, isNodeRow } from "../evidence/chains.js";
import { citedRows, marksOf, placeOf } from "../evidence/hops.js";
import { number, outcomeOf, plain, pointInHistory, relation, withArrows } from "../words.js";
import { caveatsOf } from "./caveats.js";
import { UNCHECKED, cellsOf, linesOf } from "./reply.js";
import { fieldsOf, ownHop } from "./rows.js";

const MOST_ROWS = 15;
const MARK = "†";
const WORD_JOINER = "\u2060";

export function asMarkdown(answer, { asOf }) {
  return [
    answer.question && `**${escaped(answer.question)}**`,
    asOf && `As of ${escaped(pointInHistory(asOf))}.`,
    `${outcomeOf(answer).label}: ${replyOf(answer.layout.body)}`,
    answer.layout.body.some((piece) => piece.is_unchecked) && `${MARK} ${UNCHECKED}`,
    ...caveatsOf(answer).map((caveat) => `> ${escaped(withArrows(caveat))}`),
    ...answer.evidence.map((at) => listOf(answer.steps[at].result)),
    ...answer.evidence.map((at) => contactsIn(answer.steps[at].result.values)),
    `[Open in Hopline](${location.href})`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** A line for each of the reply's, and a dagger after each unchecked statement. Few chat clients draw a table. */
function replyOf(body) {
  const piece = ({ text, isUnchecked }) =>
    escaped(withArrows(text.replace(/\*\*([^*]+)\*\*/g, "$1"))) + (isUnchecked ? MARK : "");
  const lineOf = (line) => {
    const cells = cellsOf(line);
    if (!cells) return line.map(piece).join("");
    return (
      cells.length > 0 &&
      piece({ text: cells.join(" · "), isUnchecked: line.some((each) => each.isUnchecked) })
    );
  };
  return linesOf(body).map(lineOf).filter(Boolean).join("  \n");
}

function listOf(result) {
  const { rows, total } = result;
  const lines = rows.every(isNodeRow) ? citedRows(result).map(line) : rows.map(otherLine);
  const rest = rows.length ? total - Math.min(rows.length, MOST_ROWS) : 0;
  return [...lines.slice(0, MOST_ROWS), ...(rest > 0 ? [`and ${number(rest)} more`] : [])]
    .map((text) => `- ${text}`)
    .join("\n");
}

/** People whom the reply names and who are no row, such as the members of a team with nobody on call. */
function contactsIn(values) {
  const teams = Object.values(values).flatMap((value) => (Array.isArray(value) ? value : []));
  return teams
    .filter((team) => team?.contacts?.length)
    .map((team) => `To reach ${escaped(team.name)}: ${escaped(plain(team.contacts))}`)
    .join("\n\n");
}

function otherLine(row) {
  const change = row.change && row.kind && `${row.change} ${row.kind === "edge" ? plain(row) : row.name}`;
  return escaped(change || plain(row));
}

function line(row) {
  const field = ([name, value]) => (value === true ? name : `${name} ${plain(value)}`.trim());
  const fields = fieldsOf(row).map(field).join("; ");
  const chain = chainOf(row.path).map((link) => (link.hop ? arrow(link) : "") + link.node.name);
  const citation = ownHop(row)?.citations[0];
  return [
    code(row.name),
    fields && ` (${escaped(fields)})`,
    chain.length > 0 && `: ${code(chain.join(""))}`,
    citation && `, from ${code(placeOf(citation))}`,
  ]
    .filter(Boolean)
    .join("");
}

function arrow({ hop, onward }) {
  const words = [hop.type !== "DEPENDS_ON" && relation(hop.type), ...marksOf(hop)].filter(Boolean).join(", ");
  const said = words && `(${words}) `;
  return onward ? ` ${said}→ ` : ` ← ${said}`;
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
