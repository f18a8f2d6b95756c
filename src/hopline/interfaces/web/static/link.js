// The address of a page or an answer. It is all in the fragment, which a browser doesn't send to servers.

export function linkTo(question, calls) {
  const parts = new URLSearchParams({ q: question });
  if (calls?.length) parts.set("calls", JSON.stringify(calls));
  // A chat client would cut the link at one of these, or read it as emphasis.
  return `#${parts}`.replaceAll("*", "%2A");
}

export function readLink() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const page = ["overview", "review"].find((name) => parts.has(name)) ?? "ask";
  return { page, question: parts.get("q") ?? "", calls: callsIn(parts.get("calls")) };
}

/** The calls that an answer rests on, which reproduce it with no model. */
export function callsOf(answer) {
  return answer.evidence.map((at) => ({
    tool: answer.steps[at].tool,
    arguments: answer.steps[at].arguments,
  }));
}

function callsIn(text) {
  try {
    const calls = JSON.parse(text);
    return Array.isArray(calls) && calls.length ? calls : null;
  } catch {
    return null;
  }
}
