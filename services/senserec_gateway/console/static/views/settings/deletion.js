// Deleting the collection.

import { link } from "../../address.js";
import { call, insist } from "../../api.js";
import { failure, field, fill, form, h } from "../../dom.js";
import { toast } from "../../notices.js";
import { count } from "../../wording.js";

function panel({ collection: { name, counts }, path, signal }) {
  const confirmed = h("button.danger", { disabled: true }, "Delete the collection");
  const oninput = () => (confirmed.disabled = typed.value.trim() !== name);
  const [typed, problem] = [h("input", { autocomplete: "off", oninput }), h("div")];

  async function remove() {
    confirmed.disabled = true;
    try {
      await insist(
        () => call("DELETE", path),
        (error) => fill(problem, failure(`${error.message} Trying again…`)),
        signal,
      );
    } catch (error) {
      // A try whose answer was lost may have done it.
      if (error.status !== 404) return fill(problem, failure(error.message));
    }
    toast(`${name} is deleted.`);
    if (!signal.aborted) location.hash = link("", { collection: null });
  }

  const held = `${count(counts.documents, "document")}, ${count(counts.ratings, "rating")}`;
  return form(
    "form.stack",
    remove,
    h("p", {}, `“${name}” holds ${held} and the feedback of ${count(counts.users, "user")}.`),
    field(`Type “${name}” to confirm`, typed),
    h("div", {}, confirmed),
    problem,
  );
}

export const deletion = {
  title: "Delete",
  help: "This cannot be undone. Keys that are for this collection alone end with it.",
  forAdmin: true,
  panel,
};
