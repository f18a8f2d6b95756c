// Starts the page, and shows what the address names.

import { service, token } from "./api.js";
import { showAnswer } from "./asking.js";
import { setUpCompletion } from "./completion.js";
import { button, fill, h } from "./dom.js";
import { historyPage } from "./history/history.js";
import { linkTo, readLink } from "./link.js";
import { overview } from "./overview.js";
import { countWaiting, review } from "./review/queue.js";
import { refreshSession, session } from "./session.js";
import { signIn } from "./sign-in.js";
import { failed, loading, notice } from "./states.js";
import { starters } from "./starters.js";
import { setUpTheme } from "./theme.js";
import { pointInHistory } from "./words.js";

const [view, form, input, nav] = ["view", "ask", "question", "pages"].map((id) =>
  document.getElementById(id),
);
let leaving = new AbortController();

/** Goes to a place, as a new entry in the history. It stays in the past if we are there. `how` is for `showAnswer`. */
function go(place, how = { useModel: true, mayWrite: true }) {
  const link = linkTo({ asOf: readLink().asOf, ...place });
  if (link !== location.hash) history.pushState(null, "", link);
  if (!how.isAdjustment) scrollTo(0, 0);
  show(how);
}

/** Anyone can write a link, so opening one never sets a model to work and never stores anything. */
async function show(how = {}) {
  const signal = leave();
  const place = readLink();
  const isAsked = place.page === "ask" && Boolean(place.question || place.calls);
  for (const link of nav.children) link.ariaCurrent = link.dataset.page === place.page ? "page" : null;
  document.body.classList.toggle("starting", place.page === "ask" && !isAsked);
  form.hidden = place.page !== "ask";
  showMoment(place);
  if (!how.isAdjustment) showQuestion(place.question);
  // A load may have brought other tools and examples since the last time.
  const refreshed = how.isSessionFresh || refreshSession(signal).then(showContext);
  if (isAsked) return showAnswer(view, place, how, { go, showQuestion, refreshed, signal });

  fill(view, loading("Reading the graph…"));
  if (place.page === "ask") input.focus();
  try {
    await refreshed;
    fill(view, { ask: starters, overview, history: historyPage, review }[place.page](go, signal));
  } catch (error) {
    if (!signal.aborted) fill(view, failed(error, show));
  }
}

/** Ends all that the current view has under way, and gives the signal for the next. */
function leave() {
  leaving.abort();
  leaving = new AbortController();
  return leaving.signal;
}

function showQuestion(question) {
  input.value = question;
  document.title = question ? `${question} · Hopline` : "Hopline";
}

function showMoment(place) {
  const toNow = button("", "Back to now", () => go({ ...place, asOf: null }, {}));
  const text = `You are asking the graph as of ${pointInHistory(place.asOf ?? "")}.`;
  fill(document.getElementById("moment"), place.asOf && notice("In the past.", text, toNow));
}

function showContext() {
  const { graph, is_demo: isDemo, principal, tenant } = session;
  fill(
    document.getElementById("context"),
    graph && h("span.name", graph),
    isDemo && h("span.tag", "Fictional data"),
    tenant !== "default" && h("span.tag", `Tenant ${tenant}`),
    principal && h("span.tag", `As ${principal}`),
    signOutButton(),
  );
  nav.hidden = false;
  nav.querySelector("[data-page=history]").hidden = !session.has_history;
  nav.querySelector("[data-page=review]").hidden = !session.may_review;
}

const signOutButton = () => token.get() && button(".quiet", "Sign out", signOut);

/** The address holds the last question, which the next person at this screen shouldn't be shown. */
function signOut() {
  token.forget();
  history.replaceState(null, "", location.pathname);
  location.reload();
}

/** Takes away all but `content`, for while there is no graph to show. */
function showAlone(content) {
  form.hidden = nav.hidden = true;
  showMoment({});
  fill(document.getElementById("context"), signOutButton());
  fill(view, content);
}

async function start() {
  const signal = leave();
  showAlone(loading("Opening the graph…"));
  try {
    await refreshSession(signal);
  } catch (error) {
    if (!signal.aborted) showAlone(failed(error, start));
    return;
  }
  showContext();
  show({ isSessionFresh: true });
  if (session.may_review) countWaiting();
}

// The address stays as it is, so signing in leads back to the same place.
service.addEventListener("unauthorized", () => {
  if (view.querySelector(".sign-in")) return;
  leave();
  const refusal = nav.hidden ? "That token isn't known." : "Your token is no longer accepted.";
  const hadToken = Boolean(token.get());
  token.forget();
  showAlone(signIn(start, hadToken && refusal));
});
addEventListener("popstate", () => nav.hidden || show());
form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (input.value.trim()) go({ question: input.value.trim() });
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, textarea") || form.hidden) return;
  event.preventDefault();
  input.focus();
  input.select();
});
setUpTheme(document.getElementById("theme"));
setUpCompletion(input, document.getElementById("names"));
start();
