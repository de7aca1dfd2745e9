// A page of jobs that keeps itself up to date. Cards change in place; they come and go only when
// the pointer is not about to act.

import { get, isOpen } from "./api.js";
import { h } from "./dom.js";
import { jobCard } from "./jobs.js";
import { fetchPage, pager } from "./paging.js";
import { poll, region } from "./region.js";

const BUSY_MILLISECONDS = 300;
const IDLE_MILLISECONDS = 2000;

const idsOf = (jobs) => jobs.map((job) => job.id).join();

/** `query` is that of `GET /v1/jobs`. `choose` may leave some of its jobs out. */
export function jobList(context, { label, parameter, query, none, choose = (jobs) => jobs }) {
  let cards = new Map();
  let [listed, lookedAt] = ["", performance.now()];

  async function fetchJobs() {
    const page = await fetchPage(parameter, (part) => get("v1/jobs", { ...query, ...part }));
    return { ...page, shown: choose(page.items) };
  }

  const list = region(async () => {
    const page = await fetchJobs();
    listed = idsOf(page.items);
    return () => {
      const cardOf = (job) => cards.get(job.id) ?? jobCard(job, context.mayWrite);
      cards = new Map(page.shown.map((job) => [job.id, cardOf(job)]));
      return [
        cards.size ? h("ol.stack", { "aria-label": label }, [...cards.values()]) : none,
        parameter && pager(page),
      ];
    };
  });

  async function look() {
    const isBusy = [...cards.values()].some((card) => isOpen(card.job));
    if (!isBusy && performance.now() - lookedAt < IDLE_MILLISECONDS) return;
    lookedAt = performance.now();
    const { items } = await fetchJobs();
    for (const [id, card] of cards) {
      const found = items.find((job) => job.id === id);
      if (found || card.job.status !== "succeeded")
        card.update(found ?? (await get(`v1/jobs/${id}`).catch(() => card.job)));
    }
    if (idsOf(items) !== listed) list.refresh({ unasked: true });
  }

  poll(context.signal, BUSY_MILLISECONDS, look);
  return list;
}
