// Loading, empty and failed, said the same way everywhere.

import { button, h } from "./dom.js";

export const loading = (text) => h("p.loading", { role: "status" }, h("span.spinner"), text);

export const empty = (title, text) => h(".state", h("h2", title), h("p", text));

export function failed(error, retry, ...actions) {
  return h(
    ".state.failed",
    { role: "alert" },
    h("h2", "That didn't work"),
    h("p", error.message),
    h(
      ".actions",
      button("", "Try again", () => retry()),
      actions,
    ),
  );
}

export const badge = (tone, label) => h(`span.badge.${tone}`, label);

export function notice(title, text, ...actions) {
  return h(".notice", h("p", title && [h("strong", title), " "], text), actions);
}
