// How documents are shown: titles, facts, excerpts with their matches, and reasons.

import { link } from "./address.js";
import { post } from "./api.js";
import { h } from "./dom.js";

// What the console asks for is no part of a site's insights.
export const LISTING = { fields: ["*"], insights: false };
// In code points, as the API's offsets are.
const EXCERPT = 280;
const LEAD_IN = 60;
const SHOWN_VALUES = 4;

export const slotsOf = (collection, kind) =>
  Object.keys(collection.slots).filter((name) => collection.slots[name] === kind);

/** A field's values. `a.b` names one within an object, or within a list of objects. */
export function valuesOf(fields, name = "") {
  if (typeof fields !== "object" || fields === null) return [];
  if (Object.hasOwn(fields, name)) return [fields[name]].flat();
  const [outer, ...inner] = name.split(".");
  if (!inner.length) return [];
  return valuesOf(fields, outer).flatMap((part) => valuesOf(part, inner.join(".")));
}

/** An excerpt that holds the first match, with each match marked. */
function marked(text, matches) {
  const points = Array.from(String(text));
  const spans = matches.toSorted((one, other) => one.start - other.start);
  let at = 0;
  if (spans[0]?.end > EXCERPT) {
    at = Math.max(0, spans[0].start - LEAD_IN);
    at = Math.min(points.indexOf(" ", at) + 1 || at, spans[0].start);
  }
  let stop = Math.min(at + EXCERPT, points.length);
  const space = points.lastIndexOf(" ", stop);
  if (stop < points.length && space > stop - LEAD_IN) stop = space;
  const parts = [at > 0 && "… "];
  for (const { start, end } of spans) {
    if (start >= stop || end <= at) continue;
    const from = Math.max(start, at);
    parts.push(points.slice(at, from).join(""), h("mark", {}, points.slice(from, end).join("")));
    at = end;
  }
  return [parts, points.slice(at, stop).join(""), Math.max(at, stop) < points.length && " …"];
}

/** A field's first values, and any others that match. */
function shownValues({ fields, matches = [] }, name) {
  return valuesOf(fields, name).flatMap((value, index) => {
    const here = matches.filter((match) => match.field === name && (match.index ?? 0) === index);
    const wanted = value !== null && value !== "" && (index < SHOWN_VALUES || here.length);
    return wanted ? [marked(value, here)] : [];
  });
}

const joined = (parts, mark) => parts.map((part, place) => [place > 0 && mark, part]);

export function titleOf(collection, { id, fields }) {
  const [name] = slotsOf(collection, "title");
  return valuesOf(fields, name).join(", ") || id;
}

/** Documents by id, each as `{id, fields}`. Deleted ones are left out. */
export async function fetchDocuments(path, ids, fields = []) {
  const { items } = await post(`${path}/documents/fetch`, { ids: [...new Set(ids)], fields });
  return new Map(items.map((found) => [found.id, { id: found.id, fields: found }]));
}

export async function fetchTitles({ collection, path }, ids) {
  const names = slotsOf(collection, "title").flatMap((name) => [name, name.split(".")[0]]);
  const found = await fetchDocuments(path, ids, [...names, "id"]);
  return (id) => (found.has(id) ? titleOf(collection, found.get(id)) : id);
}

export function senseText({ synonyms, broader }) {
  return synonyms.slice(0, SHOWN_VALUES).join(", ") + (broader ? ` (${broader})` : "");
}

export const conceptHint = (concept) =>
  concept.kind === "sense" ? senseText(concept) : `${concept.kind} in ${concept.slot}`;

export function chips(concepts) {
  const chip = (concept) => {
    const against = concept.weight < 0;
    const attributes = { class: against && "against", title: conceptHint(concept) };
    return h("li", attributes, against && "− ", concept.label);
  };
  return concepts.length > 0 && h("ul.chips", { "aria-label": "Concepts" }, concepts.map(chip));
}

export function reasons({ summary, concepts, documents, values }, withSources) {
  const others = documents.filter(({ id, weight }) => weight > 0 && id !== values.document);
  const named = withSources ? others.map(({ id, title }) => `“${title ?? id}”`) : [];
  return h(
    "div.reasons",
    {},
    h("p", {}, summary),
    chips(concepts),
    named.length > 0 && h("p.muted", {}, "Also because of ", joined(named, ", ")),
  );
}

export const documentLink = (id, title) =>
  h("a", { href: link("similar", { document: id }), key: `${id} open` }, title);

export function card(collection, item, { control, withSources, brief } = {}) {
  const [title, ...subtitles] = slotsOf(collection, "title");
  const names = shownValues(item, title);
  const lines = (slots) =>
    slots.map((name) => shownValues(item, name)).filter((values) => values.length);
  const facts = lines([...subtitles, ...slotsOf(collection, "tags")]).map((values) =>
    joined(values, ", "),
  );
  const texts = brief ? [] : lines(slotsOf(collection, "text"));
  return h(
    "li.card",
    { "data-id": item.id },
    h(
      "div.card-head",
      {},
      h(
        "div",
        {},
        h("h3", {}, documentLink(item.id, names.length ? joined(names, ", ") : item.id)),
        facts.length > 0 && h("p.facts", {}, joined(facts, " · ")),
      ),
      control?.(item.id, titleOf(collection, item)),
    ),
    texts.map((values) => h("p.excerpt", {}, joined(values, "; "))),
    item.reasons && reasons(item.reasons, withSources),
  );
}

export const cards = (items, draw, classes = "") => h(`ol.cards${classes}`, {}, items.map(draw));
