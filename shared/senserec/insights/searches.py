"""Which searches were meant. A search box also sends the queries on the way to those."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

PAUSE_SECONDS = 3  # someone who has typed nothing for this long has finished
QUERY_CHARACTERS = 80  # the rest of a query is not kept
_EMAIL = re.compile(r"\S@\S")


class Search(NamedTuple):
    time: float
    placement: str
    person: str | None  # a user or a visit
    typed: str
    is_fruitless: bool
    is_compared: bool = False  # with the earlier ones already, which happens once

    @property
    def query(self) -> str:
        """As it is counted. Empty for one that is not: an email address is a person's data."""
        return "" if _EMAIL.search(self.typed) else " ".join(self.typed.lower().split())


class Pool(Protocol):
    """Where several processes gather the searches that they have answered."""

    lag: float  # seconds after which every one of them has put a search in

    def put(self, searches: Sequence[Search]) -> bool:
        """Whether they are in."""

    def take(self, at_once: bool) -> list[Search] | None:
        """All that are in, in no order. Unless `at_once`, None if it is another's turn."""


def _abandoned(searches: Sequence[Search]) -> Iterator[int]:
    """Each search makes at most one earlier one abandoned: the longest that it continues, or one
    that it cuts short. Those without a person are anyone's, so of them only a miss is cut short."""
    standing: dict[tuple[str, str | None], dict[str, list[int]]] = defaultdict(dict)
    previous: dict[tuple[str, str | None], int] = {}
    for place, (time, placement, person, typed, _, is_compared) in enumerate(searches):
        by_text = standing[box := (placement, person)]
        texts = [] if is_compared else [typed[:end] for end in range(len(typed) - 1, 0, -1)]
        if box in previous and not is_compared:
            last = searches[previous[box]]
            is_cut = last.typed != typed and last.typed.startswith(typed)
            if is_cut and (person or (last.is_fruitless and last.typed[:-1] == typed)):
                texts.insert(0, last.typed)
        for places in filter(None, map(by_text.get, texts)):
            if time - searches[places[-1]].time <= PAUSE_SECONDS:
                yield places.pop()
                break
        by_text.setdefault(typed, []).append(place)
        previous[box] = place


def meant(searches: Sequence[Search]) -> list[Search]:
    """Without those that a later one took the place of. They come oldest first."""
    abandoned = set(_abandoned(searches))
    return [search for place, search in enumerate(searches) if place not in abandoned]
