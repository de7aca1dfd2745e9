// The control that gives a rating, on any scale.

import { action, form, h } from "./dom.js";

// Until a collection has a scale, whole stars are the ratings from which it infers 0 to 5.
const UNSET_SCALE = { min: 1, max: 5 };

const isBinary = ({ min, max }) => max === 1 && (min === 0 || min === -1);
const isStarred = ({ min, max }) => max === 5 && [0, 0.5, 1].includes(min);

const thumbs = ({ min, max }, choice) => [choice(max, "Like"), choice(min, "Dislike")];

function stars({ min, max }, choice) {
  const step = min < 1 ? 0.5 : 1;
  const made = min === 0 ? [choice(0, "0", `0 of ${max}`)] : [];
  for (let value = step; value <= max; value += step) {
    const star = choice(value, "", `${value} of ${max}`);
    star.className = step === 1 ? "star" : value % 1 ? "star left" : "star right";
    made.push(star);
  }
  return made;
}

/** The group is one stop for Tab, and arrows move within it. */
function rove(event) {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step || event.target.matches("input")) return;
  const all = [...event.currentTarget.querySelectorAll("button[data-value]")];
  all[all.indexOf(event.target) + step]?.focus();
}

function shownOnly({ max }) {
  const element = h("span.muted");
  element.paint = (rating) => (element.textContent = rating === null ? "" : `${rating} of ${max}`);
  return element;
}

/** Its `paint(rating, isPending)` shows a rating. Without `rate` it cannot be changed. */
export function ratingControl(givenScale, id, title, rate) {
  const scale = givenScale ?? UNSET_SCALE;
  if (!rate) return shownOnly(scale);
  const choice = (value, text, label) =>
    action(text, () => rate(value), {
      "aria-label": label,
      title: label,
      "data-value": value,
      key: `${id} ${value}`,
    });
  const clear = action("Clear", () => rate(null), {
    class: "quiet clear",
    title: "Delete the rating, and the user's events with this document",
    key: `${id} clear`,
  });
  const binary = isBinary(scale);
  const choices = binary ? thumbs(scale, choice) : isStarred(scale) ? stars(scale, choice) : [];
  const range = `${scale.min} to ${scale.max}`;
  const typed = h("input", {
    type: "number",
    min: scale.min,
    max: scale.max,
    step: "any",
    required: true,
    placeholder: range,
    "aria-label": `Rating, ${range}`,
    key: `${id} number`,
  });
  const entry = () =>
    form("form.row", () => rate(typed.valueAsNumber), typed, h("button", {}, "Rate"));
  const group = { role: "group", "aria-label": `Rate ${title}`, onkeydown: rove };
  const element = h("div.rating", group, choices.length ? choices : entry(), clear);
  let shown;

  element.paint = (rating, isPending) => {
    element.classList.toggle("pending", isPending);
    if (rating === shown) return;
    shown = rating;
    const exact = choices.find((each) => Number(each.dataset.value) === rating);
    for (const each of choices) {
      each.setAttribute("aria-pressed", each === exact);
      each.classList.toggle("lit", rating !== null && Number(each.dataset.value) <= rating);
      each.tabIndex = binary || each === (exact ?? choices[0]) ? 0 : -1;
    }
    typed.value = rating ?? "";
    // Not to a star, which a second Enter would give.
    if (rating === null && document.activeElement === clear) element.focus();
    clear.disabled = rating === null;
  };
  element.tabIndex = -1;
  return element;
}
