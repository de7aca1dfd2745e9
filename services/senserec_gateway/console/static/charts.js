// Bar and column charts, made of plain elements so that they follow the page's width and colours.

import { h } from "./dom.js";
import { number } from "./wording.js";

function sized(selector, shares) {
  const element = h(selector);
  for (const [side, share] of Object.entries(shares)) element.style[side] = `${100 * share}%`;
  return element;
}

/** Each bar has a `label`, a `value`, its `text`, and perhaps an `interval`. */
export function barChart(title, bars) {
  const most = Math.max(...bars.map(({ value, interval }) => interval?.[1] ?? value)) || 1;
  const row = ({ label, value, text, interval: [low, high] = [] }) =>
    h(
      "li",
      {},
      h("span", {}, label),
      h(
        "span.track",
        { "aria-hidden": "true" },
        sized("span.filled", { width: value / most }),
        high > low && sized("span.interval", { left: low / most, width: (high - low) / most }),
      ),
      h("span.figure", {}, text),
    );
  return h(
    "ul.bars",
    { "aria-label": title },
    bars.map((bar) => row({ ...bar, interval: bar.interval ?? undefined })),
  );
}

/** Each column has a `label`, a `whole`, a `part` that is drawn over it, and its `text`. */
export function columnChart(title, columns) {
  const most = Math.max(...columns.flatMap(({ whole, part }) => [whole, part]), 1);
  const column = ({ whole, part, text }) =>
    h(
      "li",
      { title: text, "aria-hidden": !whole && "true" },
      sized("span.whole", { height: whole / most }),
      sized("span.part", { height: part / most }),
      h("span.unseen", {}, text),
    );
  return h(
    "figure",
    {},
    h("p.muted", {}, number(most)),
    h("ol.columns", { "aria-label": title }, columns.map(column)),
    h(
      "div.caption.muted",
      {},
      h("span", {}, columns[0].label),
      h("span", {}, columns.at(-1).label),
    ),
  );
}
