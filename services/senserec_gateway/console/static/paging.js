// Pages of a list, whose offset is a parameter of the address.

import { address, advance } from "./address.js";
import { button, h } from "./dom.js";
import { number } from "./wording.js";

export const PAGE = 10;
const LAST_OFFSET = 2 ** 30;

/** `ask({limit, offset})` gives `{items}`. If the list has shrunk, an earlier page is given. */
export async function fetchPage(parameter, ask) {
  const asked = Math.min(Math.max(parseInt(address().given[parameter]) || 0, 0), LAST_OFFSET);
  for (const offset of new Set([asked, Math.max(asked - PAGE, 0), 0])) {
    const found = await ask({ limit: PAGE + 1, offset });
    const [items, hasNext] = [found.items.slice(0, PAGE), found.items.length > PAGE];
    if (items.length || !offset) return { ...found, items, hasNext, offset, parameter };
  }
}

/** `gone()` counts the page's items that have since left the list, so that Next skips nothing. */
export function pager({ items, hasNext, offset, parameter, total }, gone = () => 0) {
  if (!offset && !hasNext) return null;
  const step = (label, to, possible) =>
    button(
      label,
      async ({ target }) => {
        const list = target.closest(".region");
        advance({ [parameter]: to() });
        await list.refresh();
        if (list.getBoundingClientRect().top < 0) list.scrollIntoView();
      },
      { key: label, disabled: !possible },
    );
  const shown = `${number(offset + 1)} to ${number(offset + items.length)}`;
  return h(
    "div.pager",
    {},
    h("span.muted", {}, shown, total ? ` of ${number(total)}` : ""),
    step("Previous", () => Math.max(offset - PAGE, 0), offset > 0),
    step("Next", () => offset + PAGE - gone(), hasNext),
  );
}
