// On the overview: what the graph can't see, and which of its sources are stale.

import { button, h, someOf } from "./dom.js";
import { citationView, pathView } from "./evidence/hops.js";
import { badge } from "./states.js";
import { ago, counted, number } from "./words.js";

const FIRST_NAMES = 12;
const FIRST_LINES = 5;

export function blindSpotsView({ isolated, unowned, unmatched, next_steps: nextSteps }, go) {
  const name = (text) =>
    h(
      "li",
      button(".link.name", text, () => go({ question: `Tell me about ${text}` })),
    );
  const services = (some, lack) =>
    some?.total > 0 &&
    gap(
      `${counted(some.total, "service")} with ${lack}`,
      someOf(h("ul.inline"), some.names, FIRST_NAMES, name),
      some.total > some.names.length && h("p.muted", `These are ${number(some.names.length)} of them.`),
    );
  const address = (each) =>
    h("li", h("span.name", each.unit), each.via && h("span.muted", ` in ${each.via}`), citationView(each));
  const gaps = [
    services(isolated, "no known dependency, either way"),
    services(unowned, "no known owner"),
    unmatched.length > 0 &&
      gap(
        `${counted(unmatched.length, "address", "addresses")} matched to no service`,
        someOf(h("ul.lines"), unmatched, FIRST_LINES, address),
      ),
    nextSteps.length > 0 && gap("What would help most", h("p", nextSteps.join(" "))),
  ].filter(Boolean);
  return (
    gaps.length > 0 &&
    h(
      "section.card.blind-spots",
      h("h2", "What the graph can't see"),
      h("p.muted", "An answer that passes through these may be incomplete."),
      gaps,
    )
  );
}

const gap = (title, ...content) => h("section", h("h3", title), content);

/** The stale ones first, and then those that have waited longest. */
export function sourcesView({ sources }) {
  const ordered = sources.toSorted(
    (a, b) => Boolean(b.stale) - Boolean(a.stale) || new Date(a.loaded_at) - new Date(b.loaded_at),
  );
  const folder = commonFolder(sources.map(({ name }) => name));
  const line = ({ name, loaded_at: loadedAt, stale }) =>
    h(
      "li",
      h(
        "p",
        h("span.name", name.slice(folder.length)),
        stale && badge("warn", "Stale"),
        h("span.muted", `read ${ago(loadedAt)}`),
      ),
      stale && h("p.muted", stale),
    );
  const shown = Math.max(FIRST_LINES, sources.filter(({ stale }) => stale).length);
  return (
    sources.length > 0 &&
    h(
      "section.card.sources",
      h("h2", "Sources"),
      folder && pathView(folder),
      someOf(h("ul.lines"), ordered, shown, line),
    )
  );
}

function commonFolder([first = "", ...others]) {
  const folders = [...first.matchAll(/\//g)].map((slash) => first.slice(0, slash.index + 1));
  return folders.findLast((folder) => others.every((name) => name.startsWith(folder))) ?? "";
}
