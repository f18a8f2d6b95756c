// Shows one tool's result inside an MCP client, with the page's rows and drawing.

import { ownWords } from "../answer/reply.js";
import { fill, h } from "../dom.js";
import { evidenceView } from "../evidence/evidence.js";
import { panel, pathPart } from "../evidence/panel.js";
import { empty, loading } from "../states.js";
import { connect, notify } from "./host.js";

const main = document.querySelector("main");
let replaced = new AbortController();

function showResult({ structuredContent, content, _meta: extras = {} }) {
  replaced.abort();
  replaced = new AbortController();
  const result = extras["hopline/result"] ?? structuredContent;
  // A compact result has no paths, and a client may have dropped the whole one that came beside it.
  if (!result?.values || !result.citations) {
    const why = result ? "This client didn't pass on the paths." : content?.[0]?.text;
    fill(main, empty("Nothing to draw", why));
    return;
  }
  const reply = extras["hopline/sentence"] ?? [result.message, result.hint].filter(Boolean).join(" ");
  const panelFor = (node, { hops, onClose }) => panel(node.name, node.label, onClose, pathPart(hops));
  const evidence = evidenceView(
    { ...result, plumbing: extras["hopline/plumbing"] },
    { panelFor, reply, signal: replaced.signal },
  );
  fill(main, h("article.answer", ownWords(reply), evidence));
}

fill(main, loading("Reading the graph…"));
connect({
  "tool-result": showResult,
  "tool-cancelled": () => fill(main, empty("Stopped", "The call was cancelled.")),
  "host-context-changed": ({ theme }) => theme && (document.documentElement.style.colorScheme = theme),
});
new ResizeObserver(() => notify("size-changed", { height: main.offsetHeight })).observe(main);
