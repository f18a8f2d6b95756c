// The words of an answer, set so that they can be scanned.

import { h } from "../dom.js";
import { withArrows } from "../words.js";

export const UNCHECKED = "The model's own words, which weren't checked against the graph.";

const LONGEST_LEAD = 110;
const TABLE_RULE = /^[\s:|-]*$/;

export const isModels = (answer) => Boolean(answer.model) && !answer.fallback;

export function replyView(answer) {
  const { body } = answer.layout;
  if (isModels(answer)) return modelsWords(body);
  // The candidates are buttons below.
  const hasCandidates = answer.steps.some(({ result }) => result.candidates.length);
  const text = body.map((piece) => piece.text).join("");
  return ownWords(hasCandidates ? text.replace(/ Did you mean [^?]*\?/, "") : text);
}

/** The pieces of a reply's body, as a list for each line. */
export function linesOf(body) {
  const lines = [[]];
  for (const { text, is_unchecked: isUnchecked } of body) {
    text.split("\n").forEach((part, at) => {
      if (at > 0) lines.push([]);
      if (part) lines.at(-1).push({ text: part, isUnchecked });
    });
  }
  return lines.filter((line) => line.length);
}

/** The cells of a line that is a row of a Markdown table, or else null. */
export function cellsOf(line) {
  const text = line
    .map((piece) => piece.text)
    .join("")
    .trim();
  if (!text.startsWith("|")) return null;
  const cells = text.replace(/^\||\|$/g, "").split(/(?<!\\)\|/);
  return TABLE_RULE.test(text) ? [] : cells.map((cell) => cell.trim().replaceAll("\\|", "|"));
}

/** Of a model's Markdown, only tables, bold and code are set. A link or an image stays text. */
function modelsWords(body) {
  const blocks = [];
  for (const line of linesOf(body)) {
    const cells = cellsOf(line);
    if (!cells)
      blocks.push(
        h(
          "p",
          line.map(({ text, isUnchecked }) => marked(text, isUnchecked)),
        ),
      );
    else if (cells.length) {
      const isFirst = blocks.at(-1)?.className !== "scroller";
      if (isFirst) blocks.push(h(".scroller", h("table")));
      const isUnchecked = line.some((piece) => piece.isUnchecked);
      const row = cells.map((cell) => h(isFirst ? "th" : "td", marked(cell, isUnchecked)));
      blocks.at(-1).firstChild.append(h("tr", row));
    }
  }
  const hasUnchecked = body.some((piece) => piece.is_unchecked);
  return h(".reply", blocks, hasUnchecked && h("p.key", h("span.swatch"), UNCHECKED));
}

function marked(text, isUnchecked) {
  const set = (part, at) => {
    if (at % 2 === 0) return unbroken(withArrows(part));
    return part.startsWith("`") ? h("code", part.slice(1, -1)) : h("strong", part.slice(2, -2));
  };
  const parts = text.split(/(\*\*[^*]+\*\*|`[^`]+`)/).map(set);
  return isUnchecked
    ? h("span.unchecked", { title: UNCHECKED }, parts, h("span.unseen", " (unchecked)"))
    : parts;
}

/** Our own words have a line for each result. */
export function ownWords(text) {
  const lines = text.split("\n").filter((line) => line.trim());
  return h(
    ".reply.ours",
    lines.map((line) => [h(".result", sentences(line)), " "]),
  );
}

/** Each sentence makes one point, and the first often leads up to a list. */
function sentences(text) {
  const [first, ...rest] = withArrows(text).split(/(?<=(?:[^\s.]{2}|\d)\.) (?=[A-Z\d])/);
  const colon = first.indexOf(": ") + 1;
  const isLed = colon > 0 && colon < LONGEST_LEAD && !first.slice(0, colon).includes("(");
  const items = first.slice(isLed ? colon : 0).split(/(?<=;) /);
  const list =
    isLed && items.length > 1
      ? items.map((item) => [" ", h("span.item", unbroken(item.trim()))])
      : unbroken(items.join(" "));
  return [
    h("p", isLed && h("strong", first.slice(0, colon)), list),
    rest.map((sentence) => [" ", h("p", unbroken(sentence))]),
  ];
}

/** A line mustn't break inside a name such as `fraud-check`. */
export function unbroken(text) {
  return text.split(/(\S*-\S*)/).map((part, at) => (at % 2 ? h("span.word", part) : part));
}
