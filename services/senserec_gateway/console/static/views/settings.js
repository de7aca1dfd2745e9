// A collection's settings, a section at a time, with the reindex that a change may start.

import { address, link } from "../address.js";
import { get } from "../api.js";
import { h, heading, prose } from "../dom.js";
import { jobList } from "../job-list.js";
import { region } from "../region.js";
import { deletion } from "./settings/deletion.js";
import { editor, hasDraft } from "./settings/editor.js";
import { eventTypes, scale } from "./settings/feedback.js";
import { encoder, language, slots } from "./settings/indexing.js";
import { keys } from "./settings/keys.js";
import { placements } from "./settings/placements.js";
import { concepts, synonyms } from "./settings/vocabulary.js";

// A section has a `title` and `help`, and is either what `editor` takes or has its own `panel`.
const SECTIONS = {
  slots,
  scale,
  language,
  synonyms,
  concepts,
  events: eventTypes,
  encoder,
  placements,
  keys,
  delete: deletion,
};

export function settings(context) {
  const { collection, path, isAdmin } = context;
  const offered = Object.entries(SECTIONS).filter(([, section]) => isAdmin || !section.forAdmin);
  const [name, section] = offered.find(([each]) => each === address().given.section) ?? offered[0];
  let isWatching = collection.reindexing;
  const reindex = jobList(context, {
    label: "Reindex",
    query: { collection: collection.name, kind: "reindex" },
    choose: (jobs) => (isWatching ? jobs.slice(0, 1) : []),
  });

  function saved({ reindexing }) {
    isWatching ||= reindexing;
    reindex.refresh();
  }

  const content = region(
    section.panel
      ? () => section.panel(context)
      : async () => editor(context, name, section, await get("v1/choices"), saved),
  );
  const tab = ([each, { title }]) =>
    h(
      "a",
      { href: link("settings", { section: each }), "aria-current": each === name && "page" },
      title,
      each !== name && hasDraft(path, each) && h("span.badge", {}, "unsaved"),
    );
  const lead = context.mayWrite ? "" : " A read key cannot change them.";
  return [
    heading("Settings", `How “${collection.name}” is indexed and served.${lead}`),
    h(
      "div.sections",
      {},
      h("nav", { "aria-label": "Settings" }, offered.map(tab)),
      h(
        "div.stack",
        {},
        h(
          "section.panel.stack",
          { "aria-label": section.title },
          h("h2", {}, section.title),
          h("p.help", {}, prose(section.help)),
          content,
        ),
        reindex,
      ),
    ),
  ];
}
