// A box that searches as one types.

import { form, h } from "./dom.js";

const TYPING_MILLISECONDS = 150;

/** `search` gets the text after a pause or on Enter, unless `signal` has aborted by then. */
export function searchBox(attributes, signal, search) {
  let timer;
  function run() {
    clearTimeout(timer);
    if (!signal.aborted) search(box.value);
  }
  function oninput() {
    clearTimeout(timer);
    timer = setTimeout(run, TYPING_MILLISECONDS);
  }
  const box = h("input", { type: "search", oninput, ...attributes });
  return form("form.search", run, box);
}
