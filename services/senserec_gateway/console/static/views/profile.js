// What is known of a user's taste, as a chart, and what they can say of it themselves. A boost or a
// mute moves nothing: the chart is drawn again only on request.

import { link } from "../address.js";
import { conceptHint } from "../documents.js";
import { action, bar, caption, empty, field, form, h, heading } from "../dom.js";
import { outbox } from "../outbox.js";
import { preferencesOf } from "../preferences.js";
import { region, staleNote } from "../region.js";
import { stash } from "../session.js";
import { count } from "../wording.js";

const EACH_SIDE = 6;
// The words of titles say the least about a taste.
const KIND_ORDER = ["text", "tags", "title"];
const STANCES = [
  ["boost", "Boost", "Boosted"],
  ["mute", "Mute", "Muted"],
];

const conceptsOf = (profile) =>
  Object.entries(profile.slots)
    .map(([name, sides]) => [name, [...sides.for, ...sides.against.toReversed()]])
    .filter(([, concepts]) => concepts.length);

function chart(profile, { collection: { slots: kinds }, mayWrite }, toggle) {
  const slots = conceptsOf(profile).sort(
    ([one], [other]) => KIND_ORDER.indexOf(kinds[one]) - KIND_ORDER.indexOf(kinds[other]),
  );
  if (!slots.length) {
    const rate = h("a", { href: link("explore") }, "Rate a document");
    return empty("No profile yet", mayWrite && [rate, ", or state an interest."]);
  }
  const row = (concept, longest) => {
    const { label, weight } = concept;
    const stance = ([name, verb]) =>
      toggle(name, concept, verb, { class: "quiet", "aria-label": `${verb} ${label}` });
    return h(
      "li",
      { class: weight < 0 ? "concept against" : "concept" },
      h("span.label", { title: conceptHint(concept) }, label),
      h("span.axis", {}, bar(Math.abs(weight) / longest)),
      h("span.weight", {}, weight.toFixed(2)),
      mayWrite && h("span.row", {}, STANCES.map(stance)),
    );
  };
  return slots.map(([name, concepts]) => {
    const longest = Math.max(...concepts.map(({ weight }) => Math.abs(weight)), Number.EPSILON);
    const rows = concepts.map((concept) => row(concept, longest));
    return h(
      "section.panel",
      { "aria-label": name },
      caption(name, h("span.muted", {}, "← against · for →")),
      h("ul", {}, rows),
    );
  });
}

/** What is typed is kept, also through a reload, until it is what is stored. */
function interestsForm(context, preferences) {
  const draft = () => `interests ${context.path} ${context.user}`;
  const box = h("input", {
    value: stash.get(draft()) ?? preferences.stated().interests,
    placeholder: context.mayWrite ? "sea voyages, detectives" : "None",
    readonly: !context.mayWrite,
    key: `interests ${context.user}`,
    oninput: () => stash.set(draft(), box.value),
  });
  const save = () => {
    const interests = box.value;
    if (context.mayWrite)
      preferences.change("The interests", (stated) => ({ ...stated, interests }));
  };
  return form(
    "form.row",
    save,
    field("Interests", box),
    context.mayWrite && h("button", {}, "Save"),
  );
}

/** A concept that is taken off the list keeps its place, struck out, and can be put back. */
function statedList([stance, , title], profile, preferences, toggle) {
  const [list, listed] = [h("div.row.wrap.stated"), new Set()];
  const described = [...profile[`${stance}s`], ...conceptsOf(profile).flatMap(([, each]) => each)];
  const element = h(
    "div.field",
    { role: "group", "aria-label": title },
    h("span", {}, title),
    list,
  );
  element.extend = () => {
    for (const concept of preferences.stated()[stance] ?? []) {
      if (listed.has(concept)) continue;
      listed.add(concept);
      const found = described.find((each) => each.concept === concept) ?? {
        concept,
        label: concept,
      };
      const title = found.documents === undefined ? null : count(found.documents, "document");
      list.append(toggle(stance, found, found.label, { title }));
    }
  };
  return element;
}

export function profile(context) {
  const stale = staleNote("The preferences have changed.", () => content.refresh());
  const preferences = preferencesOf(context, ({ interests }) => {
    const draft = `interests ${context.path} ${context.user}`;
    if (stash.get(draft) === interests) stash.set(draft, null);
    stale.hidden = false;
  });
  let paint = () => {};

  const content = region(async () => {
    stale.hidden = true;
    const found = await preferences.readProfile(EACH_SIDE);
    return () => {
      const painters = [];
      const toggle = (stance, concept, text, attributes) => {
        const isOn = () => preferences.has(stance, concept);
        const press = () => preferences.take(stance, concept, !isOn());
        const control = action(text, press, { ...attributes, disabled: !context.mayWrite });
        painters.push(() => control.setAttribute("aria-pressed", isOn()));
        return control;
      };
      const lists = STANCES.map((stance) => statedList(stance, found, preferences, toggle));
      const view = h(
        "div.split",
        {},
        h("div.stack", {}, chart(found, context, toggle)),
        h(
          "aside.panel.stack",
          { "aria-label": "Stated preferences" },
          h("h2", {}, "Stated preferences"),
          interestsForm(context, preferences),
          lists,
          h("a", { href: link("recommendations") }, "See the recommendations"),
        ),
      );
      paint = () => {
        lists.forEach((list) => list.extend());
        painters.forEach((painter) => painter());
      };
      paint();
      return view;
    };
  });
  outbox.addEventListener("change", () => paint(), { signal: context.signal });
  context.onUser(() => content.refresh());
  const lead = (user) =>
    `The concepts that count for and against a document, for ${user}. Each slot has its own scale.`;
  return [heading("Profile", context.naming(lead)), content, stale];
}
