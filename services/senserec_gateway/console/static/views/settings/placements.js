// Placements: the options that a place on the site takes by its name.

import { link } from "../../address.js";
import { h } from "../../dom.js";
import { joinList, splitList } from "../../wording.js";
import { box, byName, json, jsonIn, numberBox, numberIn, rows, text, textIn } from "./controls.js";

function toRow([name, { filter, pin, boosts, cap, diversity, novelty, split, ...others }]) {
  return {
    name,
    pin: joinList(pin),
    field: text(cap?.field),
    most: text(cap?.most),
    diversity: text(diversity),
    novelty: text(novelty),
    filter: json(filter),
    boosts: json(boosts),
    split: json(split),
    others: Object.keys(others).length ? json(others) : "",
  };
}

function fromRow(row) {
  const [pin, field] = [splitList(row.pin), textIn(row.field)];
  return {
    ...jsonIn(row.others, `“Other options” of ${row.name}`),
    filter: jsonIn(row.filter, `The filter of ${row.name}`),
    pin: pin.length ? pin : undefined,
    boosts: jsonIn(row.boosts, `“Boosts” of ${row.name}`),
    cap: field || row.most ? { field, most: numberIn(row.most) } : undefined,
    diversity: numberIn(row.diversity),
    novelty: numberIn(row.novelty),
    split: jsonIn(row.split, `The comparison of ${row.name}`),
  };
}

function controls(row) {
  const share = { min: 0, max: 1, placeholder: "0 to 1" };
  const code = (label, name, placeholder) =>
    box(label, row, name, { class: "code", placeholder: `e.g. ${placeholder}` });
  const trial = { href: link("recommendations", { placement: row.name }) };
  return [
    box("Name", row, "name", { required: true }),
    box("Pinned ids", row, "pin"),
    numberBox("Diversity", row, "diversity", share),
    numberBox("Novelty", row, "novelty", share),
    box("Cap by field", row, "field"),
    numberBox("At most, of each value", row, "most", { min: 1, step: 1 }),
    code("Filter", "filter", '{"in_stock": true}'),
    code("Boosts", "boosts", '[{"filter": {"on_sale": true}, "by": 2}]'),
    code("Compare with a group B that gets", "split", '{"diversity": 0.3, "share": 0.5}'),
    code("Other options", "others", '{"repeats": true}'),
    row.name && h("a.muted", trial, `Try ${row.name} as it is saved`),
  ];
}

export const placements = {
  title: "Placements",
  help:
    "A request that names a placement takes its options, so rules change without a change to the " +
    "site. Fields are checked when a request uses them, so try a placement after saving it.",
  read: (stored) => ({ placements: Object.entries(stored.placements).map(toRow) }),
  draw: (draft) =>
    h("div.stack.placements", {}, rows("a placement", draft.placements, toRow(["", {}]), controls)),
  write: (draft) => ({ placements: byName(draft.placements, fromRow) }),
  /** The API keeps a placement that is not named, and removes one that is null. */
  difference(stored, { placements: wanted }) {
    const old = Object.entries(stored.placements);
    const changes = new Map([...old.map(([name]) => [name, null]), ...Object.entries(wanted)]);
    for (const each of old)
      if (json(changes.get(each[0])) === json(fromRow(toRow(each)))) changes.delete(each[0]);
    return { placements: Object.fromEntries(changes) };
  },
};
