// The collection's clusters, and the documents of one.

import { address, link } from "../address.js";
import { get } from "../api.js";
import { card, cards, chips, documentLink, fetchTitles } from "../documents.js";
import { action, empty, h, heading } from "../dom.js";
import { onSaved, submit } from "../outbox.js";
import { fetchPage, pager } from "../paging.js";
import { ratingsOf } from "../ratings.js";
import { region } from "../region.js";
import { count } from "../wording.js";

const TOPICS = 100; // more than a collection has
const EXAMPLES = 3;

/** The address holds only the id, so that the heading is always of the documents under it. */
function members(context, id) {
  const { collection, path } = context;
  const ratings = ratingsOf(context);
  const top = heading("Topic", h("a", { href: link("topics") }, "All topics"));
  const list = region(async () => {
    const { items } = await get(`${path}/topics`, { limit: TOPICS, documents: 0 });
    const topic = items.find((each) => String(each.id) === id);
    top.querySelector("h1").textContent = topic?.name ?? "Topic";
    if (!topic) return empty("This topic is gone", "Its documents have gone to other topics.");
    const [page] = await Promise.all([
      fetchPage("offset", (part) => get(`${path}/topics/${topic.id}`, { ...part, fields: "*" })),
      ratings.load(),
    ]);
    return [
      chips(topic.concepts),
      cards(page.items, (item) => card(collection, item, ratings)),
      pager({ ...page, total: topic.size }),
    ];
  });
  return [top, h("div.narrow", {}, list)];
}

function tile({ id, name, size, concepts, documents }, titles) {
  const examples = documents.map((each) =>
    h("li", { title: titles(each) }, documentLink(each, titles(each))),
  );
  return h(
    "li.panel.stack.topic",
    {},
    h(
      "div",
      {},
      h("h2", {}, h("a", { href: link("topics", { topic: String(id) }) }, name)),
      h("p.facts", {}, count(size, "document")),
    ),
    chips(concepts),
    h("ul.examples", {}, examples),
  );
}

export function topics(context) {
  const { path, signal, mayWrite } = context;
  if (address().given.topic) return members(context, address().given.topic);
  const subject = [path, "models"];
  const train = () =>
    submit({ method: "POST", path: `${path}/train`, body: {}, label: "The training", subject });
  const list = region(async () => {
    const { items } = await get(`${path}/topics`, { limit: TOPICS, documents: EXAMPLES });
    if (!items.length) {
      const advice = "They appear once the models are trained. ";
      return empty("No topics yet", advice, mayWrite && action("Train now", train));
    }
    const titles = await fetchTitles(
      context,
      items.flatMap((topic) => topic.documents),
    );
    return h(
      "ul.grid",
      {},
      items.map((topic) => tile(topic, titles)),
    );
  });
  onSaved(subject, () => list.refresh(), signal);
  return [heading("Topics", "Clusters of documents, each named by its concepts."), list];
}
