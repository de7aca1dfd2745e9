// One document in full, those most like it, and those that are taken with it.

import { address } from "../address.js";
import { post } from "../api.js";
import { LISTING, card, cards, fetchDocuments, titleOf } from "../documents.js";
import { caption, empty, h, heading } from "../dom.js";
import { PAGE } from "../paging.js";
import { ratingsOf } from "../ratings.js";
import { region } from "../region.js";
import { written } from "../wording.js";

const LISTS = [
  ["similar", "Similar", "by content", "No other document shares its concepts."],
  ["related", "Related", "taken with or after it", "Nothing was taken with it."],
];

export function similar(context) {
  const { collection, path } = context;
  const ratings = ratingsOf(context);
  const id = address().given.document;
  const top = heading("Document");
  const draw = (item) => card(collection, item, { control: ratings.control, brief: true });

  async function neighbours([route, title, meaning, none]) {
    const { items } = await post(`${path}/${route}`, { document: id, limit: PAGE, ...LISTING });
    return h(
      "section.stack",
      { "aria-label": title },
      caption(title, h("span.muted", {}, meaning)),
      items.length ? cards(items, draw) : empty("Nothing", none),
    );
  }

  const content = region(async () => {
    const source = id && (await fetchDocuments(path, [id])).get(id);
    if (!source) return empty("No such document", "It may have been deleted.");
    await ratings.load();
    const lists = await Promise.all(LISTS.map(neighbours));
    const title = (top.querySelector("h1").textContent = titleOf(collection, source));
    const rows = Object.entries(source.fields)
      .filter(([, value]) => written(value))
      .map(([name, value]) => [h("dt", {}, name), h("dd", {}, written(value))]);
    return [
      h(
        "section.panel.stack",
        { "aria-label": "Document" },
        ratings.control(id, title),
        h("dl", {}, rows),
      ),
      h("div.halves", {}, lists),
    ];
  });
  return [top, content];
}
