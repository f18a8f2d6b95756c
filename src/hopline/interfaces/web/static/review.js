// The review queue: proposed changes to the graph, for a person to accept or reject.

import { pairs } from "./answer/values.js";
import { get, post } from "./api.js";
import { announce, button, fill, h } from "./dom.js";
import { badge, empty, failed, loading, notice } from "./states.js";
import { ago, isEmpty, withArrows } from "./words.js";

export function review(signal) {
  const [list, outcomes] = [h(".stack", loading("Reading the queue…")), h(".stack", { tabindex: -1 })];
  async function load() {
    try {
      const proposals = await waiting(signal);
      const nothing = empty(
        "Nothing is waiting",
        "A change that an agent proposes stays here until a person decides.",
      );
      fill(list, proposals.length ? proposals.map((proposal) => card(proposal, decided)) : nothing);
    } catch (error) {
      fill(list, failed(error, load));
    }
  }
  // A decision can put other proposals in conflict, so the whole queue is read again.
  function decided(message) {
    fill(outcomes, h("p.decided", withArrows(message))).focus();
    announce(message);
    load();
  }
  load();
  const header = h("header", h("h1", "Review"), h("p.muted", "No fact changes until you accept it."));
  return h("section.review", header, outcomes, list);
}

export const countWaiting = () => waiting().catch(() => null);

async function waiting(signal) {
  const { proposals } = await get("v1/proposals", signal);
  document.getElementById("waiting").textContent = proposals.length || "";
  return proposals;
}

function card(proposal, onDecided) {
  const { change, subject, relation, object, qualifiers, source, conflicts } = proposal;
  const end = (entity) => [h("strong.name", entity.name), entity.new && h("span.tag", `New ${entity.label}`)];
  const checked = proposal.evidence_checked ? "found in the source" : "not checked against a source";
  const details = [
    [
      "evidence",
      h(
        "div",
        proposal.evidence.map((passage) => h("blockquote", passage)),
        h("p.muted", [source, checked].filter(Boolean).join(", ")),
      ),
    ],
    ...(isEmpty(qualifiers) ? [] : [["properties", qualifiers]]),
    [
      "if accepted",
      h(
        "div",
        proposal.effects.map((effect) => h("p", withArrows(effect))),
      ),
    ],
  ];
  return h(
    "article.card.proposal",
    h(
      "header",
      change === "add" ? badge("good", "Add") : badge("bad", "Retract"),
      h("span.muted", `By ${proposal.proposer}, ${ago(proposal.at)} · `, h("span.word", proposal.id)),
    ),
    h("h2", end(subject), h("span.arrow", `${relation} →`), end(object)),
    pairs(details),
    conflicts.map((conflict) => notice("Conflict.", withArrows(conflict))),
    proposal.rivals.map((rival) =>
      notice(
        "At odds with another.",
        `${rival.proposer} would ${rival.change} ${withArrows(rival.statement)}. ${rival.why}`,
      ),
    ),
    decisions(proposal, onDecided),
  );
}

function decisions(proposal, onDecided) {
  const reason = h("input", { placeholder: "Reason (optional)", "aria-label": "Reason", maxlength: 4000 });
  const problem = h("p.error", { role: "alert" });
  const decide = (verb, more) => async () => {
    controls.disabled = true;
    try {
      const given = { reason: reason.value.trim() || null, ...more };
      onDecided((await post(`v1/proposals/${encodeURIComponent(proposal.id)}/${verb}`, given)).message);
    } catch (error) {
      problem.textContent = error.message;
      controls.disabled = false;
    }
  };
  const accept = proposal.conflicts.length
    ? button("", "Accept anyway", decide("accept", { at_version: proposal.graph_version }))
    : button(".primary", "Accept", decide("accept"));
  const controls = h("fieldset.actions", reason, button("", "Reject", decide("reject")), accept);
  return [controls, problem];
}
