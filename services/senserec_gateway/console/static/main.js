// Signing in, and drawing the view that the address names.

import { address, link } from "./address.js";
import { call, get, pathOf } from "./api.js";
import { button, empty, failure, fill, h, heading } from "./dom.js";
import { GUEST, masthead, showCollections, showPlace } from "./masthead.js";
import { toast } from "./notices.js";
import { resumeOutbox } from "./outbox.js";
import { forgetScroll, restoreScroll } from "./scrolling.js";
import { beginSession, clearTab, credential, stash, watchSession } from "./session.js";
import { explore } from "./views/explore.js";
import { importing } from "./views/import.js";
import { insights } from "./views/insights.js";
import { profile } from "./views/profile.js";
import { queues } from "./views/queues.js";
import { recommendations } from "./views/recommendations.js";
import { senses } from "./views/senses.js";
import { settings } from "./views/settings.js";
import { signIn } from "./views/sign-in.js";
import { similar } from "./views/similar.js";
import { topics } from "./views/topics.js";

// `needs` is a collection, or one with documents. A view that `writes` is not for a read key.
const VIEWS = new Map([
  ["explore", { title: "Explore", draw: explore, needs: "documents" }],
  ["recommendations", { title: "Recommendations", draw: recommendations, needs: "documents" }],
  ["profile", { title: "Profile", draw: profile, needs: "documents" }],
  ["topics", { title: "Topics", draw: topics, needs: "documents" }],
  ["similar", { title: "Document", draw: similar, needs: "documents", unlisted: true }],
  ["senses", { title: "Senses", draw: senses }],
  ["insights", { title: "Insights", draw: insights, needs: "collection" }],
  ["import", { title: "Import", draw: importing, writes: true }],
  ["settings", { title: "Settings", draw: settings, needs: "collection" }],
  ["queues", { title: "Queues", draw: queues }],
]);

const [app, main] = [document.getElementById("app"), h("main")];
let [key, shown] = [null, new AbortController()];

const mayWrite = () => key.role !== "read";
const ticketIn = () => new URLSearchParams(location.hash.slice(1)).get("ticket");

/** What a view is given. Its `signal` aborts when another view is drawn. */
function contextOf(collection, collections, signal) {
  return {
    collection,
    collections,
    path: collection && pathOf(collection.name),
    key,
    mayWrite: mayWrite(),
    isAdmin: key.role === "admin",
    signal,
    get user() {
      return address().given.user;
    },
    onUser: (listener) => addEventListener("userchange", listener, { signal }),
    /** Text that names the user, and follows a change. */
    naming(text) {
      const element = h("span", {}, text(this.user));
      this.onUser(() => (element.textContent = text(this.user)));
      return element;
    },
  };
}

/** What stands in for a view that cannot be shown, if it cannot. */
function obstacle(view, collection) {
  const name = address().given.collection;
  const advice = mayWrite() && [h("a", { href: link("import") }, "Import a file"), " to begin."];
  if (view.writes && !mayWrite()) return empty("Not for this key", "A read key changes nothing.");
  if (view.needs && name && !collection) {
    const others = key.collections ? ", or this key is for others" : "";
    return empty(`No collection “${name}”`, `It may have been deleted${others}. Choose one above.`);
  }
  if (view.needs && !collection) return empty("No collections yet", advice);
  if (view.needs === "documents" && !collection.counts.documents)
    return empty("No documents yet", advice);
  return null;
}

function drawView(collections, signal) {
  const { view: asked, given } = address();
  const chosen = given.collection ?? collections[0]?.name;
  const name = VIEWS.has(asked) ? asked : chosen || !mayWrite() ? "explore" : "import";
  const whole = link(name, { ...given, collection: chosen, user: given.user || GUEST });
  history.replaceState(history.state, "", whole);
  const [view, collection] = [VIEWS.get(name), collections.find((each) => each.name === chosen)];
  document.title = `${view.title} · senserec`;
  const offered = [...VIEWS].filter(([, each]) => !each.unlisted && (mayWrite() || !each.writes));
  showPlace(
    offered.map(([each, { title }]) => [each, title]),
    key,
  );
  showCollections(collections);
  const instead = obstacle(view, collection);
  if (instead) return [heading(view.title), instead];
  return view.draw(contextOf(collection, collections, signal));
}

async function show() {
  shown.abort();
  const { signal } = (shown = new AbortController());
  const inside = main.contains(document.activeElement);
  forgetScroll();
  fill(main, h("p.loading", {}, "Loading…"));
  try {
    key ??= await get("v1/keys/current");
    const { items } = await get("v1/collections");
    if (signal.aborted) return;
    fill(main, drawView(items, signal));
  } catch (error) {
    if (!signal.aborted) fill(main, failure(error.message, button("Try again", show)));
    return;
  }
  if (inside) main.querySelector("h1").focus({ preventScroll: true });
  await Promise.all([...main.querySelectorAll(".region")].map((region) => region.ready));
  if (!signal.aborted) restoreScroll();
}

function enter() {
  fill(app, masthead, main);
  watchSession();
  resumeOutbox();
  addEventListener("hashchange", () => ticketIn() || show());
  show();
}

async function start() {
  let message = stash.get("farewell");
  const ticket = ticketIn();
  if (ticket) {
    history.replaceState(null, "", location.pathname);
    try {
      const { token } = await call("POST", "session", { body: { ticket }, key: "" });
      beginSession(token, { lasting: true });
    } catch (error) {
      message = error.message;
      if (credential()) toast(message);
    }
  }
  if (credential()) return enter();
  clearTab();
  document.title = "Sign in · senserec";
  fill(app, signIn(message, enter));
  app.querySelector("input").focus();
}

// A sign-in link may bring another person, so it gets a fresh page.
addEventListener("hashchange", () => ticketIn() && location.reload());
start();
