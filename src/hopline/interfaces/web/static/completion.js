// Completes the name that is being typed in the question box.

import { callTool } from "./api.js";
import { fill, h } from "./dom.js";
import { hasTool } from "./session.js";

const PAUSE_MS = 120;
const MOST_NAMES = 7;
const MOST_SOUGHT = 200;
const COMMON = new Set(
  (
    "a about an and are at between break breaks by call changed depend depends do does down fails for from go goes has " +
    "have how if in is it me of on or owns should that the to up wake was what when where which who why with"
  ).split(" "),
);

export function setUpCompletion(input, list) {
  let [names, active, timer, lookup] = [[], -1, 0, null];

  function show(found, at = -1) {
    [names, active] = [found, at];
    fill(list, names.map(option));
    list.hidden = !names.length;
    input.setAttribute("aria-expanded", String(names.length > 0));
    input.setAttribute("aria-activedescendant", active < 0 ? "" : `name-${active}`);
  }

  function option(row, at) {
    // On mousedown, so that the box keeps the focus.
    const onmousedown = (event) => (event.preventDefault(), choose(row));
    const attributes = {
      role: "option",
      id: `name-${at}`,
      "aria-selected": String(at === active),
      onmousedown,
    };
    return h("li", attributes, h("span.name", row.name), h("span.muted", row.label));
  }

  function close() {
    clearTimeout(timer);
    lookup?.abort();
    show([]);
  }

  function choose(row) {
    const caret = input.selectionStart;
    const isShared = names.some((other) => other !== row && other.name === row.name);
    const start = startOfName(input.value.slice(0, caret), row.name);
    input.setRangeText(`${isShared ? row.id : row.name} `, start, caret, "end");
    close();
  }

  async function look(text) {
    lookup = new AbortController();
    const result = await callTool("find", { text, limit: MOST_SOUGHT }, lookup.signal).catch(() => null);
    const found = bestFirst(result?.rows ?? [], text).slice(0, MOST_NAMES);
    if (result) show(found.length === 1 && found[0].name === text ? [] : found);
  }

  input.addEventListener("input", () => {
    const word = lastWord(input.value.slice(0, input.selectionStart));
    if (word.length < 2 || COMMON.has(word.toLowerCase()) || !hasTool("find")) return close();
    clearTimeout(timer);
    lookup?.abort();
    show(names);
    timer = setTimeout(() => look(word), PAUSE_MS);
  });
  input.addEventListener("keydown", (event) => {
    if (!names.length || event.isComposing) return;
    if (event.key === "ArrowDown") show(names, (active + 1) % names.length);
    else if (event.key === "ArrowUp") show(names, (Math.max(active, 0) || names.length) - 1);
    else if (event.key === "Escape") close();
    else if (["Enter", "Tab"].includes(event.key) && active >= 0) choose(names[active]);
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", close);
  input.form.addEventListener("submit", close);
}

/** Names that start with the text, then those with a word that does, then the rest. */
function bestFirst(rows, text) {
  const rank = ({ name }) => {
    const at = name.toLowerCase().indexOf(text.toLowerCase());
    return at === 0 ? 0 : at > 0 && /[^\p{L}]/u.test(name[at - 1]) ? 1 : 2;
  };
  return rows.toSorted((a, b) => rank(a) - rank(b));
}

const lastWord = (text) => text.match(/[^\s?,"]*$/)[0];

/** A name may have several words, of which the first are typed already. */
function startOfName(typed, name) {
  const starts = [...typed.matchAll(/(?<=^|\s)\S/g)].map((found) => found.index);
  const begun = starts.find((start) => name.toLowerCase().startsWith(typed.slice(start).toLowerCase()));
  return begun ?? typed.length - lastWord(typed).length;
}
