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

export async function showAnswer(view, asked, go, signal) {
  const { question, calls, useModel } = asked;
  const steps = h("ol.steps");
  const waiting = h(".waiting", loading("Reading the graph…"), steps, button("", "Stop", () => history.back()));
  const timer = setTimeout(() => signal.aborted || fill(view, waiting), PATIENCE_MS);
  const focused = view.contains(document.activeElement) && document.activeElement.id;
  try {
    const answer = await (calls ? replay(question, calls, signal) : answerTo(asked, steps, signal));
    if (signal.aborted) return;
    // A model may choose other calls next time, so the address keeps the ones that it chose.
    if (answer.model) history.replaceState(null, "", linkTo(question, readsOf(answer)));
    fill(view, answerView(question, answer, go, signal));
    announce(`${OUTCOMES[answer.outcome].label}. ${answer.text}`);
    if (focused) document.getElementById(focused)?.focus();
  } catch (error) {
    if (signal.aborted) return;
    const withoutModel = () => go(question, null, { useModel: false });
    const offer = session.has_model && useModel && !calls && button("", "Ask without the model", withoutModel);
    fill(view, failed(error, () => go(question, calls, { useModel }), offer));
  } finally {
    clearTimeout(timer);
  }
}

const replay = (question, calls, signal) => post("page/replay", { question, calls }, signal);
const readsOf = (answer) => callsOf(answer).filter((call) => !session.tools.get(call.tool)?.writes);

async function answerTo({ question, useModel }, steps, signal) {
  const answer = await ask({ question, use_model: useModel }, (step) => steps.append(stepLine(step)), signal);
  // The first page of a wide walk is all one hop, which would hide its shape.
  const whole = !answer.model && answer.outcome === "answered" && wholeList(answer);
  return whole ? replay(question, whole, signal) : answer;
}
