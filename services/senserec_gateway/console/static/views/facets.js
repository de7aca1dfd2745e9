// The menus that narrow and sort a search. The address holds them as the API's `filter` and `sort`.

import { address, asParameter, objectIn } from "../address.js";
import { get } from "../api.js";
import { slotsOf, valuesOf } from "../documents.js";
import { field, h, menu } from "../dom.js";
import { number } from "../wording.js";

const SAMPLE = 30;
const MOST_FACETS = 6;
const MOST_RANGES = 3;
const VALUES = 30;
const DATE = /^\d{4}-\d\d-\d\d/;

/** The fields worth a menu, judged from the first documents. */
export async function refiningFields({ collection, path }) {
  const { items } = await get(`${path}/documents`, { limit: SAMPLE });
  const values = (name) => items.flatMap((item) => valuesOf(item, name)).filter((v) => v !== null);
  const names = [...new Set(items.flatMap(Object.keys))].filter((name) => name !== "id");
  const mostly = (test) =>
    names.filter((name) => 2 * values(name).filter(test).length > values(name).length);
  const tags = slotsOf(collection, "tags").filter((name) => values(name).length);
  const numbers = mostly((value) => typeof value === "number").filter(
    (name) => !collection.slots[name] && !items.some((item) => Array.isArray(item[name])),
  );
  const counted = new Set([...tags, ...mostly((value) => typeof value === "boolean")]);
  return {
    counted: [...counted].slice(0, MOST_FACETS),
    ranged: numbers.slice(0, MOST_RANGES),
    sorted: [...numbers, ...mostly((value) => typeof value === "string" && DATE.test(value))],
  };
}

const without = (filter, name) =>
  Object.fromEntries(Object.entries(filter).filter(([each]) => each !== name));

/** A field that is filtered is counted without its own condition, so its other values stay. */
export async function fetchFacets(search, { counted, ranged }, filter) {
  const ask = (facets, within) =>
    search({ facets, filter: within, facet_limit: VALUES, limit: 1, highlight: false, fields: [] });
  const chosen = counted.filter((name) => Object.hasOwn(filter, name));
  const [all, ...own] = await Promise.all([
    ask([...counted, ...ranged], filter),
    ...chosen.map((name) => ask([name], without(filter, name))),
  ]);
  return { ...all, facets: Object.assign({}, all.facets, ...own.map(({ facets }) => facets)) };
}

export function refinements({ counted, ranged, sorted }, { facets, ranges }, change) {
  const filter = objectIn("filter");
  const set = (name, condition) => {
    const others = without(objectIn("filter"), name);
    const next = condition === undefined ? others : { ...others, [name]: condition };
    change({ filter: asParameter(next) });
  };
  const facet = (name) => {
    const chosen = Object.hasOwn(filter, name) ? JSON.stringify(filter[name]) : "";
    const options = new Map([["", "any"]]);
    if (chosen) options.set(chosen, String(filter[name]));
    for (const { value, count } of facets[name])
      options.set(JSON.stringify(value), `${value} (${number(count)})`);
    const choose = (value) => set(name, value ? JSON.parse(value) : undefined);
    return field(name, menu([...options], chosen, choose, { key: `facet ${name}` }));
  };
  const range = (name) => {
    const bound = (operator, end, word) =>
      h("input", {
        type: "number",
        step: "any",
        value: filter[name]?.[operator],
        placeholder: ranges[name]?.[end],
        "aria-label": `${name} ${word}`,
        key: `${name} ${word}`,
        onchange({ target }) {
          const bounds = without(objectIn("filter")[name] ?? {}, operator);
          if (target.value) bounds[operator] = target.valueAsNumber;
          set(name, Object.keys(bounds).length ? bounds : undefined);
        },
      });
    const ends = h("div.row", {}, bound("gte", "min", "from"), bound("lte", "max", "to"));
    return h("div.field.range", {}, h("span", {}, name), ends);
  };
  const orders = sorted.flatMap((name) => [
    [`${name}:desc`, `${name}, high to low`],
    [`${name}:asc`, `${name}, low to high`],
  ]);
  const order = menu(
    [["", "relevance"], ...orders],
    address().given.sort,
    (sort) => change({ sort }),
    {
      key: "sort",
    },
  );
  return h(
    "div.facets",
    { role: "group", "aria-label": "Filters" },
    counted.map(facet),
    ranged.map(range),
    orders.length > 0 && field("Sort by", order),
  );
}
