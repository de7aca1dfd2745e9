// The settings that say what a team's own words mean.

import { joinList, splitList } from "../../wording.js";
import { box, byName, rows, text, textIn } from "./controls.js";

export const synonyms = {
  title: "Synonyms",
  help: "In a search, each word or phrase of a group finds the others. They count at once.",
  read: (stored) => ({ groups: stored.synonyms.map(joinList).join("\n") }),
  draw(draft) {
    const attributes = { rows: 10, placeholder: "k8s, kubernetes" };
    return box("A group a line, with commas", draft, "groups", attributes, "textarea");
  },
  write(draft) {
    const groups = draft.groups.split("\n").map(splitList);
    const lone = groups.findIndex((group) => group.length === 1);
    if (lone >= 0) throw new Error(`Line ${lone + 1} needs two terms, with a comma between them.`);
    return { synonyms: groups.filter((group) => group.length) };
  },
};

export const concepts = {
  title: "Concepts",
  help:
    "Your own terms, for search, recommendations and reasons. The broader concept is another of " +
    "these, or a synset such as `software.n.01`. A sense is the synset that the term always means. " +
    "A change reindexes the collection.",
  read: (stored) => ({
    concepts: Object.entries(stored.concepts).map(([name, concept]) => ({
      name,
      synonyms: joinList(concept.synonyms),
      broader: text(concept.broader),
      sense: text(concept.sense),
    })),
  }),
  draw: (draft) =>
    rows("a concept", draft.concepts, { name: "", synonyms: "", broader: "", sense: "" }, (row) => [
      box("Term", row, "name", { required: true }),
      box("Other terms", row, "synonyms"),
      box("Broader concept", row, "broader"),
      box("Sense", row, "sense"),
    ]),
  write: (draft) => ({
    concepts: byName(draft.concepts, (row) => ({
      synonyms: splitList(row.synonyms),
      broader: textIn(row.broader),
      sense: textIn(row.sense),
    })),
  }),
};
