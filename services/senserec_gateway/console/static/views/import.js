// Dropping in a file, and the imports so far.

import { address, remember } from "../address.js";
import { get } from "../api.js";
import { field, h, heading } from "../dom.js";
import { jobList } from "../job-list.js";
import { showCollections } from "../masthead.js";
import { upload } from "./upload.js";

const KINDS = [
  ["documents", "Documents", "A row for each: an id and text."],
  ["ratings", "Ratings", "A user, a document and a rating."],
  ["events", "Events", "A user, a document and a type."],
];
// Letters that Unicode does not take apart into a plain one and an accent.
const LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", þ: "th", ð: "d" };

// It outlives the view, so that a file is still there after a look elsewhere.
const uploads = h("ol.stack", { "aria-label": "Files to import" });

const nameFor = (file) =>
  file.name
    .split(".")[0]
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[^\w-]/gu, (mark) => LETTERS[mark.toLowerCase()] ?? "-")
    .replace(/-+/g, "-")
    .replace(/^[_-]+|-$/g, "")
    .slice(0, 64) || "catalogue";

function dropZone([kind, title, advice], take) {
  const picker = h("input.unseen", { type: "file", multiple: true, "aria-label": `${title} file` });
  picker.addEventListener("change", () => {
    take(kind, [...picker.files]);
    picker.value = "";
  });
  const hover = (over) => (event) => {
    event.preventDefault();
    zone.classList.toggle("over", over);
    if (event.type === "drop") take(kind, [...event.dataTransfer.files]);
  };
  const zone = h(
    "label.drop",
    { ondragover: hover(true), ondragleave: hover(false), ondrop: hover(false) },
    picker,
    h("strong", {}, title),
    h("span.muted", {}, advice),
    h("span.invite", {}, "Drop a file, or choose one"),
  );
  return zone;
}

export function importing(context) {
  const { collections, key, signal } = context;
  const { into, collection } = address().given;
  // Files that wait go where the box says.
  const waiting = () => [...uploads.children].filter((card) => card.target());
  const name = h("input", {
    value: waiting()[0]?.target() ?? into ?? collection,
    list: "collections",
    placeholder: "Named after the file",
    autocomplete: "off",
    pattern: "[A-Za-z0-9][A-Za-z0-9_.\\-]{0,63}",
    title: "Up to 64 letters, digits, dots, dashes and underscores",
    onchange() {
      name.value = name.value.trim() || (waiting()[0]?.target() ?? "");
      remember({ into: name.value });
      for (const card of waiting())
        if (card.target() !== name.value) card.retarget(name.value);
    },
  });
  const names = key.collections ?? collections.map((each) => each.name);
  const none = h("p.muted", {}, "None yet.");
  const asked = { label: "Imports", parameter: "offset", query: { kind: "import" }, none };
  const past = jobList(context, asked);

  function take(kind, files) {
    if (!files.length || !name.reportValidity()) return;
    remember({ into: (name.value ||= nameFor(files[0])) });
    for (const file of files) uploads.append(upload(file, kind, name.value));
  }

  const showAccepted = () => {
    remember({ offset: 0 });
    past.refresh();
  };
  addEventListener("imported", showAccepted, { signal });
  return [
    heading(
      "Import",
      "CSV, TSV, JSON, JSON Lines, xlsx or Parquet, gzipped or not. You see a preview first.",
    ),
    h(
      "div.stack.narrow",
      {},
      field("Into collection (a new name creates one)", name),
      h(
        "datalist",
        { id: "collections" },
        names.map((value) => h("option", { value })),
      ),
      h(
        "div.drops",
        {},
        KINDS.map((kind) => dropZone(kind, take)),
      ),
      uploads,
      h("h2", {}, "Imports into any collection"),
      past,
    ),
  ];
}

// A new collection joins the picker, whichever view is on show. The chosen one stays chosen.
addEventListener("imported", () =>
  get("v1/collections").then(
    ({ items }) => showCollections(items),
    () => {}, // the next view lists them
  ),
);
