// Gets an answer, showing the steps while it comes.

import { answerView } from "./answer/answer.js";
import { callsOf } from "./answer/reruns.js";
import { stepLine } from "./answer/trace.js";
import { ask } from "./api.js";
import { announce, button, fill, h } from "./dom.js";
import { linkTo } from "./link.js";
import { session } from "./session.js";
import { failed, loading } from "./states.js";
import { outcomeOf } from "./words.js";

// An answer that comes sooner than this takes the last one's place with nothing in between.
const PATIENCE_MS = 250;

/**
 * `how` has `useModel` and `mayWrite`, which only the reader's own action sets, and `isAdjustment`, for a change to
 * the answer on show. That one stays while the next comes, so that its controls can be pressed again.
 */
export async function showAnswer(view, place, how, { go, showQuestion, refreshed, signal: leaving }) {
  const [steps, stopping] = [h("ol.steps"), new AbortController()];
  const signal = AbortSignal.any([leaving, stopping.signal]);
  const waiting = h(
    ".waiting",
    loading("Reading the graph…"),
    steps,
    button("", "Stop", () => stopping.abort()),
  );
  const showWait = () => (how.isAdjustment ? (view.firstChild.ariaBusy = "true") : fill(view, waiting));
  const timer = setTimeout(() => signal.aborted || showWait(), PATIENCE_MS);
  try {
    const asking = ask(requestFor(place, how), (step) => steps.append(stepLine(step)), signal);
    const [answer] = await Promise.all([asking, refreshed]);
    signal.throwIfAborted();
    for (const step of answer.steps) step.result.plumbing = answer.plumbing;
    // A model may choose other calls next time, so the address keeps the ones that it chose.
    const shown = answer.model ? { ...place, calls: callsOf(answer) } : place;
    if (answer.model) history.replaceState(null, "", linkTo(shown));
    if (how.isAdjustment || answer.question !== place.question) showQuestion(answer.question);
    const focused = view.contains(document.activeElement) && document.activeElement;
    const article = answerView(answer, shown, go, leaving);
    // A shorter answer would scroll the page, and with it the control under the pointer.
    if (how.isAdjustment && scrollY) article.style.minHeight = `${innerHeight + scrollY}px`;
    fill(view, article);
    announce(`${outcomeOf(answer).label}. ${answer.text}`);
    if (focused) (document.getElementById(focused.id) ?? article).focus({ preventScroll: true });
  } catch (error) {
    if (leaving.aborted) return;
    const withoutModel = () => go(place, { ...how, useModel: false });
    const offer =
      session.has_model && how.useModel && !place.calls && button("", "Ask without the model", withoutModel);
    const again = () => go(place, { useModel: how.useModel, mayWrite: how.mayWrite });
    fill(view, signal.aborted ? stopped(again, offer) : failed(error, again, offer));
  } finally {
    clearTimeout(timer);
  }
}

function requestFor({ question, calls, depth, allRows }, { useModel = false, mayWrite = false }) {
  return { question, calls, depth, all_rows: allRows, use_model: useModel, may_write: mayWrite };
}

const stopped = (again, offer) =>
  h(".state", h("h2", "Stopped"), h(".actions", button("", "Ask again", again), offer));
