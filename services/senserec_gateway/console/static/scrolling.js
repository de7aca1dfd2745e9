// Each step of the history keeps how far it was scrolled. The browser would restore that too early,
// before the view has its answers.

// Browsers limit how often the history may be written.
const SETTLE_MILLISECONDS = 150;
let [timer, drawn] = [0, false];

function note() {
  clearTimeout(timer);
  if (drawn && history.state?.scrollY !== scrollY) history.replaceState({ scrollY }, "");
}

export function forgetScroll() {
  clearTimeout(timer);
  drawn = false;
  scrollTo(0, 0);
}

export function restoreScroll() {
  scrollTo(0, history.state?.scrollY ?? scrollY);
  drawn = true;
}

history.scrollRestoration = "manual";
addEventListener("click", note, { capture: true });
addEventListener("scroll", () => {
  clearTimeout(timer);
  timer = setTimeout(note, SETTLE_MILLISECONDS);
});
