// A result's rows, each with its chain of hops under it.

import { button, fill, h, someOf } from "../dom.js";
import { chainOf, pathsOf, usualType } from "../evidence/chains.js";
import { citationView, edgeKey, hopList, isInferred, marksOf } from "../evidence/hops.js";
import { counted, isEmpty, number, plain, readable, relation } from "../words.js";

const NOT_FIELDS = ["id", "name", "label", "hops", "path", "also", "live", "sources"];
const LONG_LIST = 40;
const FIRST_FEW = 6;
const FEWEST_TO_SHARE = 3;
const BRIEF = 28;
const LIVE_TONES = { verified: "good", changed: "warn", unverified: "warn" };

/** What a row says besides its name and its path, as `[name, value, live state]`. */
export function fieldsOf(row) {
  const isPath = (value) => Array.isArray(value) && value.flat()[0]?.source_id;
  const isShown = ([name, value]) =>
    !NOT_FIELDS.includes(name) && !isEmpty(value) && value !== false && !isPath(value);
  return Object.entries(row)
    .filter(isShown)
    .map((field) => [...readable(field), row.live?.[field[0]]]);
}

/** The hop that brings a row's node into the answer. The rest of its path is mostly that of another row. */
export const ownHop = (row) => row.path.findLast((hop) => [hop.source_id, hop.target_id].includes(row.id));

export class RowList {
  element = h(".rows", {
    onkeydown: (event) => this.#moveFocus(event),
    onpointerleave: () => this.onPoint(null),
  });
  #result;
  #style;

  /** `onPoint(row | null)` follows the pointer and the focus, and `onChoose(row | null)` a click. */
  constructor(result, { onPoint, onChoose }) {
    Object.assign(this, { onPoint, onChoose });
    this.#result = result;
    this.#style = {
      withLabels: new Set(result.rows.map((row) => row.label)).size > 1,
      usual: unsaidType(result.rows),
      shared: sharedFields(result.rows),
    };
    this.showOnly(null);
  }

  /** The rows with these ids, in this order, or with null all of them. */
  showOnly(ids) {
    const { rows, total, values } = this.#result;
    if (ids) {
      const byId = Map.groupBy(rows, (row) => row.id);
      const found = ids.flatMap((id) => byId.get(id) ?? []);
      fill(this.element, this.#section("Found", found, found.length));
    } else if (rows.every((row, at) => at === 0 || rows[at - 1].hops <= row.hops)) {
      const section = ([hops, members]) =>
        this.#section(counted(hops, "hop"), members, values.by_hops?.[hops]);
      fill(this.element, [...Map.groupBy(rows, (row) => row.hops)].map(section));
    } else fill(this.element, this.#section("Results", rows, total));
    const { shared } = this.#style;
    if (shared.length)
      this.element.prepend(h("p.fields.shared", h("span.muted", "For all of these"), shared.map(fieldView)));
    // Tab stops once in the list, and the arrow keys do the rest.
    this.element.querySelector(".row")?.setAttribute("tabindex", 0);
  }

  #section(title, members, total) {
    const isLong = this.#result.rows.length > LONG_LIST && members.length > FIRST_FEW + 2;
    const items = someOf(h("ul"), members, isLong ? FIRST_FEW : members.length, (row) => this.#item(row));
    const count = number(members.length) + (total > members.length ? ` of ${number(total)}` : "");
    return h("section", h("h3.eyebrow", title, h("span.count", count)), items);
  }

  #item(row) {
    const choose = () => {
      const wasChosen = element.ariaPressed === "true";
      for (const other of this.element.querySelectorAll("[aria-pressed=true]")) other.ariaPressed = "false";
      this.element.querySelector(".hops")?.remove();
      element.ariaPressed = String(!wasChosen);
      const hops = pathsOf(row).flat();
      if (!wasChosen && hops.some((hop) => hop.citations.length || marksOf(hop).length))
        element.after(hopList(hops));
      this.onChoose(wasChosen ? null : row);
    };
    const point = () => this.onPoint(row);
    const events = { onpointerenter: point, onfocus: point, onblur: () => this.onPoint(null) };
    const attributes = { ...events, "aria-pressed": "false", tabindex: -1 };
    const element = button(".row", content(row, this.#style), choose, attributes);
    return h("li", element);
  }

  #moveFocus(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const buttons = [...this.element.querySelectorAll("button")];
    const next = step && buttons[buttons.indexOf(event.target) + step];
    if (!next) return;
    event.preventDefault();
    next.focus();
  }
}

/** The long fields that are the same in every row, as the owners are in many repositories. They are said once. */
function sharedFields(rows) {
  if (rows.length < FEWEST_TO_SHARE) return [];
  const [first, ...others] = rows.map(fieldsOf);
  const isInAll = (field) => others.every((fields) => fields.some((each) => plain(each) === plain(field)));
  return first.filter((field) => plain(field).length > BRIEF && isInAll(field));
}

/** A bare arrow is clear where there is one relation, or where it means what the legend says: depends on. */
function unsaidType(rows) {
  const every = rows.flatMap(pathsOf).flat();
  const hops = [...new Map(every.map((hop) => [edgeKey(hop), hop])).values()];
  const usual = usualType(hops);
  return usual === "DEPENDS_ON" || hops.every((hop) => hop.type === usual) ? usual : null;
}

function content(row, { withLabels, usual, shared }) {
  const own = fieldsOf(row).filter(([name]) => !shared.some(([other]) => other === name));
  const { true: flags = [], false: fields = [] } = Object.groupBy(own, ([, value]) => value === true);
  const name = [
    h("strong.name", row.name),
    withLabels && h("span.tag", row.label),
    flags.map(([flag]) => h("span.tag.flagged", flag)),
  ];
  const isBrief = fields.flat().map(plain).join("").length <= BRIEF;
  const citation = ownHop(row)?.citations[0];
  return [
    h("span.headline", name, isBrief && h("span.fields", fields.map(fieldView))),
    pathsOf(row).map((path) => chainView(path, usual)),
    !isBrief && h("span.fields", fields.map(fieldView)),
    citation && citationView(citation),
  ];
}

function fieldView([name, value, live]) {
  const state = live && h(`span.badge.${LIVE_TONES[live]}`, live);
  return h("span.field", name && [h("span.muted", name), " "], plain(value), state);
}

function chainView(path, usual) {
  const arrow = ({ hop, onward }) => {
    const words = [hop.type !== usual && relation(hop.type), hop.asynchronous && "async"]
      .filter(Boolean)
      .join(", ");
    const [back, forth] = isInferred(hop) ? "⇠⇢" : "←→";
    const title = marksOf(hop).join(", ") || null;
    return h("span.arrow", { title }, onward ? ` ${words} ${forth} ` : ` ${back} ${words} `);
  };
  const links = chainOf(path).map((link) => [link.hop && arrow(link), h("bdi", link.node.name)]);
  return h("span.chain", links);
}
