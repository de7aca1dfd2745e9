// The form around a section of the settings. The tab keeps what is typed until it is saved.
//
// A section `read`s the settings into a draft, which holds text as it is typed. It `draw`s controls
// that change the draft, and `write`s the draft as the body of a PUT, or throws to say what is wrong.

import { call, get, insist } from "../../api.js";
import { action, failure, fill, form, h } from "../../dom.js";
import { stash } from "../../session.js";

const OVERTAKEN =
  "These settings were changed elsewhere since you began. Save again to replace that change, " +
  "or discard yours to see it.";

const draftName = (path, name) => `settings ${path} ${name}`;
const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export const hasDraft = (path, name) => stash.get(draftName(path, name)) !== null;

export function editor({ collection, path, mayWrite, signal }, name, section, choices, saved) {
  const controls = h("fieldset.stack", { disabled: !mayWrite });
  const [status, problem] = [h("span.muted", { role: "status" }), h("div")];
  const discard = action("Discard", () => begin(null), { class: "quiet" });
  const save = h("button.primary", {}, "Save");
  // `base` is what the stored settings read as when the draft was begun.
  let [stored, base, draft] = [collection];

  function keep() {
    const isChanged = !isSame(draft, section.read(stored, choices));
    stash.set(draftName(path, name), isChanged ? { base, draft } : null);
    status.textContent = isChanged ? "Not saved yet." : "";
    discard.hidden = !isChanged;
  }

  function begin(kept) {
    base = kept?.base ?? section.read(stored, choices);
    draft = kept?.draft ?? structuredClone(base);
    fill(controls, section.draw(draft, choices));
    fill(problem);
    keep();
  }

  // Leaving the view ends the tries, and keeps the draft.
  const waiting = (error) => (status.textContent = `${error.message} Trying again…`);
  const patiently = (send) => insist(send, waiting, signal);

  async function put() {
    const body = section.write(draft, choices);
    stored = await patiently(() => get(path));
    const [before, now] = [base, section.read(stored, choices)];
    base = now;
    if (!isSame(before, now)) throw new Error(OVERTAKEN);
    const sent = section.difference?.(stored, body) ?? body;
    stored = await patiently(() => call("PUT", path, { body: sent }));
  }

  async function submit() {
    controls.disabled = save.disabled = discard.disabled = true;
    status.textContent = "Saving…";
    try {
      await put();
      begin(null);
      status.textContent = "Saved.";
      saved(stored);
    } catch (error) {
      if (signal.aborted) return;
      keep();
      fill(problem, failure(error.message));
    }
    controls.disabled = save.disabled = discard.disabled = false;
    if (document.activeElement === document.body) save.focus({ preventScroll: true });
  }

  controls.addEventListener("input", keep);
  controls.addEventListener("change", keep);
  begin(stash.get(draftName(path, name)));
  const buttons = mayWrite && h("div.row.wrap", {}, save, discard, status);
  return form("form.stack", submit, controls, buttons, problem);
}
