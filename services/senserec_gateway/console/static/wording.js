// Numbers, times and lists, as people read and type them.

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) => `${(100 * share).toFixed(1)}%`;
export const moment = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** Any value of a field, as text. */
export const written = (value) =>
  [value ?? []]
    .flat()
    .map((part) => (typeof part === "object" ? JSON.stringify(part) : part))
    .join(", ");

// Commas part the items of a list. One that would not survive that is in quotes, as in JSON.
const ITEM = /"(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-f]{4})*"(?=\s*(?:,|$))|[^,\s][^,]*/g;
const QUOTED = /^"(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-f]{4})*"$/;

export const joinList = (items = []) =>
  items.map((item) => (/[,"\n]|^\s|\s$/.test(item) ? JSON.stringify(item) : item)).join(", ");

export const splitList = (text) =>
  (text.match(ITEM) ?? []).map((item) => (QUOTED.test(item) ? JSON.parse(item) : item.trim()));
