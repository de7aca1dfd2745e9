// How a query's words were read, and the menus that pin a word to one sense.

import { asParameter, objectIn } from "../address.js";
import { senseText } from "../documents.js";
import { h, menu } from "../dom.js";

/** The address's pins whose words the query still has. */
export function pinsFor(query) {
  const words = (text) =>
    ` ${text
      .toLowerCase()
      .split(/[^\p{L}\p{N}]+/u)
      .join(" ")
      .trim()} `;
  const pins = Object.entries(objectIn("senses"));
  return Object.fromEntries(pins.filter(([word]) => words(query).includes(words(word))));
}

/** A word that is not pinned also matches by its spelling, and so in any sense. */
export function readings(words, change) {
  const reading = (word) => {
    const name = word.text.toLowerCase();
    // A fixed order lets arrow keys walk through the senses while the list is drawn again.
    const senses = [word, ...word.other_senses]
      .map((sense) => [sense.synset, senseText(sense)])
      .sort(([one], [other]) => one.localeCompare(other));
    const pin = (synset) => {
      const others = Object.entries(objectIn("senses")).filter(([each]) => each !== name);
      const pins = synset ? [...others, [name, synset]] : others;
      change({ senses: asParameter(Object.fromEntries(pins)) });
    };
    const attributes = { "aria-label": `Sense of ${word.text}`, key: `sense ${word.start}` };
    return h(
      "div.reading",
      {},
      h("strong", {}, word.text),
      h("span.muted", {}, "in"),
      menu([["", "any sense"], ...senses], word.pinned ? word.synset : "", pin, attributes),
    );
  };
  const sensed = words.filter((word) => word.synset);
  return sensed.length > 0 && h("div.readings", {}, sensed.map(reading));
}

export const corrections = (found) =>
  found.map(({ text, to }) => [` “${text}” was read as `, h("strong", {}, to.join(", ")), "."]);
