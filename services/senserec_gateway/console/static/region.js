// Parts of a view that wait for an answer. None is redrawn under a pointer that is about to act.

import { pause } from "./api.js";
import { action, button, failure, fill, h } from "./dom.js";

const CONTROLS = ":is(a, button, input, select, summary)";
const LONGEST_PRESS_MILLISECONDS = 1000; // a menu that opens swallows the release
const AIMING_MILLISECONDS = 1000; // after its last move, the pointer may be on its way to a control
const LOOK_MILLISECONDS = 50;
let [pressedAt, movedAt] = [-Infinity, -Infinity];

addEventListener("pointermove", () => (movedAt = performance.now()));
addEventListener("pointerdown", () => (movedAt = pressedAt = performance.now()), true);
for (const release of ["pointerup", "pointercancel", "change"])
  addEventListener(release, ({ target }) => {
    // A box also says "change" when a press elsewhere takes its focus.
    if (release !== "change" || target.matches("select")) pressedAt = -Infinity;
  });

// A click is lost if its control is replaced between press and release.
const isPressed = () => performance.now() - pressedAt < LONGEST_PRESS_MILLISECONDS;

/** Within `.together`, a change to one region moves the others. */
function isAimedAt(element) {
  const scope = element.closest(".together") ?? element;
  const isMoving = performance.now() - movedAt < AIMING_MILLISECONDS;
  return scope.matches(":hover") && (isMoving || scope.querySelector(`${CONTROLS}:hover`));
}

/** An element that shows what `load` returns. Only the latest call of `refresh` is drawn.
 *
 * `refresh({unasked: true})` is for news that the user did not ask for. It waits for the pointer.
 */
export function region(load) {
  const element = h("div.region", {}, h("p.loading", {}, "Loading…"));
  let latest = 0;
  element.refresh = async ({ unasked = false } = {}) => {
    const turn = ++latest;
    const waits = unasked && !element.hasAttribute("aria-busy");
    if (!waits) element.setAttribute("aria-busy", "true");
    let content;
    try {
      content = await load();
    } catch (error) {
      const again = button("Try again", () => element.refresh(), { key: "again" });
      content = failure(error.message, again);
    }
    while (turn === latest && (isPressed() || (waits && isAimedAt(element))))
      await pause(LOOK_MILLISECONDS);
    if (turn !== latest) return;
    // A function makes the content only now, so it may reuse elements that were on show.
    const draw = () => fill(element, typeof content === "function" ? content() : content);
    keepingFocus(draw);
    element.removeAttribute("aria-busy");
  };
  element.ready = element.refresh();
  return element;
}

function keepingFocus(draw) {
  const active = document.activeElement;
  draw();
  if (active.isConnected) active.focus({ preventScroll: true });
}

/** Run `look` again and again while the view is shown. One that fails is simply tried again. */
export async function poll(signal, milliseconds, look) {
  for (;;) {
    await pause(milliseconds);
    if (signal.aborted) return;
    if (!document.hidden) await look().catch(() => {});
  }
}

/** Says that a list on show is out of date. It floats over the page, and so moves nothing. */
export function staleNote(text, update) {
  const control = action("Update", update, { class: "primary" });
  return h("div.stale", { hidden: true }, text, control);
}
