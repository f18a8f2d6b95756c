// Gets an answer, showing the steps while it comes.

import { answerView } from "./answer/answer.js";
import { wholeList } from "./answer/reruns.js";
import { stepLine } from "./answer/trace.js";
import { ask, post } from "./api.js";
import { announce, button, fill, h } from "./dom.js";
import { callsOf, linkTo } from "./link.js";
import { session } from "./session.js";
import { failed, loading } from "./states.js";
import { OUTCOMES } from "./words.js";

// An answer that comes sooner than this takes the last one's place with nothing in between.
const PATIENCE_MS = 250;

export async function showAnswer(view, asked, go, leaving) {
  const { question, calls, useModel } = asked;
  const [steps, stopping] = [h("ol.steps"), new AbortController()];
  const signal = AbortSignal.any([leaving, stopping.signal]);
  const stop = button("", "Stop", () => stopping.abort());
  const timer = setTimeout(
    () => signal.aborted || fill(view, h(".waiting", loading("Reading the graph…"), steps, stop)),
    PATIENCE_MS,
  );
  const focused = view.contains(document.activeElement) && document.activeElement;
  try {
    const answer = await (calls ? replay(question, calls, signal) : answerTo(asked, steps, signal));
    signal.throwIfAborted();
    // A model may choose other calls next time, so the address keeps the ones that it chose.
    if (answer.model) history.replaceState(null, "", linkTo(question, readsOf(answer)));
    fill(view, answerView(question, answer, go, leaving));
    announce(`${OUTCOMES[answer.outcome].label}. ${answer.text}`);
    if (focused) (document.getElementById(focused.id) ?? view.firstChild).focus({ preventScroll: true });
  } catch (error) {
    if (leaving.aborted) return;
    const withoutModel = () => go(question, null, { useModel: false });
    const offer =
      session.has_model && useModel && !calls && button("", "Ask without the model", withoutModel);
    const again = () => go(question, calls, { useModel });
    fill(view, signal.aborted ? stopped(again, offer) : failed(error, again, offer));
  } finally {
    clearTimeout(timer);
  }
}

const stopped = (again, offer) =>
  h(".state", h("h2", "Stopped"), h(".actions", button("", "Ask again", again), offer));
const replay = (question, calls, signal) => post("page/replay", { question, calls }, signal);
const readsOf = (answer) => callsOf(answer).filter((call) => !session.tools.get(call.tool)?.writes);

async function answerTo({ question, useModel }, steps, signal) {
  const answer = await ask({ question, use_model: useModel }, (step) => steps.append(stepLine(step)), signal);
  // The first page of a wide walk is all one hop, which would hide its shape.
  const whole = !answer.model && answer.outcome === "answered" && wholeList(answer);
  return whole ? replay(question, whole, signal) : answer;
}
