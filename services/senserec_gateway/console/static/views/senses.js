// The sense that each disambiguator gives each word of a text.

import { address, advance } from "../address.js";
import { get, post } from "../api.js";
import { senseText } from "../documents.js";
import { bar, empty, field, form, h, heading, table } from "../dom.js";
import { region } from "../region.js";
import { stash } from "../session.js";
import { count, number } from "../wording.js";

const EXAMPLE =
  "The bank raised its interest rates, so the company closed the plant and sold its stock.";
// It bounds the table and the address.
const LONGEST_TEXT = 2000;
const SYNSETS_AT_ONCE = 1000;
const LONGEST_DRAFT = 100_000; // the tab's storage is small

const METHODS = {
  combined: "The default. It weighs how common a sense is, the words around it and set phrases.",
  shmm: "A hidden Markov model, which chooses a sense by the senses before and after it.",
  jigsaw: "Goes by closeness in WordNet and by its definitions, and leans to common senses.",
  "jigsaw-paper": "JIGSAW just as it was published.",
};
// By the start of a Penn Treebank tag.
const TAGS = { NNP: "name", NN: "noun", VB: "verb", JJ: "adjective", RB: "adverb" };

const partOfSpeech = (tag) => TAGS[Object.keys(TAGS).find((start) => tag.startsWith(start))];

async function describe(synsets) {
  const described = new Map();
  for (let at = 0; at < synsets.length; at += SYNSETS_AT_ONCE) {
    const { items } = await post("v1/synsets", {
      synsets: synsets.slice(at, at + SYNSETS_AT_ONCE),
    });
    for (const sense of items) described.set(sense.synset, sense);
  }
  return described;
}

function cell({ synset, confidence }, described, estimates) {
  if (!synset) return h("span.muted", {}, "no sense");
  return [
    h("p", {}, senseText(described.get(synset))),
    h(
      "p.confidence",
      {},
      h("code", {}, synset),
      estimates && [bar(confidence), `${Math.round(100 * confidence)}%`],
    ),
  ];
}

const legend = (names) =>
  h(
    "section.panel.stack",
    { "aria-label": "How to read it" },
    h("h2", {}, "How to read it"),
    h(
      "dl",
      {},
      names.map((name) => [h("dt", {}, name), h("dd", {}, METHODS[name])]),
      h("dt", {}, "Under a word"),
      h(
        "dd",
        {},
        "Its part of speech, and its Penn Treebank tag: NNS is a plural, VBD a past tense.",
      ),
      h("dt", {}, "bank.n.01"),
      h("dd", {}, "WordNet's name for the first sense of the noun. Above it are its synonyms."),
      h("dt", {}, "A percentage"),
      h("dd", {}, "The method's confidence, where it estimates one."),
    ),
  );

async function comparison(text) {
  // `contextual` is not among these, since opening a page must not download its model.
  const { built_in_wsd: names } = await get("v1/choices");
  const answers = await Promise.all(names.map((wsd) => post("v1/analyze", { texts: [text], wsd })));
  // Tagging comes before disambiguation, so every answer has the same tokens.
  const columns = answers.map(({ items }) => items[0].tokens);
  const words = columns[0]
    .map((_, place) => columns.map((tokens) => tokens[place]))
    .filter((readings) => readings.some(({ synset }) => synset));
  if (!words.length)
    return empty("No senses to compare", "Paste English text with nouns, verbs or adjectives.");
  const synsets = new Set(words.flat().map(({ synset }) => synset));
  const described = await describe([...synsets].filter(Boolean));
  const differs = (readings) => readings.some(({ synset }) => synset !== readings[0].synset);
  // A method that does not estimate its confidence gives 1 throughout.
  const estimates = columns.map((tokens) =>
    tokens.some(({ synset, confidence }) => synset && confidence < 1),
  );
  const word = ({ text: spelt, pos }, isDisputed) => [
    h("strong", {}, spelt),
    h("p.facts", {}, partOfSpeech(pos), ` (${pos}) `, isDisputed && h("mark", {}, "differs")),
  ];
  const rows = words.map((readings) => [
    word(readings[0], differs(readings)),
    ...readings.map((token, at) => [
      h("span.method.muted", {}, names[at]),
      cell(token, described, estimates[at]),
    ]),
  ]);
  const disputed = words.filter(differs).length;
  return [
    h("p.muted", {}, `They differ on ${disputed} of ${count(words.length, "word")}.`),
    h("div.senses", {}, table("Senses", ["Word", ...names], rows)),
    legend(names),
  ];
}

export function senses() {
  // The address has the text that is compared, and the tab keeps what is in the box.
  const [draft, linked] = [stash.get("senses"), address().given.text];
  const isOwn = draft && (linked ?? draft.compared) === draft.compared;
  let compared = linked ?? draft?.compared ?? EXAMPLE;
  const box = h("textarea", { rows: 4, oninput: keep });
  const excess = h("p.muted", { role: "status" });
  box.value = isOwn ? draft.typed : compared;

  function keep() {
    stash.set("senses", { compared, typed: box.value.slice(0, LONGEST_DRAFT) });
    const { length } = Array.from(box.value);
    const note = `Only the first ${number(LONGEST_TEXT)} of ${number(length)} characters are compared.`;
    excess.textContent = length > LONGEST_TEXT ? note : "";
  }

  function compare() {
    compared = Array.from(box.value).slice(0, LONGEST_TEXT).join("");
    advance({ text: compared });
    keep();
    result.refresh();
  }

  keep();
  const result = region(() => comparison(compared));
  const submit = h("div.row.wrap", {}, h("button.primary", {}, "Compare"), excess);
  return [
    heading("Senses", "Compare the WordNet sense that each disambiguator gives each word."),
    h("div.stack", {}, form("form.stack", compare, field("Text", box), submit), result),
  ];
}
