// The keys for this collection.

import { call, get, post } from "../../api.js";
import { action, failure, fill, form, h, table } from "../../dom.js";
import { region } from "../../region.js";
import { splitList } from "../../wording.js";
import { box, choice, jsonIn, textIn } from "./controls.js";

const ROLES = [
  ["read", "read: search, recommend and read"],
  ["feedback", "feedback: send ratings and events"],
  ["write", "write: all that, import and configure"],
  ["public", "public: for a web page"],
];
const UNSURE = " If the key is in the list all the same, revoke it and make another.";

function scopeOf({ filter, fields, searchable }) {
  const listed = (typed) => (typed.trim() ? splitList(typed) : undefined);
  return {
    filter: jsonIn(filter, "The filter"),
    fields: listed(fields),
    searchable: listed(searchable),
  };
}

function panel({ collection }) {
  const draft = { name: "", role: "read", filter: "", fields: "", searchable: "" };
  const outcome = h("div");

  async function attempt(change, advice = "") {
    try {
      fill(outcome, await change());
    } catch (error) {
      fill(outcome, failure(error.message + (error.status === 0 ? advice : "")));
    }
    await list.refresh();
  }

  async function create() {
    const scope = draft.role === "public" ? scopeOf(draft) : {};
    const asked = { name: textIn(draft.name), role: draft.role, collections: [collection.name] };
    const { key } = await post("v1/keys", { ...asked, ...scope });
    const shown = h("output.secret", { "aria-label": "New key" }, key);
    return h("div.stack", {}, h("p", {}, "Copy the key now. It is not shown again."), shown);
  }

  function row({ id, name, role, collections, created }) {
    const revoke = () =>
      confirm(`Revoke ${name || id}? Whatever uses it stops working at once.`) &&
      attempt(() => call("DELETE", `v1/keys/${id}`));
    const named = { class: "quiet", "aria-label": `Revoke ${name || id}` };
    return [
      name || id,
      role,
      collections.join(", "),
      new Date(1000 * created).toLocaleDateString(),
      action("Revoke", revoke, named),
    ];
  }

  const list = region(async () => {
    const { items } = await get("v1/keys");
    const own = items.filter(({ collections }) => collections.includes(collection.name));
    if (!own.length) return h("p.muted", {}, "There are none yet.");
    return table("Keys", ["Name", "Role", "Collections", "Made", ""], own.map(row));
  });
  const scope = h(
    "div.cells",
    { hidden: true },
    box("Documents that it sees", draft, "filter", {
      class: "code",
      placeholder: 'All, or {"published": true}',
    }),
    box("Fields that it shows", draft, "fields", { placeholder: "Titles" }),
    box("Other slots that it searches", draft, "searchable", { placeholder: "None" }),
  );
  const make = h("button.primary", {}, "Make a key");
  const submit = async () => {
    make.disabled = true;
    await attempt(create, UNSURE);
    make.disabled = false;
  };
  const controls = h(
    "div.cells",
    { onchange: () => (scope.hidden = draft.role !== "public") },
    box("What it is for", draft, "name"),
    choice("Role", draft, "role", ROLES),
  );
  return [form("form.stack", submit, controls, scope, h("div", {}, make)), outcome, list];
}

export const keys = {
  title: "Keys",
  help: "Only a public key is fit for a web page. The others stay on your servers.",
  forAdmin: true,
  panel,
};
