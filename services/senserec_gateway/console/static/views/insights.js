// How each placement is doing, and what people search for.

import { address, advance, link } from "../address.js";
import { call, get, insist, post } from "../api.js";
import { barChart, columnChart } from "../charts.js";
import { caption, empty, field, form, h, heading, menu, prose, table } from "../dom.js";
import { region } from "../region.js";
import { count, number, percent, splitList } from "../wording.js";

const PERIODS = ["7", "30", "90"];
const USUAL_PERIOD = "30";
const DAY_MILLISECONDS = 86_400_000;

const panel = (title, note, ...content) =>
  h(
    "section.panel.stack",
    { "aria-label": title },
    caption(title),
    note && h("p.muted", {}, note),
    content,
  );

const rateBar = (label, figures) => ({
  label,
  value: figures.click_rate,
  interval: figures.click_rate_interval,
  text: percent(figures.click_rate),
});

function daily(placement, items, period) {
  const own = items.filter((item) => item.placement === placement);
  const column = (back) => {
    const day = new Date(Date.now() - back * DAY_MILLISECONDS).toISOString().slice(0, 10);
    const { answers = 0, clicks = 0 } = own.find((item) => item.day === day) ?? {};
    const text = `${day}: ${count(answers, "answer")}, ${count(clicks, "click")}`;
    return { label: day, whole: answers, part: clicks, text };
  };
  const days = Array.from({ length: period }, (_, at) => column(period - 1 - at));
  return h("li", {}, h("h3", {}, placement), columnChart(`${placement} by day`, days));
}

function totals(placements) {
  const row = (each) => [
    each.placement,
    ...[each.answers, each.clicks, each.purchases, each.value].map(number),
    percent(each.coverage),
  ];
  const names = ["Placement", "Answers", "Clicks", "Purchases", "Value", "Catalogue shown"];
  return table("Placements", names, placements.map(row));
}

function verdict(what, test) {
  if (!test) return `${what}: too few people yet to tell.`;
  const points = (share) => `${share > 0 ? "+" : ""}${(100 * share).toFixed(1)}`;
  const [low, high] = test.interval.map(points);
  const reading = test.beyond_chance ? "That is beyond chance." : "That may be chance.";
  return `${what}: B differs by ${points(test.difference)} points (${low} to ${high}). ${reading}`;
}

function comparison({ placement, split }, stored) {
  const { share, ...options } = stored[placement]?.split ?? {};
  const side = (name) =>
    rateBar(`${name.toUpperCase()}, ${count(split[name].answers, "answer")}`, split[name]);
  return panel(
    `Comparison: ${placement}`,
    [
      "Group B gets ",
      h("code", {}, JSON.stringify(options)),
      `, and ${percent(share)} of the people.`,
    ],
    barChart("Click rate by group", [side("a"), side("b")]),
    h("p", {}, verdict("Click rate", split.click_rate)),
    h("p", {}, verdict("Purchase rate", split.purchase_rate)),
  );
}

// Synonyms are replaced whole, so each is added to what the one before has left.
let adding = Promise.resolve();

function synonymForm(path, query) {
  const box = h("input", {
    required: true,
    placeholder: "means…",
    "aria-label": `Synonym of ${query}`,
  });
  const note = h("p.muted", { role: "status" });
  const say = (text) => note.replaceChildren(...prose(text));
  const waiting = () => say("Waiting for senserec…");

  async function add(group) {
    const { synonyms } = await insist(() => get(path), waiting);
    const others = synonyms.filter((each) => JSON.stringify(each) !== JSON.stringify(group));
    await insist(() => call("PUT", path, { body: { synonyms: [...others, group] } }), waiting);
    say("Added.");
    const { total } = await insist(() => post(`${path}/search`, { query, insights: false }));
    say(`Added. It now finds ${count(total, "document")}.`);
  }

  const submit = () => {
    const group = [query, ...splitList(box.value)];
    adding = adding.then(() => add(group)).catch((error) => say(error.message));
  };
  return [form("form.row", submit, box, h("button", {}, "Add synonym")), note];
}

function searches(report, { path, mayWrite }) {
  const found = (query) => h("a", { href: link("explore", { query }) }, query);
  const bars = report.searches.map(({ query, count: times }) => ({
    label: found(query),
    value: times,
    text: number(times),
  }));
  const fruitless = report.searches_without_results.map(({ query, count: times }) =>
    h(
      "li",
      {},
      h("div.caption", {}, found(query), h("span.muted", {}, count(times, "time"))),
      mayWrite && synonymForm(path, query),
    ),
  );
  const none = h("p.muted", {}, "None.");
  return h(
    "div.halves",
    {},
    panel("Commonest searches", null, bars.length ? barChart("Searches", bars) : none),
    panel(
      "Searches that found nothing",
      null,
      fruitless.length ? h("ul.fruitless", {}, fruitless) : none,
    ),
  );
}

export function insights(context) {
  const { collection, path } = context;
  const period = () => PERIODS.find((days) => days === address().given.days) ?? USUAL_PERIOD;
  const content = region(async () => {
    const days = Number(period());
    const report = await get(`${path}/insights`, { days });
    const { placements, items } = report;
    if (!placements.length) {
      const advice = "Lists that your site asks for are counted here. The console's own are not.";
      return empty("No answers in these days", advice);
    }
    const rates = placements.map((each) => rateBar(each.placement, each));
    const charts = placements.map(({ placement }) => daily(placement, items, days));
    const compared = placements.filter(({ split }) => split);
    return [
      panel(
        "Clicks by placement",
        "The share of answers that got a click. The line is its 95% interval.",
        barChart("Click rate by placement", rates),
        totals(placements),
      ),
      panel(
        "By day",
        "Answers, and in the stronger colour clicks. Days are in UTC.",
        h("ul.grid.days", {}, charts),
      ),
      compared.map((each) => comparison(each, collection.placements)),
      searches(report, context),
    ];
  });
  const choose = (days) => {
    advance({ days });
    content.refresh();
  };
  const periods = menu(
    PERIODS.map((days) => [days, `Last ${days} days`]),
    period(),
    choose,
  );
  const top = heading("Insights", "What came of the lists that your site showed.");
  return [h("div.titled", {}, top, h("div.toolbar", {}, field("Period", periods))), content];
}
