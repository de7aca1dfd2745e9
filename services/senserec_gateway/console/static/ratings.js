// The chosen user's ratings: those that are stored, and over them those still on their way.

import { get } from "./api.js";
import { onSaved, outbox, pendingAbout, submit } from "./outbox.js";
import { ratingControl } from "./rating-control.js";

const PAGE = 1000;
const MOST_PAGES = 20;

async function read(path, user) {
  const given = new Map();
  for (let page = 0; page < MOST_PAGES; page++) {
    const asked = { user, order: "newest", limit: PAGE, offset: page * PAGE };
    const { items } = await get(`${path}/ratings`, asked);
    for (const row of items) if (row.rating != null) given.set(row.document, row.rating);
    if (items.length < PAGE) break;
  }
  return given;
}

/** For one view. `saved` is called with a document once recommendations reflect its new rating. */
export function ratingsOf(context, saved = () => {}) {
  const { collection, path, signal, mayWrite } = context;
  const byUser = new Map();
  const painters = [];
  const paint = () => painters.forEach((painter) => painter());

  function own(user = context.user) {
    if (!byUser.has(user)) byUser.set(user, { stored: new Map(), since: new Map() });
    return byUser.get(user);
  }

  async function load() {
    const state = own();
    state.loading ??= read(path, context.user);
    try {
      state.stored = await state.loading;
    } catch (error) {
      state.loading = null;
      throw error;
    }
  }

  function storedRating(id) {
    const { stored, since } = own();
    return (since.has(id) ? since.get(id) : stored.get(id)) ?? null;
  }

  /** Newest first as they were loaded. One that is changed or cleared here keeps its place. */
  function rated() {
    const { stored, since } = own();
    return [...[...since.keys()].filter((id) => !stored.has(id)).reverse(), ...stored.keys()];
  }

  function rate(document, title, rating) {
    const { user } = context;
    const request =
      rating === null
        ? { method: "DELETE", query: { user, document } }
        : { method: "POST", body: [{ user, document, rating }] };
    const [label, subject] = [`The rating of “${title}”`, [path, "rating", user, document]];
    submit({ ...request, path: `${path}/ratings`, label, subject, value: rating });
  }

  function control(id, title) {
    const give = mayWrite && ((rating) => rate(id, title, rating));
    const element = ratingControl(collection.ratings, id, title, give);
    const painter = () => {
      const sent = pendingAbout(path, "rating", context.user, id).at(-1);
      element.paint(sent ? sent.value : storedRating(id), Boolean(sent));
    };
    painters.push(painter);
    painter();
    return element;
  }

  outbox.addEventListener("change", paint, { signal });
  onSaved(
    [path, "rating"],
    ({ subject: [, , user, document], value }) => {
      own(user).since.set(document, value);
      if (user === context.user) saved(document);
    },
    signal,
  );
  // If the new user's ratings cannot be read, the view's own regions say why.
  context.onUser(() => {
    paint();
    load().then(paint, paint);
  });
  return { load, control, rated, storedRating };
}
