// Browsing and search, beside the recommendations that each rating changes, and what is trending.

import { address, advance, asParameter, link, objectIn, remember } from "../address.js";
import { get, post } from "../api.js";
import { LISTING, card, cards, documentLink, titleOf } from "../documents.js";
import { caption, empty, h, heading } from "../dom.js";
import { toast } from "../notices.js";
import { fetchPage, pager } from "../paging.js";
import { ratingsOf } from "../ratings.js";
import { region } from "../region.js";
import { searchBox } from "../search-box.js";
import { count } from "../wording.js";
import { fetchFacets, refinements, refiningFields } from "./facets.js";
import { corrections, pinsFor, readings } from "./readings.js";

const SUGGESTIONS = 4;
const TRENDS = 5;

function suggestionsFor(context) {
  const { collection, path } = context;
  return region(async () => {
    const { user } = context;
    const { items } = await post(`${path}/recommend`, { user, limit: SUGGESTIONS, ...LISTING });
    if (!items.length) return empty("Nothing left to recommend", `${user} has seen it all.`);
    return cards(items, (item) => card(collection, item, { brief: true }), ".compact");
  });
}

function trends({ collection, path }) {
  const row = (item) =>
    h(
      "li.card.card-head",
      {},
      documentLink(item.id, titleOf(collection, item)),
      h("span.muted", {}, count(item.users, "user")),
    );
  return region(async () => {
    const { items } = await post(`${path}/trending`, { limit: TRENDS, ...LISTING });
    if (items.length) return cards(items, row, ".compact");
    return h("p.muted", {}, "Nothing is rising. It takes two users of a document within a week.");
  });
}

export function explore(context) {
  const { collection, path, signal } = context;
  const suggestions = suggestionsFor(context);
  const ratings = ratingsOf(context, async () => {
    await suggestions.refresh({ unasked: true });
    // On a narrow screen the recommendations are out of sight, below the results.
    const first = suggestions.querySelector("h3");
    if (first?.getBoundingClientRect().top > innerHeight)
      toast(`Now first for ${context.user}: ${first.textContent}`);
  });
  context.onUser(() => suggestions.refresh());
  const draw = (item) => card(collection, item, ratings);
  let fields;

  function change(changes) {
    advance({ ...changes, offset: 0 });
    results.refresh();
  }

  async function browse() {
    const page = await fetchPage("offset", (part) => get(`${path}/documents`, part));
    return [
      cards(page.items, (found) => draw({ id: found.id, fields: found })),
      pager({ ...page, total: collection.counts.documents }),
    ];
  }

  async function find() {
    const { query, sort } = address().given;
    const asked = { query, senses: objectIn("senses"), filter: objectIn("filter"), ...LISTING };
    const search = (more) => post(`${path}/search`, { ...asked, ...more });
    fields ??= await refiningFields(context);
    const [page, facets] = await Promise.all([
      fetchPage("offset", (part) => search({ ...part, sort: sort && [sort] })),
      fetchFacets(search, fields, asked.filter),
    ]);
    const total = `${page.partial ? "At least " : ""}${count(page.total, "result")}.`;
    return [
      refinements(fields, facets, change),
      readings(page.query, change),
      h("p.muted", { role: "status" }, total, corrections(page.corrections)),
      page.items.length
        ? [cards(page.items, draw), pager(page)]
        : empty("Nothing matches", "Try other words, another sense, or fewer filters."),
    ];
  }

  const results = region(async () => {
    await ratings.load();
    return address().given.query?.trim() ? find() : browse();
  });

  function search(query) {
    const before = address().given.query ?? "";
    const cleared = query.trim() ? {} : { filter: "", sort: "" };
    const offset = query.trim() === before.trim() && address().given.offset;
    // Back leaves a search whole, and not letter by letter.
    const note = before.trim() ? remember : advance;
    note({ query, senses: asParameter(pinsFor(query)), offset, ...cleared });
    results.refresh();
  }

  const attributes = {
    value: address().given.query,
    "aria-label": "Search",
    placeholder: "Search by words and meaning",
  };
  const box = searchBox(attributes, signal, search);
  const { documents, ratings: rated, views } = collection.counts;
  const feedback = views > rated ? count(views, "view") : count(rated, "rating");
  const invitation = context.mayWrite ? " Rate one, and the recommendations follow." : "";
  return [
    heading("Explore", `${count(documents, "document")} and ${feedback}.${invitation}`),
    h(
      "div.split",
      {},
      h("section.stack", { "aria-label": "Documents" }, box, results),
      h(
        "div.stack.pinned.together",
        {},
        h(
          "aside.stack",
          { "aria-label": "Recommendations" },
          caption(
            context.naming((user) => `For ${user}`),
            h("a", { href: link("recommendations") }, "See all"),
          ),
          suggestions,
        ),
        h("aside.stack", { "aria-label": "Trending" }, caption("Trending"), trends(context)),
      ),
    ),
  ];
}
