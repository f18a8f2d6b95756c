// One answer: what it says, what qualifies it, its evidence and its trace.

import { announce, button, h } from "../dom.js";
import { evidenceView } from "../evidence/evidence.js";
import { badge, notice } from "../states.js";
import { suggestions } from "../suggestions.js";
import { OUTCOMES, ago, number } from "../words.js";
import { caveatsOf } from "./caveats.js";
import { asMarkdown } from "./markdown.js";
import { replyView } from "./reply.js";
import { changed, depthOf, largerLimit, withCandidate } from "./reruns.js";
import { trace } from "./trace.js";

const COPIED_MS = 1600;

export function answerView(question, answer, go, signal) {
  const steps = answer.evidence.map((at) => answer.steps[at]);
  const rerun = (step, given) => go(question, changed(answer, step, given));
  const { label, tone } = OUTCOMES[answer.outcome];
  const loadedAt = steps.at(-1)?.result.loaded_at;
  const origin = [
    answer.model && !answer.fallback && `Written by ${answer.model}`,
    loadedAt && `Data loaded ${ago(loadedAt)}`,
  ];
  return h(
    "article.answer",
    { tabindex: -1 },
    h(
      "header",
      badge(tone, label),
      h("span.muted", origin.filter(Boolean).join(" · ")),
      h(
        ".actions",
        copyButton("Copy link", () => location.href),
        copyButton("Copy as Markdown", () => asMarkdown(question, answer)),
      ),
    ),
    replyView(answer),
    candidates(question, answer, go),
    caveatsOf(answer).map(({ title, text, step }) => notice(title, text, step && remedies(step, rerun))),
    steps.map((step) => {
      const actions = { rerun: (given) => rerun(step, given), reply: answer.text, go, signal };
      return evidenceView(step, actions, step === steps.at(-1) && trace(answer));
    }),
    steps.length === 0 && suggestions(go, signal),
  );
}

function remedies(step, rerun) {
  const [depth, limit] = [depthOf(step), largerLimit(step)];
  const canGoDeeper = step.result.hint?.includes("raise depth") && depth && depth.now < depth.most;
  const all = step.result.total > limit ? `Show ${number(limit ?? 0)}` : "Show all";
  return [
    limit && button("", all, () => rerun(step, { limit })),
    canGoDeeper && button("", "Go one hop further", () => rerun(step, { depth: depth.now + 1 })),
  ];
}

function candidates(question, answer, go) {
  const found = answer.steps[answer.evidence.at(-1)]?.result.candidates ?? [];
  const choice = (candidate) => {
    const described = [
      `Tell me about ${candidate.name}`,
      [{ tool: "describe", arguments: { entity: candidate.id } }],
    ];
    const choose = () => go(...(withCandidate(question, answer, candidate) ?? described));
    const kind = answer.outcome === "ambiguous" ? candidate.id : candidate.label;
    return button("", [h("span.name", candidate.name), h("span.muted", kind)], choose);
  };
  return found.length > 0 && h(".candidates", h("span.muted", "Did you mean"), found.map(choice));
}

function copyButton(label, text) {
  const element = button("", label, async () => {
    element.style.minWidth = `${element.offsetWidth}px`;
    element.textContent = (await copy(text())) ? "Copied" : "Couldn't copy";
    announce(element.textContent);
    setTimeout(() => (element.textContent = label), COPIED_MS);
  });
  return element;
}

async function copy(text) {
  if (navigator.clipboard)
    return navigator.clipboard.writeText(text).then(
      () => true,
      () => false,
    );
  // A page that is served over plain HTTP from another machine has no clipboard API.
  const area = document.body.appendChild(h("textarea.unseen", text));
  area.select();
  const copied = document.execCommand("copy");
  area.remove();
  return copied;
}
