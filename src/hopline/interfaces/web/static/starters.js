// Questions to start from: the pack's own, or else the tools' examples about this graph's central entities.

import { button, fill, h } from "./dom.js";
import { loadBearing, session } from "./session.js";
import { loading } from "./states.js";

const MOST = 8;

export function starters(go, signal) {
  const list = h("ul.suggestions", h("li", loading("Finding examples…")));
  const section = h("section.start", h("h2.eyebrow", "Try asking"), list);
  const item = (question) =>
    h(
      "li",
      button("", question, () => go({ question })),
    );
  questions(signal).then((found) => {
    section.hidden = !found.length;
    fill(list, found.slice(0, MOST).map(item));
  });
  return section;
}

export function questionsAbout(node) {
  return session.templates
    .filter((each) => each.takes_name && fits(each, node))
    .map((each) => worded(each, node));
}

async function questions(signal) {
  if (session.examples.length) return session.examples;
  const central = (await loadBearing(signal).catch(() => null))?.rows ?? [];
  return session.templates.flatMap((template) => {
    if (!template.takes_name) return [template.before];
    const node = central.find((each) => fits(template, each));
    return node ? [worded(template, node)] : [];
  });
}

const fits = (template, node) => !template.label || template.label === node.label;
const worded = (template, node) => template.before + node.name + template.after;
