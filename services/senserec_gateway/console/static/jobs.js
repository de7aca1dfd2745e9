// A job's card: its progress, what its rows did, and the buttons that steer it.

import { link } from "./address.js";
import { isOpen, post } from "./api.js";
import { action, failure, fill, h, prose, table } from "./dom.js";
import { toast } from "./notices.js";
import { count, moment, number } from "./wording.js";

const STAGES = {
  tagger: "Tagging",
  wsd: "Finding senses",
  encoder: "Encoding",
  indexer: "Indexing",
  trainer: "Learning",
  recommender: "Recommending",
};
const OF_ROWS = ["documents", "patch_documents", "ratings", "events"];
const RETRIABLE = ["cancelled", "worker_failed"];

function stage({ name, done, total }) {
  const label = STAGES[name] ?? name;
  return h(
    "li",
    {},
    h("div.caption", {}, label, h("span.muted", {}, `${number(done)} of ${number(total)}`)),
    h("progress", { value: done, max: total || 1, "aria-label": label }),
  );
}

export const effects = (job) =>
  ["new", "changed", "unchanged", ...(job.deleted ? ["deleted"] : [])]
    .map((effect) => `${number(job[effect])} ${effect}`)
    .join(", ");

export const notes = (job) => job.notes.map((note) => h("p.muted", {}, prose(note)));

export function refusedRows({ rejected, errors }) {
  if (!errors.length) return null;
  const shown = errors.length < rejected ? `; the first ${number(errors.length)} are listed` : "";
  const rows = errors.map(({ row, reason }) => [row, prose(reason)]);
  return h(
    "details.refused",
    {},
    h("summary", {}, `${count(rejected, "row")} refused${shown}`),
    table("Refused rows", ["Line", "Reason"], rows),
  );
}

function stateOf({ status, error, accepted }) {
  if (["cancelled", "superseded"].includes(error?.code)) return error.code;
  return status === "succeeded" && !accepted ? "nothing imported" : status;
}

function outcome(job) {
  if (!OF_ROWS.includes(job.kind)) return null;
  const done = job.new + job.changed + job.unchanged;
  if (job.status !== "succeeded")
    return `${number(done)} of ${count(job.accepted, "row")} ${isOpen(job) ? "are" : "went"} in.`;
  const open = h("a", { href: link("explore", { collection: job.collection }) }, job.collection);
  return [`${count(job.accepted, "row")} imported into `, open, `: ${effects(job)}.`];
}

/** Its `update(job)` changes it in place. */
export function jobCard(first, mayWrite) {
  const steer = (verb) =>
    action(verb, async () => {
      try {
        card.update(await post(`v1/jobs/${first.id}/${verb.toLowerCase()}`));
      } catch (error) {
        toast(error.message);
      }
    });
  // Each keeps its own place, so that one never appears where the other was just clicked.
  const [retry, cancel] = [steer("Retry"), steer("Cancel")];
  const [state, stages] = [h("span.badge", { role: "status" }), h("ol.stages")];
  const [summary, cause, details] = [h("p"), h("div"), h("div.stack")];
  const what = `${first.kind.replaceAll("_", " ")} for ${first.collection}`;
  const facts = [first.filename && what, moment(first.created), first.id].filter(Boolean);
  const card = h(
    "li.panel.stack.job",
    { "data-id": first.id },
    h(
      "div.card-head",
      {},
      h(
        "div",
        {},
        h("h3", {}, first.filename ?? what, " ", state),
        h("p.facts", {}, facts.join(" · ")),
      ),
      mayWrite && h("div.row.steering", {}, retry, cancel),
    ),
    stages,
    summary,
    cause,
    details,
  );
  card.update = (job) => {
    const before = card.job;
    card.job = job;
    if (JSON.stringify(job) === JSON.stringify(before)) return;
    if (state.textContent !== stateOf(job)) state.textContent = state.dataset.state = stateOf(job);
    [cancel.disabled, retry.disabled] = [!isOpen(job), !RETRIABLE.includes(job.error?.code)];
    // A job that was seen running keeps its bars, so that the cards below it stay where they are.
    if (before || job.status !== "succeeded") fill(stages, job.stages.map(stage));
    const isFault = job.error && stateOf(job) === "failed";
    fill(summary, outcome(job), !isFault && job.error && [" ", job.error.detail]);
    fill(cause, isFault && failure(job.error.detail));
    if (job.rejected !== before?.rejected) fill(details, notes(job), refusedRows(job));
  };
  card.update(first);
  return card;
}
