// One file on its way in: read, previewed, corrected, and sent only on request.

import { call, insist, newIdempotencyKey, pathOf } from "../api.js";
import { action, button, failure, field, fill, form, h, prose } from "../dom.js";
import { warnBeforeLeaving } from "../session.js";
import { corrections, findings } from "./preview.js";

const LARGEST_FILE = 100 << 20; // the gateway's limit
const TOO_LARGE = "The file is larger than 100 MB. `senserec import` takes any size.";
const CHANGED = "The file has changed or moved since it was chosen. Choose it again.";
// Messages spell an option as `name=value`, with a word in capitals where the user must choose.
const SUGGESTION = /`([a-z_]+=[^`]*)`/g;
const BLANK = /(COLUMN|(NAME,)?NAME|MARK)$/;
const REPEATABLE = ["column", "text", "split"];
const OPTIONS_LABEL = "Options, one a line, such as `column=id=sku`, `sheet=Books` or `prune=true`";

let sending = 0;
warnBeforeLeaving(() => sending > 0);

/** Lines of `name=value` as query pairs. A later line replaces one that sets the same thing. */
function optionsIn(text) {
  const pairs = new Map();
  for (const line of text.split("\n").filter((each) => each.trim())) {
    const [name, ...rest] = line.trim().split("=");
    pairs.set(REPEATABLE.includes(name) ? `${name}=${rest[0]}` : name, [name, rest.join("=")]);
  }
  return [...pairs.values()];
}

/** A copy in memory, so that what is imported is what was previewed. */
async function copyOf(file) {
  if (file.size > LARGEST_FILE) throw new Error(TOO_LARGE);
  try {
    return new Blob([await file.arrayBuffer()]);
  } catch {
    throw new Error(CHANGED);
  }
}

/** The card has its `target()`, a collection's name until it is sent, and can `retarget(name)`. */
export function upload(firstFile, kind, firstCollection) {
  const facts = h("p.facts");
  const [title, state] = [h("span"), h("span.badge", { role: "status" })];
  const [editor, result] = [h("div"), h("div.stack")];
  const options = h("textarea", { rows: 2, spellcheck: "false", oninput: outdate });
  const picker = h("input", { type: "file", hidden: true, onchange: chooseAgain });
  const go = action("Import", send, { class: "primary" });
  let settings = {}; // what the user has corrected
  let collection, path;
  let [file, content, latest] = [firstFile, null, 0];

  const setState = (text) => (state.textContent = state.dataset.state = text);
  const query = () => [["filename", file.name], ["create", "true"], ...optionsIn(options.value)];

  function outdate() {
    latest++;
    go.disabled = true;
    setState("to be read again");
  }

  function chooseAgain() {
    file = picker.files[0] ?? file;
    picker.value = "";
    preview();
  }

  function offer(option) {
    options.value = `${options.value}\n${option.replace(BLANK, "")}`.trim();
    if (!BLANK.test(option)) return preview();
    outdate();
    options.focus();
  }

  function question(message) {
    const offered = [...message.matchAll(SUGGESTION)].map(([, option]) =>
      action(`Use ${option}`, () => offer(option)),
    );
    return failure(message, offered.length > 0 && h("div.row.wrap", {}, offered));
  }

  function correct(changes) {
    Object.assign(settings, changes);
    preview({ reread: !content });
  }

  async function preview({ reread = true } = {}) {
    outdate();
    const turn = latest;
    title.textContent = file.name;
    setState("reading");
    if (reread) content = null;
    try {
      const body = reread ? await copyOf(file) : content;
      const asked = [...query(), ["settings", JSON.stringify(settings)]];
      const found = await call("POST", `${path}/preview/${kind}`, { body, query: asked });
      if (turn !== latest) return;
      content = body;
      if (reread) fill(editor, corrections(kind, found, correct));
      fill(result, found.stop && question(found.stop.detail), findings(kind, found));
      go.disabled = Boolean(found.stop) || !found.accepted;
      setState(go.disabled ? "not ready" : "preview");
    } catch (error) {
      if (turn !== latest) return;
      // A correction may be what is wrong, so its controls stay.
      if (!Object.keys(settings).length) fill(editor);
      fill(result, question(error.message));
      setState("not ready");
    }
  }

  function retarget(name) {
    [collection, path, settings] = [name, pathOf(name), {}];
    facts.textContent = `${kind} for ${name}`;
    preview();
  }

  async function send() {
    let changed = "";
    const request = { body: content, query: query(), once: newIdempotencyKey() };
    const patiently = (...asked) =>
      insist(
        () => call(...asked),
        () => setState("waiting for senserec"),
      );
    controls.disabled = true;
    setState("uploading");
    sending++;
    try {
      if (Object.keys(settings).length) {
        await patiently("PUT", path, { body: settings });
        changed = " Your corrections to the collection's settings were saved all the same.";
      }
      await patiently("POST", `${path}/${kind}`, request);
      card.remove();
      dispatchEvent(new Event("imported"));
    } catch (error) {
      controls.disabled = false;
      outdate();
      fill(result, question(error.message + changed));
      setState("not imported");
    }
    sending--;
  }

  const controls = h(
    "fieldset.stack",
    {},
    editor,
    result,
    form(
      "form.stack",
      preview,
      field(prose(OPTIONS_LABEL), options),
      h(
        "div.row.wrap",
        {},
        go,
        h("button", {}, "Read again"),
        button("Choose the file again", () => picker.click()),
        action("Discard", () => card.remove(), { class: "quiet" }),
        picker,
      ),
    ),
  );
  const card = h(
    "li.panel.stack",
    {},
    h("div", {}, h("h2", {}, title, " ", state), facts),
    controls,
  );
  retarget(firstCollection);
  return Object.assign(card, { retarget, target: () => (controls.disabled ? null : collection) });
}
