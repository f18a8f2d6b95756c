// The page's panel for one node: its properties, owner, edges and memory, as the service gives them.

import { pairs } from "../answer/values.js";
import { callTool } from "../api.js";
import { button, fill, h, someOf } from "../dom.js";
import { hasTool } from "../session.js";
import { questionsAbout } from "../starters.js";
import { badge, failed, loading } from "../states.js";
import { counted, moment, number, plain, relation } from "../words.js";
import { pathView } from "./hops.js";
import { panel, part, pathPart } from "./panel.js";

const MOST_NEIGHBOURS = 200;
const FIRST_PATHS = 3;
const MOST_QUESTIONS = 3;

/** `expansion` has `isShown`, `show` and `hide`, for drawing the node's neighbours. */
export function entityPanel(node, { hops, onClose, expansion, go, signal }) {
  const body = h(".parts");
  async function read() {
    fill(body, loading("Reading…"));
    try {
      const call = (tool) => hasTool(tool) && callTool(tool, { entity: node.id }, signal);
      const [described, recalled] = await Promise.all(["describe", "recall"].map(call));
      const questions = questionsAbout(node).slice(0, MOST_QUESTIONS);
      const asker = (question) => button(".link", question, () => go({ question }));
      fill(
        body,
        described ? facts(node, described) : h("p.muted", "You may not read this entity's details."),
        pathPart(hops),
        described.values?.relations?.length > 0 &&
          part("Edges", edges(described), expansion && expander(node, described, expansion, signal)),
        recalled.rows?.length > 0 && part("Memory", recalled.rows.map(memory)),
        questions.length > 0 && part("Ask", questions.map(asker)),
      );
    } catch (error) {
      fill(body, failed(error, read));
    }
  }
  read();
  return panel(node.name, node.label, onClose, body);
}

function facts(node, described) {
  if (described.outcome !== "answered") return h("p.muted", described.message);
  const { properties, sources } = described.values;
  const isOwner = ({ path: [hop] }) => (hop.target_id === node.id ? /^owns$/i : /^owned_by$/i).test(hop.type);
  const owners = described.rows.filter(isOwner).map((row) => row.name);
  return pairs([
    ["owner", owners.length ? owners : h("span.muted", "None recorded")],
    ...Object.entries(properties)
      .filter(([name, value]) => plain(properties[`${name}s`]) !== plain(value))
      .map(([name, value]) => [name, asPaths(value) ?? value]),
    ...(sources.length ? [["sources", asPaths(sources) ?? sources]] : []),
  ]);
}

/** A list of files or images is read a line at a time. */
function asPaths(value) {
  if (!Array.isArray(value) || !value.some((item) => typeof item === "string" && /^\S*\/\S*$/.test(item)))
    return null;
  return h("div", someOf(h("div"), value.map(plain), FIRST_PATHS, pathView));
}

function edges({ values }) {
  const item = ({ type, direction, count }) =>
    h("li", h("span", relation(type)), h("span.muted", `${number(count)} ${direction}`));
  return h("ul.edges", values.relations.map(item));
}

function expander(node, described, expansion, signal) {
  const said = h("p.muted", { role: "status" });
  const label = () => (expansion.isShown() ? "Collapse" : "Expand");
  async function expand() {
    const plan = { start: node.id, steps: [{ direction: "both" }], limit: MOST_NEIGHBOURS };
    // describe gives only a few of each relation.
    const result =
      described.truncated && hasTool("follow") ? await callTool("follow", plan, signal) : described;
    if (!toggle.isConnected) return null;
    const [added, { rows, total }] = [expansion.show(result), result];
    const cut = total > rows.length ? ` These are the first ${number(rows.length)} of ${number(total)}.` : "";
    return (added ? `Added ${counted(added, "neighbour")}.` : "Every neighbour is drawn.") + cut;
  }
  const toggle = button("", label(), async () => {
    if (expansion.isShown()) {
      expansion.hide();
      fill(said);
    } else fill(said, await expand().catch((error) => error.message));
    toggle.textContent = label();
  });
  return h(".actions", toggle, said);
}

function memory(row) {
  return h(
    ".memory",
    h("p", row.text),
    h("p.muted", row.stale && badge("warn", "Stale"), ` ${row.kind} · ${moment(row.at)}`),
  );
}
