// Building and replacing elements. Strings always become text nodes, never markup.

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `h("a.quiet", {href, onclick}, ...children)`. `key` names a control across renderings. */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "key") element.dataset.key = value;
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

/** Replace the children. Focus goes to the same control, and never to another in its place. */
export function fill(container, ...children) {
  const controls = () => [...container.querySelectorAll("[data-key]")];
  const active = document.activeElement;
  const isSame = (control) => control.dataset.key === active.dataset.key;
  const focused = active !== container && container.contains(active);
  container.replaceChildren(...present(children));
  if (!focused) return;
  const same = active.isConnected ? active : controls().find(isSame);
  if (same instanceof HTMLInputElement && same !== active) same.value = active.value;
  same?.focus({ preventScroll: true });
  if (!container.contains(document.activeElement)) {
    container.tabIndex = -1;
    container.focus({ preventScroll: true });
  }
}

export const button = (label, onclick, attributes) =>
  h("button", { type: "button", onclick, ...attributes }, label);

/** A button that writes. The second half of a double click does nothing, wherever it lands. */
export const action = (label, onclick, attributes) =>
  button(label, (event) => event.detail > 1 || onclick(event), attributes);

/** `options` are pairs of a value and its label. */
export function menu(options, chosen, choose, attributes) {
  const option = ([value, label]) => h("option", { value, selected: value === chosen }, label);
  const onchange = (event) => choose(event.target.value);
  return h("select", { onchange, ...attributes }, options.map(option));
}

export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);

export function form(selector, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return h(selector, { onsubmit }, children);
}

/** The API's messages put code between backticks. */
export const prose = (text) =>
  text.split("`").map((part, place) => (place % 2 ? h("code", {}, part) : part));

export const failure = (message, ...more) =>
  h("div.failure", { role: "alert" }, h("p", {}, prose(message)), more);

export const empty = (title, ...advice) =>
  h("div.empty", {}, h("strong", {}, title), h("p", {}, advice));

export const caption = (title, ...more) => h("div.caption", {}, h("h2", {}, title), more);

export const heading = (title, lead) =>
  h("header.heading", {}, h("h1", { tabindex: -1 }, title), lead && h("p", {}, lead));

export function table(label, names, rows) {
  const head = h(
    "thead",
    {},
    h(
      "tr",
      {},
      names.map((name) => h("th", { scope: "col" }, name)),
    ),
  );
  const body = h(
    "tbody",
    {},
    rows.map((row) =>
      h(
        "tr",
        {},
        row.map((cell) => h("td", {}, cell)),
      ),
    ),
  );
  const frame = { role: "region", "aria-label": label, tabindex: 0, key: `table ${label}` };
  return h("div.table", frame, h("table", {}, head, body));
}

export function bar(share) {
  const filled = h("span");
  filled.style.width = `${100 * share}%`;
  return h("span.bar", { "aria-hidden": "true" }, filled);
}
