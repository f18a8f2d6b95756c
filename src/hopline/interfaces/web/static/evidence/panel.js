// The panel beside the drawing: its frame, the path to a node, and the members of a group.

import { button, h } from "../dom.js";
import { counted, number } from "../words.js";
import { hopList } from "./hops.js";

export function panel(title, subtitle, onClose, ...content) {
  return h(
    "aside.card.panel",
    { tabindex: -1, "aria-label": title },
    h("header", h("div", h("h2.name", title), h("p.muted", subtitle)), button(".quiet", "Close", onClose)),
    h(".body", content),
  );
}

export const part = (title, ...content) => h("section", h("h3.eyebrow", title), content);

export const pathPart = (hops) => hops.length > 0 && part("Path", hopList(hops));

export function groupPanel(members, { onClose, onNode }) {
  const byName = members.toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  const item = (node) =>
    h(
      "li",
      button(".link.name", node.name, () => onNode(node)),
    );
  const distance = `${counted(members[0].distance, "hop")} away`;
  return panel(`${number(members.length)} more`, distance, onClose, h("ul.members", byName.map(item)));
}
