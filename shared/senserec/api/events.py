"""Events as they are sent, and as they are asked for."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Literal

from pydantic import Field

from senserec.api.fields import Id, Limit, Strict, are_clean_ids
from senserec.api.rows import are_epoch_seconds, epoch_seconds, id_of, shown_time
from senserec.events import UNKNOWN, Event
from senserec.reading.blocks import Block

EVENT_FIELDS = "user", "document", "type", "timestamp", "value", "visit", "answer"
_REQUIRED, _IDS = {"user", "document", "type"}, {"user", "document", "visit", "answer"}
LARGEST_VALUE = 1e15
# What analytics tools and shops' exports call the types, without case, spaces or punctuation.
_SPELLINGS = {
    "view": "views viewed pageview pageviews pageviewed productview productviewed viewitem"
    " viewproduct viewcontent itemview detailview detailpageview pv read watch play",
    "click": "clicks clicked productclick productclicked selectitem selectcontent",
    "bookmark": "bookmarked save saved fav favorite favourite wishlist addtowishlist"
    " productaddedtowishlist",
    "like": "likes liked thumbsup thumbup upvote",
    "cart": "carts addtocart addedtocart addcart cartadd cartaddition addtobasket basket"
    " productadded",
    "purchase": "purchases purchased transaction buy bought order orders ordered ordercompleted"
    " purchasecomplete",
    "dislike": "dislikes disliked thumbsdown thumbdown downvote notinterested",
    "refund": "refunds refunded return returned orderrefunded",
}
_MEANINGS = {spelt: kind for kind, usual in _SPELLINGS.items() for spelt in usual.split()}


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def type_named(name: Any, known: Mapping[str, float]) -> str:
    """The one of the `known` types that is meant. Raises ValueError, which lists them."""
    if type(name) is not str:
        raise ValueError("`type` is missing" if name is None else "`type` must be text")
    if name in known:
        return name
    plain = _plain(name[:100])
    if kind := next((kind for kind in known if _plain(kind) == plain), _MEANINGS.get(plain)):
        return kind
    raise ValueError(
        f"the type {name[:40]!a} is not one of {', '.join(known)}; the setting `events` adds types"
    )


def _value(value: Any) -> float:
    if type(value) not in (int, float):
        raise ValueError("`value` must be a number")
    if not abs(value) < LARGEST_VALUE:
        raise ValueError(f"`value` must be a finite number under {LARGEST_VALUE:,.0f}")
    return value


def _optional_id(field: str, value: Any) -> str | None:
    return None if value == "" else id_of(field, value)


class EventCheck:
    """Gives a row's values in the order of EVENT_FIELDS, or raises ValueError with the reason."""

    def __init__(self, weights: Mapping[str, float]) -> None:
        self._weights, self._types = weights, dict[str, str]()
        self._checks: dict[str, Callable[[Any], Any]] = {
            "user": partial(id_of, "user"),
            "document": partial(id_of, "document"),
            "type": self._type,
            "timestamp": epoch_seconds,
            "value": _value,
            "visit": partial(_optional_id, "visit"),
            "answer": partial(_optional_id, "answer"),
        }

    def _type(self, name: Any) -> str:
        if type(name) is not str or (kind := self._types.get(name)) is None:
            kind = self._types[name] = type_named(name, self._weights)
        return kind

    def __call__(self, row: Any) -> tuple[Any, ...]:
        if type(row) is not dict:
            raise ValueError("a row must be a JSON object")
        return tuple(
            None if (cell := row.get(field)) is None and field not in _REQUIRED else check(cell)
            for field, check in self._checks.items()
        )

    def of_block(self, block: Block) -> Block:
        """The same for many rows, with the same reasons."""
        absent, columns = [None] * len(block.numbers), dict[str, Sequence[Any]]()
        block = block._replace(columns=dict.fromkeys(EVENT_FIELDS, absent) | block.columns)
        for field, check in self._checks.items():
            cells, is_required = block.columns[field], field in _REQUIRED
            if (cells is absent and not is_required) or (field in _IDS and are_clean_ids(cells)):
                columns[field] = cells
            elif field == "timestamp" and are_epoch_seconds(cells):
                columns[field] = [*map(float, cells)]
            else:
                columns[field] = block.converted(field, check, () if is_required else (None,))
        return block.sifted(columns)


def shown_event(event: Event) -> dict[str, Any]:
    _, user, document, kind, moment, timing, *more = event
    values = user, document, kind, None if timing == UNKNOWN else shown_time(moment), *more
    return {name: v for name, v in zip(EVENT_FIELDS, values, strict=True) if v is not None}


class EventListing(Strict):
    user: Id | None = None
    document: Id | None = None
    type: Id | None = None
    limit: Limit = 100
    order: Literal["newest", "oldest"] = Field("newest", description="Which come first.")
    after: str | None = Field(
        None,
        pattern=r"^-?[0-9]{1,20}(\.[0-9]{1,20})?(e-[0-9]{1,3})?_[0-9]{1,18}$",
        description="The `next` of the page before.",
    )

    @property
    def only(self) -> dict[str, str]:
        return self.model_dump(include={"user", "document", "type"}, exclude_none=True)

    @property
    def place(self) -> tuple[float, int] | None:
        """The time and the write number of the last event seen."""
        moment, _, write = (self.after or "").partition("_")
        return (float(moment), int(write)) if self.after else None


def events_page(items: list[dict[str, Any]], last: tuple[float, int] | None) -> dict[str, Any]:
    return {"items": items, "next": last and f"{last[0]!r}_{last[1]}"}


class Joining(Strict):
    visitor: Id = Field(description="The id that the user had before signing in.")
