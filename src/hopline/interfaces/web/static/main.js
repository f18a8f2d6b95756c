// Starts the page, and shows what the address names.

import { token } from "./api.js";
import { showAnswer } from "./asking.js";
import { setUpCompletion } from "./completion.js";
import { button, fill, h } from "./dom.js";
import { linkTo, readLink } from "./link.js";
import { overview } from "./overview.js";
import { countWaiting, review } from "./review.js";
import { openSession, session } from "./session.js";
import { signIn } from "./sign-in.js";
import { failed, loading } from "./states.js";
import { suggestions } from "./suggestions.js";
import { setUpTheme } from "./theme.js";

const [view, form, input] = ["view", "ask", "question"].map((id) => document.getElementById(id));
let leaving = new AbortController();

/** Asks a question, or makes `calls` again in its name, as a new place in the history. */
function go(question, calls = null, { useModel = true } = {}) {
  const link = linkTo(question, calls);
  if (link !== location.hash) history.pushState(null, "", link);
  if (!calls) scrollTo(0, 0);
  show({ useModel });
}

// Anyone can write a link, so opening one never sets a model to work.
function show({ useModel = false } = {}) {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const { page, question, calls } = readLink();
  const isAsked = page === "ask" && Boolean(question || calls);
  for (const link of document.querySelectorAll("nav a"))
    link.ariaCurrent = link.dataset.page === page ? "page" : null;
  document.title = question ? `${question} · Hopline` : "Hopline";
  document.body.classList.toggle("starting", page === "ask" && !isAsked);
  form.hidden = page !== "ask";
  input.value = question;

  if (page === "overview") fill(view, overview(go, signal));
  else if (page === "review") fill(view, review(signal));
  else if (isAsked) showAnswer(view, { question, calls, useModel }, go, signal);
  else {
    fill(view, suggestions(go, signal));
    input.focus();
  }
}

function showContext() {
  const { graph, is_demo: isDemo, principal, tenant } = session;
  const signOut = () => (token.forget(), location.reload());
  fill(
    document.getElementById("context"),
    graph && h("span.name", graph),
    isDemo && h("span.tag", "Fictional data"),
    tenant !== "default" && h("span.tag", `Tenant ${tenant}`),
    principal && h("span.tag", `As ${principal}`),
    token.get() && button(".quiet", "Sign out", signOut),
  );
  document.querySelector("nav").hidden = false;
  document.querySelector("[data-page=review]").hidden = !session.may_review;
}

async function start() {
  fill(view, loading("Opening the graph…"));
  try {
    await openSession();
  } catch (error) {
    fill(view, error.status === 401 ? signIn(start) : failed(error, start));
    return;
  }
  showContext();
  addEventListener("popstate", () => show());
  show();
  if (session.may_review) countWaiting();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (input.value.trim()) go(input.value.trim());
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
