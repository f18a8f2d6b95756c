// One answer: what it says, what qualifies it, what to ask next, its evidence and its trace.

import { button, h } from "../dom.js";
import { entityPanel } from "../evidence/entity.js";
import { evidenceView } from "../evidence/evidence.js";
import { questionsAbout, starters } from "../starters.js";
import { badge } from "../states.js";
import { ago, number, outcomeOf, withArrows } from "../words.js";
import { caveatsOf } from "./caveats.js";
import { copyButton } from "./copy.js";
import { depthControl } from "./depth.js";
import { asMarkdown } from "./markdown.js";
import { isModels, replyView } from "./reply.js";
import { depthOf, evidenceOf, moreRows, withCandidate } from "./reruns.js";
import { trace } from "./trace.js";

const MOST_NEXT = 3;

export function answerView(answer, place, go, signal) {
  const steps = evidenceOf(answer);
  const adjust = (change) => go({ ...place, ...change }, { isAdjustment: true });
  const panelFor = (node, actions) => entityPanel(node, { ...actions, go, signal });
  const isOneOfSeveral = steps.length > 1;
  // Beside other results, one that found nothing is said in the reply and needs no drawing.
  const drawn = steps.filter(({ result }) => !isOneOfSeveral || result.outcome === "answered");
  const evidence = (step) => [
    isOneOfSeveral && h("h2.part", answer.headings[steps.indexOf(step)]),
    evidenceView(step.result, {
      panelFor,
      reply: answer.text,
      signal,
      last: step === drawn.at(-1) && trace(answer),
    }),
  ];
  const next = candidates(answer, place, go) || nextQuestions(answer, go);
  return h(
    "article.answer",
    { tabindex: -1 },
    header(answer, place, adjust),
    replyView(answer),
    caveatsView(answer, adjust),
    next,
    drawn.map(evidence),
    steps.length > 0 && !drawn.length && trace(answer),
    !steps.length && !next && starters(go, signal),
  );
}

function header(answer, place, adjust) {
  const { label, tone } = outcomeOf(answer);
  const loadedAt = evidenceOf(answer).at(-1)?.result.loaded_at;
  const origin = [
    isModels(answer) && `Written by ${answer.model}`,
    loadedAt && `Data loaded ${ago(loadedAt)}`,
  ];
  const depth = depthOf(answer);
  return h(
    "header",
    badge(tone, label),
    h("span.muted.origin", origin.filter(Boolean).join(" · ")),
    depth && depthControl(depth, (wanted) => adjust({ depth: wanted })),
    h(
      ".actions",
      copyButton("Copy link", () => location.href),
      copyButton("Copy as Markdown", () => asMarkdown(answer, place)),
    ),
  );
}

/** All the caveats in one box, with the buttons that would lift a bound. */
function caveatsView(answer, adjust) {
  const [caveats, steps, depth] = [caveatsOf(answer), evidenceOf(answer), depthOf(answer)];
  const cut = steps.find(moreRows);
  const isShallow =
    depth?.now < depth?.most && steps.some(({ result }) => result.hint?.includes("raise depth"));
  const longer = cut && (moreRows(cut) < cut.result.total ? `Show ${number(moreRows(cut))}` : "Show all");
  return (
    caveats.length > 0 &&
    h(
      ".notice",
      h(
        "ul",
        caveats.map((caveat) => h("li", withArrows(caveat))),
      ),
      longer && button("", longer, () => adjust({ allRows: true })),
      isShallow && button("", "Go one hop further", () => adjust({ depth: depth.now + 1 })),
    )
  );
}

function candidates(answer, place, go) {
  const result = evidenceOf(answer).findLast((step) => step.result.candidates.length)?.result;
  const choice = (candidate) =>
    button(
      "",
      [
        h("span.name", candidate.name),
        h("span.muted", result.outcome === "ambiguous" ? candidate.id : candidate.label),
      ],
      () => go(withCandidate(place, answer, candidate)),
    );
  return result && h(".choices.candidates", h("span.muted", "Did you mean"), result.candidates.map(choice));
}

function nextQuestions(answer, go) {
  const entity = answer.outcome === "not_in_graph" && evidenceOf(answer).at(-1)?.result.values.entity;
  const places = answer.suggestions.length
    ? answer.suggestions.map(({ question, ...call }) => ({ question, calls: [call] }))
    : (entity ? questionsAbout(entity) : []).map((question) => ({ question }));
  const others = places.filter(({ question }) => question !== answer.question).slice(0, MOST_NEXT);
  const choice = (place) => button("", place.question, () => go(place));
  const lead = answer.outcome === "refused" ? "Did you mean" : "Ask next";
  return others.length > 0 && h(".choices.next", h("span.muted", lead), others.map(choice));
}
