// The address of a page or an answer. It is all in the fragment, which a browser doesn't send to servers.
// A place is `{page, question, calls, depth, allRows, asOf}`, or on the history page `{page, since}`.

const PAGES = ["overview", "history", "review"];

export function linkTo({ page, since, question, calls, depth, allRows, asOf }) {
  if (page === "history") return `#history&${new URLSearchParams({ since })}`;
  const parts = new URLSearchParams({ q: question });
  if (asOf) parts.set("as_of", asOf);
  if (calls?.length) parts.set("calls", JSON.stringify(calls));
  if (depth != null) parts.set("depth", depth);
  if (allRows) parts.set("rows", "all");
  // A chat client would cut the link at one of these, or read it as emphasis.
  return `#${parts}`.replaceAll("*", "%2A");
}

export function readLink() {
  const parts = new URLSearchParams(location.hash.slice(1));
  return {
    page: PAGES.find((name) => parts.has(name)) ?? "ask",
    question: (parts.get("q") ?? "").trim(),
    calls: callsIn(parts.get("calls")),
    depth: /^\d+$/.test(parts.get("depth")) ? Number(parts.get("depth")) : null,
    allRows: parts.get("rows") === "all",
    asOf: parts.get("as_of"),
    since: parts.get("since") ?? "",
  };
}

function callsIn(text) {
  try {
    const calls = JSON.parse(text);
    return Array.isArray(calls) && calls.length ? calls : null;
  } catch {
    return null;
  }
}
