// Asks for a token, where the service needs one.

import { token } from "./api.js";
import { h } from "./dom.js";

export function signIn(onDone, refusal) {
  const input = h("input", {
    type: "password",
    id: "token",
    required: true,
    pattern: "\\s*[!-~]+\\s*",
    placeholder: "hl_…",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    token.set(input.value.trim());
    onDone();
  };
  requestAnimationFrame(() => input.focus());
  return h(
    "form.card.sign-in",
    { onsubmit },
    h("h1", "Sign in"),
    h("p.muted", "Your token decides what you see. It is kept in this tab only."),
    h("label", { for: "token" }, "Token"),
    input,
    refusal && h("p.error", { role: "alert" }, refusal),
    h("button.primary", "Sign in"),
  );
}
