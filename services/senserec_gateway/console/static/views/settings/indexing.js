// The settings that say how text is indexed. A change to any of them reindexes the collection.

import { box, byName, choice, rows, text, textIn } from "./controls.js";

const REINDEXES = "A change reindexes the collection, which goes on answering meanwhile.";

export const SLOT_KINDS = ["text", "title", "tags", "vector"].map((kind) => [kind, kind]);

export const slots = {
  title: "Slots",
  help:
    "The fields that are indexed. `text` is read for its meaning, `title` for its words, and each " +
    `value of \`tags\` is one feature. \`a.b\` is a field within an object. ${REINDEXES}`,
  read: (stored) => ({
    slots: Object.entries(stored.slots).map(([name, kind]) => ({ name, kind })),
    label: text(stored.label),
  }),
  draw: (draft) => [
    rows("a slot", draft.slots, { name: "", kind: "text" }, (row) => [
      box("Field", row, "name", { required: true }),
      choice("Kind", row, "kind", SLOT_KINDS),
    ]),
    box("The field that categories are learned from", draft, "label", { placeholder: "None" }),
  ],
  write(draft) {
    if (!draft.slots.length) throw new Error("A collection needs at least one slot.");
    return { slots: byName(draft.slots, ({ kind }) => kind), label: textIn(draft.label) ?? null };
  },
};

export const language = {
  title: "Language",
  help:
    "Set the language where documents are too short to detect it. Only English has senses, which " +
    `the disambiguator chooses; \`none\` suits part numbers and jargon. ${REINDEXES}`,
  read: (stored) => ({ language: text(stored.language), wsd: stored.wsd }),
  draw(draft, { languages, wsd }) {
    const named = Object.entries(languages)
      .map(([code, name]) => [code, name[0].toUpperCase() + name.slice(1)])
      .sort(([, one], [, other]) => one.localeCompare(other));
    const methods = wsd.map((name) => [name, name]);
    return [
      choice("Language", draft, "language", [["", "Detected in each document"], ...named]),
      choice("Disambiguator", draft, "wsd", methods),
    ];
  },
  write: (draft) => ({ language: draft.language || null, wsd: draft.wsd }),
};

export const encoder = {
  title: "Encoder",
  help:
    "A neural network that also reads texts as vectors, for search and recommendations. It makes " +
    `indexing far slower, and needs the encoder's service. ${REINDEXES}`,
  read: (stored) => ({ encoder: text(stored.encoder) }),
  draw: (draft) =>
    choice("Encoder", draft, "encoder", [
      ["", "None"],
      ["minilm", "MiniLM"],
    ]),
  write: (draft) => ({ encoder: draft.encoder || null }),
};
