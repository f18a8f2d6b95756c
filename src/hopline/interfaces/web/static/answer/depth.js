// The control that walks further or less far. It is above all that varies with the answer, so it never moves.

import { button, h } from "../dom.js";

export function depthControl({ now, least, most, furthest }, onChange) {
  const shown = h("output", String(now));
  let depth = now;
  // Presses add up even before the answer to the last one has come.
  const change = (wanted) => {
    if (wanted < least || wanted > most) return;
    shown.textContent = depth = wanted;
    onChange(wanted);
  };
  // Not `disabled`, which would drop the focus at the last press.
  const stepper = (sign, id, label, isAtEnd, onclick) =>
    button("", sign, onclick, { id, "aria-label": label, "aria-disabled": String(isAtEnd) });
  return h(
    ".depth",
    { role: "group", "aria-label": "Depth" },
    h("span.muted", "Depth"),
    // Some tools walk very deep by default, and depths past the furthest row all give the same answer.
    stepper("−", "shallower", "One hop fewer", now <= least, () => change(Math.min(depth - 1, furthest))),
    shown,
    stepper("+", "deeper", "One hop more", now >= most, () => change(depth + 1)),
  );
}
