// The corner of the page that says how writes are faring, and passing messages.

import { button, fill, h, prose } from "./dom.js";
import { dismiss, outbox } from "./outbox.js";
import { count } from "./wording.js";

const TOAST_MILLISECONDS = 6000;
const [failures, progress, passing] = ["failures", "saving", "toast"].map((id) =>
  document.getElementById(id),
);
let [toastTimer, failuresShown] = [0, ""];

export function toast(message) {
  fill(passing, h("p", {}, prose(message)));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(passing), TOAST_MILLISECONDS);
}

function progressText(pending) {
  const changes = count(pending.length, "change");
  if (pending.every((write) => write.job)) return `Applying ${changes}…`;
  if (!outbox.stalled) return `Sending ${changes}…`;
  return `senserec is not answering. Keep this tab open, and it will go on sending ${changes}.`;
}

const failed = (write) =>
  h(
    "p",
    {},
    h("span", {}, `${write.label} was not saved. `, prose(write.error)),
    button("Dismiss", () => dismiss(write), { key: write.once }),
  );

outbox.addEventListener("change", () => {
  const pending = outbox.writes.filter((write) => !write.error);
  const text = pending.length ? progressText(pending) : "";
  if (text !== progress.textContent) fill(progress, text && h("p", {}, text));
  const refused = outbox.writes.filter((write) => write.error);
  const names = refused.map((write) => write.once).join();
  if (names !== failuresShown) fill(failures, refused.map(failed));
  failuresShown = names;
});
