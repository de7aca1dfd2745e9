// Controls that change a draft, and the readers that turn its text into values.

import { action, button, field, fill, h, menu } from "../../dom.js";

export function box(label, draft, name, attributes, tag = "input") {
  const oninput = ({ target }) => (draft[name] = target.value);
  const control = h(tag, { oninput, autocomplete: "off", spellcheck: "false", ...attributes });
  control.value = draft[name];
  return field(label, control);
}

export const numberBox = (label, draft, name, attributes) =>
  box(label, draft, name, { type: "number", step: "any", ...attributes });

export const choice = (label, draft, name, options) =>
  field(
    label,
    menu(options, draft[name], (value) => (draft[name] = value)),
  );

/** A list that grows and shrinks. `draw` gives a row's controls, and `blank` is a new row. */
export function rows(noun, list, blank, draw) {
  const element = h("ul.rows");
  const edited = () => element.dispatchEvent(new Event("change", { bubbles: true }));
  const item = (row) => {
    const remove = () => {
      list.splice(list.indexOf(row), 1);
      drawn.remove();
      add.focus({ preventScroll: true });
      edited();
    };
    const drawn = h(
      "li",
      {},
      h("div.cells", {}, draw(row)),
      action("Remove", remove, { class: "quiet" }),
    );
    return drawn;
  };
  const add = button(`Add ${noun}`, () => {
    list.push({ ...blank });
    element.append(item(list.at(-1)));
    element.lastChild.querySelector("input").focus();
    edited();
  });
  fill(element, list.map(item));
  return [element, h("div", {}, add)];
}

export const text = (value) => String(value ?? "");
export const json = (value) => (value === undefined ? "" : JSON.stringify(value));

// These give undefined for an empty box, which JSON then leaves out.
export const textIn = (typed) => typed.trim() || undefined;
export const numberIn = (typed) => (typed === "" ? undefined : Number(typed));

export function jsonIn(typed, what) {
  try {
    return typed.trim() ? JSON.parse(typed) : undefined;
  } catch {
    throw new Error(`${what} is not JSON. Write it as in \`{"in_stock": true}\`.`);
  }
}

/** Rows as an object, by their `name`. */
export function byName(list, value) {
  const names = list.map(({ name }) => name.trim());
  const twice = names.find((name, at) => names.indexOf(name) !== at);
  if (twice !== undefined) throw new Error(`“${twice}” is there twice.`);
  return Object.fromEntries(list.map((row, at) => [names[at], value(row)]));
}
