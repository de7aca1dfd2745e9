// The settings that say what ratings and events mean.

import { h } from "../../dom.js";
import { box, byName, numberBox, numberIn, rows, text } from "./controls.js";

export const scale = {
  title: "Rating scale",
  help: "It must hold the ratings that are stored. Without one, the first ratings set it.",
  read: ({ ratings }) => ({
    min: text(ratings?.min),
    max: text(ratings?.max),
    like: text(ratings?.like),
  }),
  draw: (draft) =>
    h(
      "div.cells",
      {},
      numberBox("Lowest", draft, "min", { required: true }),
      numberBox("Highest", draft, "max", { required: true }),
      numberBox("Liked from", draft, "like", { placeholder: "70% of the way up" }),
    ),
  write: ({ min, max, like }) => ({
    ratings: { min: numberIn(min), max: numberIn(max), like: numberIn(like) },
  }),
};

export const eventTypes = {
  title: "Event types",
  help:
    "A view weighs 1, a weight below 0 repels, and 0 counts for nothing. A change also holds for " +
    "stored events. A built-in type that you remove goes back to its usual weight.",
  read: (stored, { events: usual }) => ({
    types: Object.entries({ ...usual, ...stored.events }).map(([name, weight]) => ({
      name,
      weight: text(weight),
    })),
    days: text(stored.event_days),
  }),
  draw: (draft) => [
    rows("a type", draft.types, { name: "", weight: "1" }, (row) => [
      box("Type", row, "name", { required: true }),
      numberBox("Weight", row, "weight", { required: true }),
    ]),
    numberBox("Delete events older than this many days", draft, "days", { placeholder: "Never" }),
  ],
  write(draft, { events: usual }) {
    const weights = Object.entries(byName(draft.types, ({ weight }) => numberIn(weight)));
    const own = weights.filter(([name, weight]) => usual[name] !== weight);
    return { events: Object.fromEntries(own), event_days: numberIn(draft.days) ?? null };
  },
};
