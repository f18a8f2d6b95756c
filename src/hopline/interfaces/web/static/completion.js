// Completes the name that is being typed in the question box.

import { get, queryOf } from "./api.js";
import { fill, h } from "./dom.js";
import { hasTool } from "./session.js";
import { folded } from "./words.js";

const PAUSE_MS = 120;
const MOST_TYPED = 200;
const REST_OF_WORD = /^[^\s?,"]*/;

export function setUpCompletion(input, list) {
  let [names, active, start, timer, lookup] = [[], -1, 0, 0, null];

  function show(found, at = -1) {
    [names, active] = [found, at];
    fill(list, names.map(option));
    list.hidden = !names.length;
    input.setAttribute("aria-expanded", String(names.length > 0));
    input.setAttribute("aria-activedescendant", active < 0 ? "" : `name-${active}`);
  }

  function option(offered, at) {
    // On mousedown, so that the box keeps the focus.
    const onmousedown = (event) => (event.preventDefault(), choose(offered));
    return h(
      "li",
      { role: "option", id: `name-${at}`, "aria-selected": String(at === active), onmousedown },
      h("span", h("span.name", offered.name), offered.detail && h("span.detail", offered.detail)),
      h("span.muted", offered.label),
    );
  }

  function stopLooking() {
    clearTimeout(timer);
    lookup?.abort();
  }

  function close() {
    stopLooking();
    show([]);
  }

  function choose({ name, text }) {
    const end = input.selectionStart + restOfName(input.value.slice(input.selectionStart), name).length;
    input.setRangeText(end === input.value.length ? `${text} ` : text, start, end, "end");
    close();
  }

  async function look(before) {
    lookup = new AbortController();
    const query = queryOf({ typed: before.slice(-MOST_TYPED) });
    const found = await get(`page/names?${query}`, lookup.signal).catch(() => null);
    if (!found) return;
    start = before.length - found.replaces.length;
    const isWhole = found.names.length === 1 && found.names[0].text === found.replaces;
    show(isWhole ? [] : found.names);
  }

  input.addEventListener("input", () => {
    const before = input.value.slice(0, input.selectionStart);
    if (!REST_OF_WORD.exec(before.slice(-1))[0] || !hasTool("find")) return close();
    stopLooking();
    show(before.length > start ? names : []);
    timer = setTimeout(() => look(before), PAUSE_MS);
  });
  input.addEventListener("keydown", (event) => {
    if (!names.length || event.isComposing) return;
    // The names were for where the caret was.
    if (["ArrowLeft", "ArrowRight", "Home", "End"].includes(event.key)) return close();
    if (event.key === "ArrowDown") show(names, (active + 1) % names.length);
    else if (event.key === "ArrowUp") show(names, (Math.max(active, 0) || names.length) - 1);
    else if (event.key === "Escape") close();
    else if (event.key === "Tab" && !event.shiftKey) choose(names[Math.max(active, 0)]);
    else if (event.key === "Enter" && active >= 0) choose(names[active]);
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", close);
  input.addEventListener("click", close);
  input.form.addEventListener("submit", close);
}

/** What belongs to the name in the text after the caret: the rest of its word, and any words that end the name. */
function restOfName(after, name) {
  const [word] = REST_OF_WORD.exec(after);
  const ends = [...after.matchAll(/[^\s?,"]+/g)].map((found) => found.index + found[0].length);
  const endsName = (end) => folded(name).endsWith(` ${folded(after.slice(word.length, end))}`);
  return after.slice(0, ends.findLast(endsName) ?? word.length);
}
