// A user's recommendations with their reasons, beside the ratings behind them. A rating moves
// neither list, so the next click lands where it was aimed.

import { address, advance, link, remember } from "../address.js";
import { post } from "../api.js";
import { LISTING, card, cards, documentLink, fetchTitles } from "../documents.js";
import { caption, empty, field, h, heading, menu } from "../dom.js";
import { fetchPage, pager } from "../paging.js";
import { ratingsOf } from "../ratings.js";
import { region, staleNote } from "../region.js";
import { searchBox } from "../search-box.js";
import { count } from "../wording.js";

function ratedList(context, ratings) {
  const { path, signal } = context;
  const list = region(async () => {
    await ratings.load();
    const [among, query] = [ratings.rated(), address().given.rated?.trim()];
    if (!among.length) {
      const find = h("a", { href: link("explore") }, "find one");
      return empty("No ratings yet", context.mayWrite && ["Rate a document here, or ", find, "."]);
    }
    const page = await fetchPage("rated_offset", ({ limit, offset }) =>
      query
        ? post(`${path}/search`, { query, among, limit, offset, ...LISTING, fields: [] })
        : { items: among.slice(offset, offset + limit).map((id) => ({ id })) },
    );
    if (!page.items.length) return empty("No rated document matches");
    const titles = await fetchTitles(
      context,
      page.items.map(({ id }) => id),
    );
    const row = ({ id }) =>
      h(
        "li.card.card-head",
        { "data-id": id },
        documentLink(id, titles(id)),
        ratings.control(id, titles(id)),
      );
    return [cards(page.items, row, ".compact"), pager(page)];
  });
  const attributes = {
    value: address().given.rated,
    "aria-label": "Search the ratings",
    placeholder: "Search the rated documents",
  };
  const box = searchBox(attributes, signal, (rated) => {
    remember({ rated, rated_offset: 0 });
    list.refresh();
  });
  return { box, list };
}

export function recommendations(context) {
  const { collection, path } = context;
  const tally = h("span.muted");
  const ratings = ratingsOf(context, (document) => {
    stale.hidden = false;
    showTally();
    const shown = [...list.querySelectorAll(".card")].map((row) => row.dataset.id);
    if (!shown.includes(document)) list.refresh({ unasked: true });
  });
  const isRated = (id) => ratings.storedRating(id) !== null;
  const showTally = () =>
    (tally.textContent = count(ratings.rated().filter(isRated).length, "rating"));
  const { box, list } = ratedList(context, ratings);
  const stale = staleNote("The ratings have changed.", async () => {
    advance({ offset: 0 });
    await ranking.refresh();
    scrollTo(0, 0);
  });

  const ranking = region(async () => {
    const asked = { user: context.user, placement: address().given.placement, ...LISTING };
    stale.hidden = true;
    const [page] = await Promise.all([
      fetchPage("offset", (part) => post(`${path}/recommend`, { ...asked, ...part })),
      ratings.load().then(showTally),
    ]);
    if (!page.items.length)
      return empty("Nothing left to recommend", `${asked.user} has seen every other document.`);
    const draw = (item) => card(collection, item, { control: ratings.control, withSources: true });
    return [
      cards(page.items, draw),
      pager(page, () => page.items.filter(({ id }) => isRated(id)).length),
    ];
  });

  context.onUser(() => {
    remember({ offset: 0, rated_offset: 0 });
    ranking.refresh();
    list.refresh();
  });
  const placements = Object.keys(collection.placements).map((name) => [name, name]);
  const place = menu([["", "none"], ...placements], address().given.placement, (placement) => {
    advance({ placement, offset: 0 });
    ranking.refresh();
  });
  return [
    heading(
      "Recommendations",
      context.naming((user) => `What to show ${user} next, and why.`),
    ),
    h(
      "div.split",
      {},
      h(
        "section.stack",
        { "aria-label": "Recommended" },
        placements.length > 0 && h("div.toolbar", {}, field("Placement", place)),
        ranking,
        stale,
      ),
      h(
        "aside.stack",
        { "aria-label": "Rated" },
        caption(
          context.naming((user) => `Rated by ${user}`),
          tally,
        ),
        box,
        list,
      ),
    ),
  ];
}
