// The panel beside the drawing: one node's properties, owner and memory, or the members of a group.

import { pairs } from "../answer/values.js";
import { callTool } from "../api.js";
import { button, fill, h } from "../dom.js";
import { hasTool } from "../session.js";
import { badge, failed, loading } from "../states.js";
import { questionsAbout } from "../suggestions.js";
import { counted, moment, number, relation } from "../words.js";

const MOST_NEIGHBOURS = 200;
const MOST_QUESTIONS = 3;

export function nodePanel(node, { onClose, onExpand, go, signal }) {
  const body = h(".body");
  async function read() {
    fill(body, loading("Reading…"));
    try {
      const calls = ["describe", "recall"].map(
        (tool) => hasTool(tool) && callTool(tool, { entity: node.id }, signal),
      );
      const [described, recalled] = await Promise.all(calls);
      const questions = questionsAbout(node).slice(0, MOST_QUESTIONS);
      fill(
        body,
        described
          ? facts(node, described, onExpand, signal)
          : h("p.muted", "You may not read this entity's details."),
        recalled &&
          part(
            "Memory",
            recalled.rows.length ? recalled.rows.map(memory) : h("p.muted", "Nothing is remembered."),
          ),
        questions.length > 0 &&
          part(
            "Ask",
            questions.map((question) => button(".link", question, () => go(question))),
          ),
      );
    } catch (error) {
      fill(body, failed(error, read));
    }
  }
  read();
  return frame(node.name, node.label, body, onClose);
}

export function groupPanel(members, { onClose, onNode }) {
  const list = h("ul.members");
  const show = (text) => {
    const found = members.filter((node) => node.name.toLowerCase().includes(text.toLowerCase()));
    found.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
    const items = found.map((node) =>
      h(
        "li",
        button(".link.name", node.name, () => onNode(node)),
      ),
    );
    fill(list, items.length ? items : h("li.muted", "No name here contains that."));
  };
  show("");
  const filter = h("input", {
    type: "search",
    placeholder: "Filter",
    "aria-label": "Filter",
    oninput: () => show(filter.value),
  });
  const distance = `${counted(members[0].distance, "hop")} away`;
  return frame(`${number(members.length)} more`, distance, h(".body", filter, list), onClose);
}

function frame(title, subtitle, body, onClose) {
  return h(
    "aside.card.panel",
    { tabindex: -1, "aria-label": title },
    h("header", h("div", h("h2.name", title), h("p.muted", subtitle)), button(".quiet", "Close", onClose)),
    body,
  );
}

const part = (title, ...content) => h("section", h("h3.eyebrow", title), content);

function facts(node, described, onExpand, signal) {
  if (described.outcome !== "answered") return h("p.muted", described.message);
  const { properties, relations, sources } = described.values;
  const isOwner = ({ path: [hop] }) => (hop.target_id === node.id ? /^owns$/i : /^owned_by$/i).test(hop.type);
  const owners = described.rows.filter(isOwner).map((row) => row.name);
  const edges = relations.map(({ type, direction, count }) =>
    h("li", h("span", relation(type)), h("span.muted", `${number(count)} ${direction}`)),
  );
  return [
    pairs([
      ["owner", owners.length ? owners : h("span.muted", "None recorded")],
      ...Object.entries(properties),
      ...(sources.length ? [["sources", sources]] : []),
    ]),
    edges.length > 0 &&
      part("Edges", h("ul.edges", edges), onExpand && expander(node, described, onExpand, signal)),
  ];
}

function expander(node, described, onExpand, signal) {
  const said = h("p.muted", { role: "status" });
  const expand = async () => {
    const plan = { start: node.id, steps: [{ direction: "both" }], limit: MOST_NEIGHBOURS };
    try {
      // describe gives only a few of each relation.
      const { rows, total } =
        described.truncated && hasTool("follow") ? await callTool("follow", plan, signal) : described;
      const added = onExpand(node, rows);
      const cut =
        total > rows.length ? ` These are the first ${number(rows.length)} of ${number(total)}.` : "";
      said.textContent =
        (added ? `Added ${counted(added, "neighbour")}.` : "Every neighbour is drawn.") + cut;
    } catch (error) {
      said.textContent = error.message;
    }
  };
  return h(".actions", button("", "Expand", expand), said);
}

function memory(row) {
  return h(
    ".memory",
    h("p", row.text),
    h("p.muted", row.stale && badge("warn", "Stale"), ` ${row.kind} · ${moment(row.at)}`),
  );
}
