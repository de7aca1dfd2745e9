// Workers, queues, and the jobs that are open or have failed.

import { get } from "../api.js";
import { caption, empty, h, heading, prose, table } from "../dom.js";
import { jobList } from "../job-list.js";
import { poll, region } from "../region.js";
import { number } from "../wording.js";

const REFRESH_MILLISECONDS = 2000;
const FLOWER_ADVICE =
  "Flower's user is `senserec`. Its password is `SENSEREC_FLOWER_PASSWORD`, or under `senserec up` " +
  "the text of the file `flower-password` in the data folder.";

function laneRow({ name, workers, queued, backlog }) {
  const state = !workers.length ? "no worker" : backlog || queued ? "running" : "idle";
  const badge = h("span.badge", { "data-state": state }, state);
  return [name, badge, workers.length, number(queued), number(backlog)];
}

function lanes(signal) {
  let drawn;
  const summary = (status) => JSON.stringify(status.lanes);
  const content = region(async () => {
    const status = await get("v1/status");
    drawn = summary(status);
    const outward = { href: status.flower_url, target: "_blank", rel: "noreferrer", key: "flower" };
    const hasFlower = /^https?:/.test(status.flower_url);
    return [
      caption("Lanes", hasFlower && h("a", outward, "Open Flower")),
      table("Lanes", ["Lane", "State", "Workers", "Messages", "Rows"], status.lanes.map(laneRow)),
      hasFlower && h("p.muted", {}, prose(FLOWER_ADVICE)),
    ];
  });
  poll(signal, REFRESH_MILLISECONDS, async () => {
    const now = await get("v1/status").then(summary, () => (drawn = undefined));
    if (!now || now !== drawn) content.refresh({ unasked: true });
  });
  return content;
}

export function queues(context) {
  const list = (label, parameter, query, none) => [
    h("h2", {}, label),
    jobList(context, { label, parameter, query, none }),
  ];
  const none = (text) => h("p.muted", {}, text);
  return [
    heading("Queues", "The work in hand, kept up to date."),
    h(
      "div.narrow.stack.together",
      {},
      context.isAdmin && lanes(context.signal),
      // Imports have a list of their own, so that no number of small writes hides one.
      list("Imports in progress", "imports", { status: "open", kind: "import" }, none("None.")),
      list("All open jobs", "open", { status: "open" }, none("None.")),
      list(
        "Failed jobs",
        "failed",
        { status: "failed" },
        empty("No failed jobs", "One that fails or is cancelled is listed here, with its cause."),
      ),
    ),
  ];
}
