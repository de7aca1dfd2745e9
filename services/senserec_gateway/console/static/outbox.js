// Small writes, followed until their jobs end. They are sent in order, each as soon as the one
// before is accepted, and the tab keeps them through a reload or a lost connection.

import { call, get, insist, isOpen, newIdempotencyKey } from "./api.js";
import { stash, warnBeforeLeaving } from "./session.js";

const WAIT_SECONDS = 2;
const PATIENCE_MILLISECONDS = 20_000; // a connection that is cut may never say so

/** Emits "change", and before it "saved", with the write, once reads reflect one. */
export const outbox = Object.assign(new EventTarget(), { writes: [], stalled: false });

const pending = () => outbox.writes.filter((write) => !write.error);

function changed() {
  stash.set("outbox", outbox.writes);
  outbox.dispatchEvent(new Event("change"));
}

export function dismiss(write) {
  outbox.writes = outbox.writes.filter((other) => other !== write);
  changed();
}

async function patiently(request) {
  try {
    return await insist(request, () => {
      outbox.stalled = true;
      changed();
    });
  } finally {
    outbox.stalled = false;
  }
}

/** A loop that runs `step` on the writes that are `due`. Calling it while it runs does nothing. */
function worker(due, step) {
  let running = false;
  return async () => {
    if (running) return;
    running = true;
    while (pending().some(due)) {
      for (const [place, write] of pending().filter(due).entries()) {
        await step(write, place).catch((error) => (write.error = error.message));
        changed();
      }
    }
    running = false;
  };
}

/** A fault of the server's says nothing of a write that it has accepted. */
function asNoAnswer(error) {
  throw Object.assign(error, error.status >= 500 && { status: 0 });
}

// Writes with one subject are reported in their order, so the last of them stays on show.
const follow = worker(
  (write) => write.job && pendingAbout(...write.subject)[0] === write,
  async (write, place) => {
    const wait = place ? 0 : WAIT_SECONDS;
    const job = await patiently(() => get(`v1/jobs/${write.job}`, { wait }).catch(asNoAnswer));
    if (isOpen(job)) return;
    if (job.error || job.rejected) throw new Error(job.error?.detail ?? job.errors[0].reason);
    outbox.writes = outbox.writes.filter((other) => other !== write);
    outbox.dispatchEvent(new CustomEvent("saved", { detail: write }));
  },
);

const send = worker(
  (write) => !write.job,
  async (write) => {
    const { method, path, body, query, once } = write;
    const request = () =>
      call(method, path, { body, query, once, signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) });
    write.job = (await patiently(request)).id;
    follow();
  },
);

/** `write` has a request's `method`, `path`, `body` and `query`; a `label` for people; and a
 * `subject`, a list that names what it sets to `value`. */
export function submit(write) {
  outbox.writes.push({ ...write, once: newIdempotencyKey() });
  changed();
  send();
}

/** Whether the write's subject starts with these parts. */
export const isAbout = (write, ...parts) => parts.every((part, at) => write.subject[at] === part);
export const pendingAbout = (...parts) => pending().filter((write) => isAbout(write, ...parts));

/** Call `listener` with each such write that is saved, until `signal` aborts. */
export function onSaved(parts, listener, signal) {
  const filtered = ({ detail }) => isAbout(detail, ...parts) && listener(detail);
  outbox.addEventListener("saved", filtered, { signal });
}

export function resumeOutbox() {
  outbox.writes = stash.get("outbox") ?? [];
  warnBeforeLeaving(() => pending().some((write) => !write.job));
  changed();
  send();
  follow();
}
