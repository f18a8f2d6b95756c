// A result's rows, each with its chain of hops under it.

import { button, h } from "../dom.js";
import { chainOf, pathsOf, usualType } from "../evidence/chains.js";
import { edgeKey } from "../evidence/network.js";
import { counted, isEmpty, number, plain, relation, spaced } from "../words.js";

const NOT_FIELDS = ["id", "name", "label", "hops", "path", "also", "live", "sources"];
const LONG_LIST = 40;
const FIRST_FEW = 6;
const BRIEF = 28;
const LIVE_TONES = { verified: "good", changed: "warn", unverified: "warn" };

/** What a row says besides its name and its path, as `[name, value, live state]`. */
export function fieldsOf(row) {
  const isPath = (value) => Array.isArray(value) && value.flat()[0]?.source_id;
  return Object.entries(row)
    .filter(
      ([name, value]) => !NOT_FIELDS.includes(name) && !isEmpty(value) && value !== false && !isPath(value),
    )
    .map(([name, value]) => [spaced(name), value, row.live?.[name]]);
}

/** `onPoint(row | null)` follows the pointer and the focus, and `onChoose(row | null)` a click. */
export function rowsView(result, { onPoint, onChoose }) {
  const { rows } = result;
  const style = {
    withLabels: new Set(rows.map((row) => row.label)).size > 1,
    usual: unsaidType(rows),
  };
  const list = h(".rows", {
    onkeydown: (event) => moveFocus(list, event),
    onpointerleave: () => onPoint(null),
  });

  function item(row) {
    const choose = () => {
      const wasChosen = element.ariaPressed === "true";
      for (const other of list.querySelectorAll("[aria-pressed=true]")) other.ariaPressed = "false";
      element.ariaPressed = String(!wasChosen);
      onChoose(wasChosen ? null : row);
    };
    const point = () => onPoint(row);
    const events = { onpointerenter: point, onfocus: point, onblur: () => onPoint(null) };
    // Tab stops once in the list, and the arrow keys do the rest.
    const element = button(".row", content(row, style), choose, {
      ...events,
      "aria-pressed": "false",
      tabindex: row === rows[0] ? 0 : -1,
    });
    return h("li", element);
  }

  function section([hops, members]) {
    const shown = rows.length > LONG_LIST && members.length > FIRST_FEW + 2 ? FIRST_FEW : members.length;
    const items = h("ul", members.slice(0, shown).map(item));
    const more = button(".more", `Show ${number(members.length - shown)} more`, () => {
      items.append(...members.slice(shown).map(item));
      items.children[shown].firstChild.focus();
      more.remove();
    });
    const total = hops == null ? result.total : (result.values.by_hops?.[hops] ?? members.length);
    const count =
      total > members.length ? `${number(members.length)} of ${number(total)}` : number(members.length);
    const title = h("h3.eyebrow", hops == null ? "Results" : counted(hops, "hop"), h("span.count", count));
    return h("section", title, items, shown < members.length && more);
  }

  const isByHops = rows.every((row, at) => at === 0 || rows[at - 1].hops <= row.hops);
  list.append(...[...(isByHops ? Map.groupBy(rows, (row) => row.hops) : [[null, rows]])].map(section));
  return list;
}

/** A bare arrow is clear where there is one relation, or where it means what the legend says: depends on. */
function unsaidType(rows) {
  const hops = [
    ...new Map(
      rows
        .flatMap(pathsOf)
        .flat()
        .map((hop) => [edgeKey(hop), hop]),
    ).values(),
  ];
  const usual = usualType(hops);
  return usual === "DEPENDS_ON" || hops.every((hop) => hop.type === usual) ? usual : null;
}

function content(row, { withLabels, usual }) {
  const field = ([name, value, live]) =>
    h(
      "span.field",
      h("span.muted", name),
      " ",
      plain(value),
      live && h(`span.badge.${LIVE_TONES[live]}`, live),
    );
  const arrow = ({ hop, onward }) => {
    const type = hop.type === usual ? "" : relation(hop.type);
    return h("span.arrow", onward ? ` ${type} → ` : ` ← ${type} `);
  };
  const chain = (path) =>
    h(
      "span.chain",
      chainOf(path).map((link) => [link.hop && arrow(link), h("bdi", link.node.name)]),
    );
  const { true: flags = [], false: fields = [] } = Object.groupBy(
    fieldsOf(row),
    ([, value]) => value === true,
  );
  const name = [
    h("strong.name", row.name),
    withLabels && h("span.tag", row.label),
    flags.map(([flag]) => h("span.tag.flagged", flag)),
  ];
  const isBrief = fields.flat().map(plain).join("").length <= BRIEF;
  return [
    h("span.headline", name, isBrief && h("span.fields", fields.map(field))),
    pathsOf(row).map(chain),
    !isBrief && h("span.fields", fields.map(field)),
  ];
}

function moveFocus(list, event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const buttons = [...list.querySelectorAll("button")];
  const next = step && buttons[buttons.indexOf(event.target) + step];
  if (!next) return;
  event.preventDefault();
  next.focus();
}
