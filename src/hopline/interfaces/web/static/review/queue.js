// The review queue: proposed changes to the graph, for a person to accept or reject, and what was decided before.

import { get } from "../api.js";
import { fill, h, someOf } from "../dom.js";
import { empty, failed, loading } from "../states.js";
import { ProposalCard, statement, verdict } from "./card.js";

const FIRST_DECISIONS = 20;

export function review(go, signal) {
  const [queue, history] = [h(".stack", loading("Reading the queue…")), h(".stack")];
  const cards = new Map();

  // A decision can put other proposals in conflict, so all are read again. Each card stays where it is.
  async function refresh() {
    const { proposals } = await get("v1/proposals?status=all", signal);
    showCount(proposals);
    if (!cards.size) fill(queue);
    for (const proposal of proposals) {
      if (cards.has(proposal.id)) cards.get(proposal.id).update(proposal);
      else if (proposal.status === "pending") {
        cards.set(proposal.id, new ProposalCard(proposal, refresh));
        queue.append(cards.get(proposal.id).element);
      }
    }
    if (!cards.size) fill(queue, nothingWaiting());
    fill(history, decisions(proposals.filter(({ id }) => !cards.has(id))));
  }

  const load = () => refresh().catch((error) => fill(queue, failed(error, load)));
  load();
  const header = h("header", h("h1", "Review"), h("p.muted", "No fact changes until you accept it."));
  return h("section.review", header, queue, history);
}

/** Puts the number of waiting proposals in the bar. The queue itself reports a failure to read it. */
export const countWaiting = () =>
  get("v1/proposals").then(
    ({ proposals }) => showCount(proposals),
    () => null,
  );

function showCount(proposals) {
  const waiting = proposals.filter(({ status }) => status === "pending");
  document.getElementById("waiting").textContent = waiting.length || "";
}

const nothingWaiting = () =>
  empty("Nothing is waiting", "A change that an agent proposes stays here until a person decides.");

function decisions(decided) {
  const latestFirst = decided.toSorted((a, b) => new Date(b.decided_at) - new Date(a.decided_at));
  const line = (proposal) =>
    h(
      "li",
      h("p.statement", h("span.muted", proposal.change === "add" ? "Add" : "Retract"), statement(proposal)),
      verdict(proposal),
    );
  const list = someOf(h("ol.decisions"), latestFirst, FIRST_DECISIONS, line);
  return decided.length > 0 && h("section.card", h("h2", "Decided"), list);
}
