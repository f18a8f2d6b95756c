// One proposal: its evidence, what stands against it, and the buttons that decide it.

import { pairs } from "../answer/values.js";
import { post } from "../api.js";
import { announce, button, fill, h } from "../dom.js";
import { badge, notice } from "../states.js";
import { ago, isEmpty, moment, relation, withArrows } from "../words.js";

const CONFLICT_STATUS = 409;

export class ProposalCard {
  element = h("article.card.proposal", { tabindex: -1 });
  #warnings = h(".warnings");
  #reason = h("input", { placeholder: "Reason (optional)", "aria-label": "Reason", maxlength: 4000 });
  #buttons = h("span.buttons");
  #controls = h("fieldset.actions", this.#reason, this.#buttons);
  #problem = h("p.error", { role: "alert" });
  #details = h("div");
  #proposal;
  #refresh;

  /** `refresh` reads the queue again, and so calls `update`. */
  constructor(proposal, refresh) {
    this.#refresh = refresh;
    const { change, proposer, at, id } = proposal;
    fill(
      this.element,
      h(
        "header",
        change === "add" ? badge("good", "Add") : badge("bad", "Retract"),
        h("span.muted", `By ${proposer}, ${ago(at)} · `, h("span.word", id)),
      ),
      h("h2.statement", statement(proposal)),
      this.#details,
      this.#warnings,
      this.#controls,
      this.#problem,
    );
    this.update(proposal);
  }

  /** Shows the proposal as it now stands. A reason that is being typed stays. */
  update(proposal) {
    this.#proposal = proposal;
    if (proposal.status !== "pending") {
      // It keeps its height, or the next card's buttons would slide under the pointer.
      this.element.style.minHeight = `${this.element.offsetHeight}px`;
      fill(this.#warnings);
      fill(this.#controls, verdict(proposal));
      return;
    }
    const { conflicts, acceptable } = proposal;
    fill(this.#details, details(proposal));
    fill(this.#warnings, warnings(proposal));
    const accept = conflicts.length
      ? this.#button("", "Accept anyway", "accept", { at_version: proposal.graph_version })
      : this.#button(".primary", "Accept", "accept");
    fill(this.#buttons, this.#button("", "Reject", "reject"), acceptable && accept);
  }

  #button(selector, label, verb, more = {}) {
    // The second click of a double click may land on a button that wasn't there for the first.
    return button(selector, label, (event) => event.detail < 2 && this.#decide(verb, more));
  }

  async #decide(verb, more) {
    const { id, graph_version: versionSeen } = this.#proposal;
    this.#controls.disabled = true;
    fill(this.#problem);
    try {
      const given = { reason: this.#reason.value.trim() || null, ...more };
      announce(withArrows((await post(`v1/proposals/${encodeURIComponent(id)}/${verb}`, given)).message));
      await this.#refresh();
    } catch (error) {
      if (error.status === CONFLICT_STATUS) await this.#refresh().catch(() => null);
      fill(this.#problem, this.#explain(error, versionSeen));
    }
    this.#controls.disabled = false;
    this.element.focus({ preventScroll: true });
  }

  #explain(error, versionSeen) {
    const { status, graph_version: version } = this.#proposal;
    if (error.status !== CONFLICT_STATUS) return error.message;
    if (status !== "pending") return "Someone else decided it first.";
    if (version !== versionSeen) return "Not accepted: the graph changed while this was open. Read it again.";
    // Nothing has changed, so pressing again would be refused again.
    this.update({
      ...this.#proposal,
      acceptable: false,
      conflicts: [error.message.replace(/^Conflict: /, "")],
    });
    return null;
  }
}

export function statement({ subject, relation: type, object }) {
  const end = ({ name, label, new: isNew }) =>
    h("span.end", h("strong.name", name), h("span.tag", isNew ? `New ${label}` : label));
  return [end(subject), h("span.arrow", `${relation(type)} →`), end(object)];
}

/** Who decided, when and why. */
export function verdict({ status, decided_by: principal, holder, decided_at: at, reason }) {
  return h(
    "p.verdict",
    status === "accepted" ? badge("good", "Accepted") : badge("bad", "Rejected"),
    h(
      "span.muted",
      `by ${holder && holder !== principal ? `${holder} (as ${principal})` : principal}, ${moment(at)}`,
    ),
    reason && h("q", reason),
  );
}

function details({ evidence, evidence_checked: isChecked, source, qualifiers, effects }) {
  const checked = isChecked ? "found in the source" : "not checked against a source";
  const passages = evidence.map((passage) => h("blockquote", passage));
  const consequences = effects.map((effect) => h("p", withArrows(effect)));
  return pairs([
    ["evidence", h("div", passages, h("p.muted", [source, checked].filter(Boolean).join(", ")))],
    ...(isEmpty(qualifiers) ? [] : [["properties", qualifiers]]),
    ...(effects.length ? [["if accepted", h("div", consequences)]] : []),
  ]);
}

function warnings({ conflicts, rivals, acceptable }) {
  const atOdds = ({ proposer, change, statement: said, why }) =>
    notice("At odds with another.", `${proposer} would ${change} ${withArrows(said)}. ${why}`);
  return [
    conflicts.map((conflict) =>
      notice(acceptable ? "Conflict." : "It can't be accepted.", withArrows(conflict)),
    ),
    !acceptable && !conflicts.length && notice("It can't be accepted.", "This graph is read-only."),
    rivals.map(atOdds),
  ];
}
