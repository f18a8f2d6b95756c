// Values as a person reads them.

export const OUTCOMES = {
  answered: { label: "Answered", tone: "good" },
  from_memory: { label: "From memory", tone: "info" },
  not_in_graph: { label: "Not in the graph", tone: "warn" },
  unknown_entity: { label: "Unknown name", tone: "warn" },
  ambiguous: { label: "Ambiguous name", tone: "warn" },
  refused: { label: "Not answered", tone: "bad" },
};

/** An entity that the graph has, with nothing of what was asked, mustn't read as one that it lacks. */
export function outcomeOf({ outcome, steps, evidence }) {
  const isKnown = evidence.some(
    (at) => steps[at].result.outcome === "not_in_graph" && steps[at].tool !== "find",
  );
  return outcome === "not_in_graph" && isKnown ? { label: "None recorded", tone: "warn" } : OUTCOMES[outcome];
}

const MOMENT = /^\d{4}-\d\d-\d\dT\d\d:\d\d.*(Z|[+-]\d\d:\d\d)$/;
const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];

export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun, plural = `${noun}s`) =>
  `${number(count)} ${count === 1 ? noun : plural}`;
export const spaced = (identifier) => identifier.replaceAll("_", " ");
export const relation = (type) => spaced(type).toLowerCase();
/** The form in which letter case, spaces, hyphens and underscores make no difference. */
export const folded = (name) =>
  name
    .toLowerCase()
    .replace(/[\s_-]+/g, " ")
    .trim();
export const isEmpty = (value) => value == null || (typeof value === "object" && !Object.keys(value).length);
export const duration = (ms) =>
  ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(1)} s`;

/** Our own sentences write a hop as `a -[TYPE]-> b`, which suits a terminal and not a page. */
export const withArrows = (text) =>
  text
    .replace(/ -\[(\w+)\]-> /g, (_, type) => ` ─ ${relation(type)} → `)
    .replace(/ <-\[(\w+)\]- /g, (_, type) => ` ← ${relation(type)} ─ `);

export function plain(value) {
  if (value == null) return "";
  if (Array.isArray(value)) return value.map(plain).join(", ");
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "number") return figure(value);
  if (typeof value === "string") return MOMENT.test(value) ? moment(value) : value;
  if ("source_id" in value) return `${value.source} ${relation(value.type)} ${value.target}`;
  if ("id" in value && "name" in value && "label" in value) return plain(value.name);
  if ("name" in value) {
    const { name, ...rest } = value;
    return isEmpty(rest) ? plain(name) : `${plain(name)} (${plain(rest)})`;
  }
  return Object.entries(value)
    .map(([name, item]) => (name === "email" ? item : `${spaced(name)}: ${plain(item)}`))
    .join(" · ");
}

/** In the reader's own zone, which is named, since it may be pasted to someone in another. */
export function moment(text) {
  const date = new Date(text);
  if (Number.isNaN(date.getTime())) return text;
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const time = { hour: "2-digit", minute: "2-digit", hourCycle: "h23", timeZoneName: "short" };
  return date.toLocaleString("en-GB", { day: "numeric", month: "short", year, ...time });
}

/** What an address's `as_of` holds: a version's number, a moment, or how long ago. */
export function pointInHistory(text) {
  if (/^\d+$/.test(text)) return `version ${text}`;
  return /^\d+[a-z]+$/.test(text) ? `${text} ago` : plain(text);
}

export const ago = (text) => secondsAgo((Date.now() - new Date(text)) / 1000);

/** A field as `[name, value]` for a reader. `minutes_ago: 1201` becomes a time, which needs no name. */
export function readable([name, value]) {
  const [, size] = UNITS.find(([unit]) => name === `${unit}s_ago`) ?? [];
  return size && typeof value === "number" ? ["", secondsAgo(value * size)] : [spaced(name), value];
}

function secondsAgo(seconds) {
  const [unit, size] = UNITS.find(([, length]) => seconds >= length) ?? [];
  return unit ? `${counted(Math.floor(seconds / size), unit)} ago` : "just now";
}

// Four digits may be a year or a port, so only longer whole numbers get separators.
function figure(value) {
  if (Number.isInteger(value)) return Math.abs(value) < 100_000 ? String(value) : number(value);
  return value.toLocaleString(
    "en",
    Math.abs(value) < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 },
  );
}
