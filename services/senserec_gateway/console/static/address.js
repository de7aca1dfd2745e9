// What is on screen lives in the address, as `#/view?collection=...&user=...`. So Back, a reload
// and a shared link all show the same thing.

function parse(hash) {
  const [, view = "", query = ""] = hash.match(/^#\/([^?]*)\??(.*)$/) ?? [];
  return { view, given: Object.fromEntries(new URLSearchParams(query)) };
}

export const address = () => parse(location.hash);

/** A link that keeps the collection and the user. Empty values and 0 are left out. */
export function link(view, more) {
  const { collection, user } = address().given;
  const kept = Object.entries({ collection, user, ...more }).filter(([, value]) => value);
  return `#/${view}?${new URLSearchParams(kept)}`;
}

const changed = (changes) => link(address().view, { ...address().given, ...changes });

/** Note a change in the address, without drawing the view again. */
export const remember = (changes) => history.replaceState(history.state, "", changed(changes));

/** The same, as a step that Back undoes. */
export function advance(changes) {
  if (changed(changes) !== location.hash) history.pushState({ scrollY }, "", changed(changes));
}

/** An object that the address holds as JSON. */
export function objectIn(name) {
  try {
    return { ...JSON.parse(address().given[name]) };
  } catch {
    return {};
  }
}

export const asParameter = (object) => Object.keys(object).length > 0 && JSON.stringify(object);

/** Point the page's links at the address's user. */
export function relink() {
  for (const anchor of document.querySelectorAll('a[href^="#/"]')) {
    const { view, given } = parse(anchor.getAttribute("href"));
    anchor.setAttribute("href", link(view, { ...given, user: address().given.user }));
  }
}
