// What a file was read as and would change, and the slots or the scale to correct.

import { field, h, menu, table } from "../dom.js";
import { effects, notes, refusedRows } from "../jobs.js";
import { count, written } from "../wording.js";
import { SLOT_KINDS } from "./settings/indexing.js";

const CELL_CHARACTERS = 40;

function slotMenus({ fields, settings }, correct) {
  const slots = new Map(Object.entries(settings.slots));
  const slot = (name) => {
    const choose = (kind) => {
      if (kind) slots.set(name, kind);
      else slots.delete(name);
      correct({ slots: Object.fromEntries(slots) });
    };
    return field(name, menu([["", "only stored"], ...SLOT_KINDS], slots.get(name), choose));
  };
  const names = new Set([...slots.keys(), ...fields.filter((name) => name !== "id")]);
  return [
    h("p.muted", {}, "How each field is indexed. A change reindexes documents that are stored."),
    h("div.facets", { role: "group", "aria-label": "Slots" }, [...names].map(slot)),
  ];
}

function scaleBoxes({ settings: { ratings } }, correct) {
  if (!ratings) return null;
  const scale = { min: ratings.min, max: ratings.max, like: ratings.like };
  const boxes = {};
  const box = (name, label) => {
    const onchange = ({ target }) => {
      scale[name] = target.value ? target.valueAsNumber : undefined;
      // Where liking starts follows the ends, unless it is given again.
      if (name !== "like") [scale.like, boxes.like.value] = [undefined, ""];
      correct({ ratings: { ...scale } });
    };
    const placeholder = name === "like" && "70% of the way up";
    boxes[name] = h("input", {
      type: "number",
      step: "any",
      value: scale[name],
      placeholder,
      onchange,
    });
    return field(label, boxes[name]);
  };
  const all = [box("min", "Lowest"), box("max", "Highest"), box("like", "Liked from")];
  return h("div.facets", { role: "group", "aria-label": "Scale" }, all);
}

export function corrections(kind, found, correct) {
  const editor = { documents: slotMenus, ratings: scaleBoxes }[kind];
  return editor && h("div.stack", {}, editor(found, correct));
}

function cell(name, value) {
  if (name === "timestamp" && typeof value === "number")
    return new Date(1000 * value).toISOString().slice(0, 16).replace("T", " ");
  const points = Array.from(written(value));
  return points.slice(0, CELL_CHARACTERS).join("") + (points.length > CELL_CHARACTERS ? "…" : "");
}

export function findings(kind, found) {
  const names = [...new Set(found.rows.flatMap(Object.keys))];
  const shown = (name, value) => cell(kind === "documents" ? "" : name, value);
  const rows = found.rows.map((row) => names.map((name) => shown(name, row[name])));
  return [
    rows.length > 0 && h("div.sample", {}, table("The first rows as read", names, rows)),
    h("p", {}, h("strong", {}, `${count(found.accepted, "row")} to import: ${effects(found)}.`)),
    notes(found),
    refusedRows(found),
  ];
}
