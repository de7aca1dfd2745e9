// Who is signed in, and what the tab keeps for them. A session ends with a fresh page, so nothing
// that one person saw or typed is left for the next.

// Systems under other paths of the same origin share its storage.
const named = (name) => `senserec ${location.pathname} ${name}`;
const KEY = named("key");

/** Values that outlast a reload, but neither the tab nor the session. */
export const stash = {
  get: (name) => JSON.parse(sessionStorage.getItem(named(name))),
  set(name, value) {
    if (ended) return;
    if (value === null) sessionStorage.removeItem(named(name));
    else sessionStorage.setItem(named(name), JSON.stringify(value));
  },
};
let ended = false;
const busy = []; // each says whether something is still to be sent

export function clearTab() {
  for (const name of Object.keys(sessionStorage))
    if (name.startsWith(named(""))) sessionStorage.removeItem(name);
}

export const credential = () => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);

/** A session's token expires, so it may outlive the tab. A pasted key does not. */
export function beginSession(key, { lasting }) {
  clearTab();
  (lasting ? localStorage : sessionStorage).setItem(KEY, key);
}

/** `message` is shown on the sign-in form. */
function endSession(message) {
  if (ended) return;
  const unsent = stash.get("outbox")?.filter((write) => !write.job).length;
  const lost = unsent ? ` Changes that were not sent: ${unsent}.` : "";
  clearTab();
  localStorage.removeItem(KEY);
  stash.set("farewell", (message + lost).trim());
  ended = true;
  document.body.replaceChildren();
  location.reload();
}

export function signOut(message = "") {
  history.replaceState(null, "", location.pathname);
  endSession(message);
}

export function watchSession() {
  addEventListener("storage", () => credential() || signOut("You signed out in another tab."));
  // A page that Back brings out of the browser's cache may be an earlier session's.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
}

/** Ask before the page is left, whenever `isBusy()`. */
export const warnBeforeLeaving = (isBusy) => busy.push(isBusy);
export const hasUnsent = () => busy.some((isBusy) => isBusy());
addEventListener("beforeunload", (event) => !ended && hasUnsent() && event.preventDefault());
