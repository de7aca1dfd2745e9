// The form for a pasted key.

import { call } from "../api.js";
import { failure, field, fill, form, h, prose } from "../dom.js";
import { beginSession } from "../session.js";

export function signIn(message, signedIn) {
  const key = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const problem = h("div", {}, message && failure(message));

  async function submit() {
    const given = key.value.trim();
    const wrong = () => fill(problem, failure("That key is not valid."));
    // No header can carry any other character.
    if (!/^[ -~]+$/.test(given)) return wrong();
    try {
      await call("GET", "v1/collections", { key: given });
    } catch (error) {
      if (error.status === 401) return wrong();
      const unfit = "That key may not read a collection. Use a read or write key, or the admin's.";
      return fill(problem, failure(error.status === 403 ? unfit : error.message));
    }
    if (!key.isConnected) return; // it was sent twice
    beginSession(given, { lasting: false });
    signedIn();
  }

  return h(
    "main.sign-in",
    {},
    h("h1.brand", {}, h("img", { src: "console/icon.svg", alt: "" }), "senserec"),
    form(
      "form.panel.stack",
      submit,
      h("p", {}, prose("Open the link that `senserec console` prints, or paste a key.")),
      field("API key", key),
      problem,
      h("button.primary", {}, "Sign in"),
    ),
  );
}
