// The words of an answer, set so that they can be scanned.

import { h } from "../dom.js";
import { withArrows } from "../words.js";
import { mainText } from "./caveats.js";

const LONGEST_LEAD = 110;

export function replyView(answer) {
  const text = mainText(answer);
  if (answer.model && !answer.fallback) return h(".reply", h("p", unbroken(text)));
  return ownWords(text);
}

/** Our own sentences each make one point, and the first often leads up to a list. */
export function ownWords(text) {
  const [first, ...rest] = withArrows(text).split(/(?<=(?:[^\s.]{2}|\d)\.) (?=[A-Z\d])/);
  const colon = first.indexOf(": ") + 1;
  const isLed = colon > 0 && colon < LONGEST_LEAD && !first.slice(0, colon).includes("(");
  const items = first.slice(isLed ? colon : 0).split(/(?<=;) /);
  const list =
    isLed && items.length > 1
      ? items.map((item) => [" ", h("span.item", unbroken(item.trim()))])
      : unbroken(items.join(" "));
  return h(
    ".reply",
    h("p", isLed && h("strong", first.slice(0, colon)), list),
    rest.map((sentence) => [" ", h("p", unbroken(sentence))]),
  );
}

/** A line mustn't break inside a name such as `fraud-check`. */
export function unbroken(text) {
  return text.split(/(\S*-\S*)/).map((part, at) => (at % 2 ? h("span.word", part) : part));
}
