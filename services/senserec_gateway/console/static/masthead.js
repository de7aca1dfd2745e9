// The top of the page: the views, and the choice of collection and user.

import { address, advance, link, relink } from "./address.js";
import { get, pathOf } from "./api.js";
import { button, field, fill, form, h } from "./dom.js";
import { hasUnsent, signOut } from "./session.js";

// Not a stored user, so that trying the console alters nobody's real ratings.
export const GUEST = "guest";
const SUGGESTED_USERS = 100;

const nav = h("nav", { "aria-label": "Views" });
const role = h("span.muted");
const known = h("datalist", { id: "users" });
const picker = h("select", { onchange: chooseCollection });
const user = h("input", { list: "users", autocomplete: "off", onfocus: suggestUsers });
const choices = form(
  "form.choices",
  chooseUser,
  field("Collection", picker),
  field("User", user),
  known,
);

export const masthead = h(
  "header.masthead",
  {},
  button("Skip to content", () => document.querySelector("main h1")?.focus(), { class: "skip" }),
  h("span.brand", {}, h("img", { src: "console/icon.svg", alt: "" }), "senserec"),
  choices,
  h(
    "span.leave",
    {},
    role,
    button("Sign out", leave, { class: "quiet" }),
  ),
  nav,
);

function leave() {
  if (!hasUnsent() || confirm("Some changes have not been sent. Sign out and lose them?")) signOut();
}

function chooseCollection() {
  const { view, given } = address();
  const to = view === "similar" ? "explore" : view;
  location.hash = link(to, { collection: picker.value, section: given.section });
}

/** The view is told, and not drawn anew, so the click that took the focus still lands. */
function chooseUser() {
  if (!user.isConnected || user.value === user.defaultValue) return;
  user.value = user.defaultValue = user.value.trim() || GUEST;
  if (user.value === address().given.user) return;
  advance({ user: user.value });
  relink();
  dispatchEvent(new Event("userchange"));
}

user.addEventListener("change", chooseUser);
// On a phone, a tap on a button leaves the focus in the box.
addEventListener("pointerdown", ({ target }) => target === user || chooseUser(), true);

async function suggestUsers() {
  const asked = get(`${pathOf(address().given.collection)}/users`, { limit: SUGGESTED_USERS });
  const { items } = await asked.catch(() => ({ items: [] }));
  fill(
    known,
    items.map(({ id }) => h("option", { value: id })),
  );
}

/** The address's collection stays the chosen one, even if it does not exist. */
export function showCollections(collections) {
  const { collection } = address().given;
  const names = collections.map(({ name }) => name);
  const option = (name) => h("option", { selected: name === collection }, name);
  const missing =
    !names.includes(collection) && h("option", { value: "", hidden: true }, "Choose…");
  fill(picker, missing, names.map(option));
  choices.hidden = !names.length;
}

/** `views` are pairs of a name and a title. */
export function showPlace(views, key) {
  const { view: current, given } = address();
  const tab = ([name, title]) =>
    h("a", { href: link(name), "aria-current": name === current && "page", key: name }, title);
  fill(nav, views.map(tab));
  // What is being typed there stays.
  if (document.activeElement !== user || user.value === user.defaultValue)
    user.value = user.defaultValue = given.user;
  role.textContent = key.role === "admin" ? "" : `${key.role} key`;
}
