// What changed in the graph since a time or a version, and the way to ask about it as it was.

import { callTool, get } from "../api.js";
import { fill, h } from "../dom.js";
import { readLink } from "../link.js";
import { empty, failed, loading, notice } from "../states.js";
import { moment, number } from "../words.js";
import { changesView } from "./changes.js";

const MOST_CHANGES = 1000;
const MOST_VERSIONS = 100;
const PERIODS = { "": "the version before", "1h": "an hour ago", "1d": "a day ago", "7d": "a week ago" };

export function historyPage(go, signal) {
  const [controls, body] = [h(".actions"), h(".stack")];
  const { since } = readLink();
  async function load() {
    fill(body, loading("Comparing…"));
    try {
      const [{ versions }, result] = await Promise.all([
        get("v1/versions", signal),
        callTool("graph_changes", { since: since || null, limit: MOST_CHANGES }, signal),
      ]);
      fill(controls, sincePicker(since, versions, go), momentPicker(go));
      fill(body, comparison(result));
    } catch (error) {
      fill(body, failed(error, load));
    }
  }
  load();
  return h("section.history", h("header", h("h1", "History")), controls, body);
}

function sincePicker(since, versions, go) {
  const earlier = versions.slice(-MOST_VERSIONS, -1).toReversed();
  const choices = [
    ...Object.entries(PERIODS),
    ...earlier.map((each) => [String(each.version), `version ${each.version}, ${moment(each.written_at)}`]),
  ];
  if (!choices.some(([value]) => value === since)) choices.push([since, since]);
  const option = ([value, label]) => h("option", { value, selected: value === since }, label);
  const onchange = ({ target }) => go({ page: "history", since: target.value });
  return h("label", "Changes since ", h("select", { onchange }, choices.map(option)));
}

function momentPicker(go) {
  const input = h("input", { type: "datetime-local", required: true });
  const onsubmit = (event) => {
    event.preventDefault();
    go({ question: "", asOf: new Date(input.value).toISOString() });
  };
  return h("form.actions", { onsubmit }, h("label", "Ask as of ", input), h("button", "Go"));
}

function comparison(result) {
  const { outcome, values, message, rows, total } = result;
  if (!values.since) return empty("No comparison", message);
  const version = ({ version: at, at: written }) => {
    const link = h("a", { href: `#as_of=${at}`, title: "Ask the graph as it was then" }, `version ${at}`);
    return at ? [link, ` (${moment(written)})`] : "the empty graph";
  };
  return [
    h("p.muted", "From ", version(values.since), " to ", version(values.until), "."),
    outcome === "answered"
      ? message && notice(null, message)
      : empty("Nothing changed", "The two are the same."),
    rows.length < total &&
      notice(null, `Only the first ${number(rows.length)} of ${number(total)} are listed.`),
    changesView(result),
  ];
}
