// The chosen user's stated preferences: those that are stored, or those still on their way.

import { call } from "./api.js";
import { toast } from "./notices.js";
import { onSaved, pendingAbout, submit } from "./outbox.js";
import { warnBeforeLeaving } from "./session.js";

const READ_MILLISECONDS = 5_000; // then an edit starts from the last profile that was read
let unsubmitted = 0;
warnBeforeLeaving(() => unsubmitted > 0);

/** For one view. `saved` is called once a profile reflects a change. */
export function preferencesOf(context, saved) {
  const { path, signal } = context;
  const stored = new Map(); // by user
  const userPath = (user) => `${path}/users/${encodeURIComponent(user)}`;
  const sent = (user) => pendingAbout(path, "preferences", user).at(-1)?.value;
  let changes = Promise.resolve();

  async function readProfile(limit, user = context.user, signal = undefined) {
    const profile = await call("GET", `${userPath(user)}/profile`, { query: { limit }, signal });
    stored.set(user, profile.preferences);
    return profile;
  }

  /** They are replaced whole, so `edit` starts from the latest that can be known. */
  function change(label, edit) {
    const { user } = context;
    unsubmitted++;
    changes = changes.then(async () => {
      const timeout = AbortSignal.timeout(READ_MILLISECONDS);
      const failure = sent(user) ? null : await readProfile(1, user, timeout).catch((why) => why);
      unsubmitted--;
      const before = sent(user) ?? stored.get(user);
      if (!before) return toast(`${label} was not saved. ${failure.message}`);
      const [value, subject] = [edit(before), [path, "preferences", user]];
      const request = { method: "PUT", path: `${userPath(user)}/preferences`, body: value };
      submit({ ...request, label, subject, value });
    });
  }

  /** Put a concept on the list `stance` and off the other one, or off both. */
  function take(stance, { concept, label }, wanted) {
    change(`The ${stance} of “${label}”`, (stated) => {
      const without = (name) => (stated[name] ?? []).filter((each) => each !== concept);
      const next = { ...stated, boost: without("boost"), mute: without("mute") };
      if (wanted) next[stance].push(concept);
      return next;
    });
  }

  onSaved(
    [path, "preferences"],
    ({ subject: [, , user], value }) => {
      stored.set(user, value);
      if (user === context.user) saved(value);
    },
    signal,
  );
  const stated = () => sent(context.user) ?? stored.get(context.user) ?? {};
  const has = (stance, { concept }) => Boolean(stated()[stance]?.includes(concept));
  return { readProfile, stated, has, change, take };
}
