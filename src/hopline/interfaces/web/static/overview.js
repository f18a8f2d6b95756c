// What the graph holds, what most of it rests on, and what it lacks.

import { meter, table } from "./answer/values.js";
import { get } from "./api.js";
import { blindSpotsView, sourcesView } from "./blind-spots.js";
import { button, fill, h } from "./dom.js";
import { hasTool, loadBearing } from "./session.js";
import { empty, failed, loading } from "./states.js";
import { questionsAbout } from "./starters.js";
import { ago, counted, plain, relation } from "./words.js";

export function overview(go, signal) {
  const summary = h("p.muted");
  const central = lazily(async () => centralView(await loadBearing(signal), go));
  const schema = lazily(async () =>
    schemaView(hasTool("schema") && (await get("v1/schema", signal)), summary),
  );
  const unseen = lazily(async () => {
    const found = await get("page/blind-spots", signal);
    return [blindSpotsView(found, go), sourcesView(found)];
  });
  const columns = h(".columns", h(".stack", central, unseen), schema);
  return h("section.overview", h("header", h("h1", "Overview"), summary), columns);
}

function lazily(build) {
  const place = h(".stack");
  const load = async () => {
    fill(place, loading("Reading the graph…"));
    fill(place, await build().catch((error) => failed(error, load)));
  };
  load();
  return place;
}

function centralView(result, go) {
  if (!result) return empty("Nothing to rank", "You may not rank this graph, or it has no edges.");
  const measure = Object.keys(result.rows[0]).find(
    (name) => name !== "hops" && typeof result.rows[0][name] === "number",
  );
  const most = Math.max(...result.rows.map((row) => row[measure]));
  const line = (row) => {
    const [question] = questionsAbout(row);
    const name = question
      ? button(".link.name", row.name, () => go({ question }), { title: question })
      : h("span.name", row.name);
    return h("li", name, meter(row[measure] / most), h("span.figure", plain(row[measure])));
  };
  const how = result.tool === "rank" ? "By PageRank" : `By ${relation(measure)}`;
  return h(
    "section.card",
    h("h2", "Most load-bearing"),
    h("p.muted", how),
    h("ol.ranking", result.rows.map(line)),
  );
}

function schemaView(result, summary) {
  if (!result) return empty("No schema", "You may not read this graph's schema.");
  const { labels, relations } = result.values;
  if (!labels.length)
    return empty("The graph is empty", "Nothing is loaded that you may see. hopline load adds files.");
  const total = (entries) => entries.reduce((sum, each) => sum + each.count, 0);
  const loaded = result.loaded_at ? `, loaded ${ago(result.loaded_at)}` : "";
  summary.textContent = `${counted(total(labels), "entity", "entities")} and ${counted(total(relations), "edge")}${loaded}`;
  const byCount = (entries) => entries.toSorted((a, b) => b.count - a.count);
  const names = (entry) => Object.keys(entry.properties ?? {}).filter((name) => name !== "name");
  const labelRows = byCount(labels).map((each) => ({
    label: each.label,
    properties: names(each),
    count: each.count,
  }));
  const relationRows = byCount(relations).map(({ source, type, target, count }) => ({
    from: source,
    relation: type,
    to: target,
    count,
  }));
  return [
    h("section.card", h("h2", "Entities"), table(labelRows)),
    relations.length > 0 && h("section.card", h("h2", "Relations"), table(relationRows)),
    result.message && h("p.muted", result.message),
  ];
}
