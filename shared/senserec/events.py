"""Types of event, and how all that a user did with one document comes to a weight and a count."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from math import inf
from operator import itemgetter
from typing import Any

TYPE_NAME = r"^[a-z][a-z0-9_]{0,31}$"
VIEW = "view"
ANONYMOUS = "anonymous:"  # followed by a visit's id, it is the user that the visit is stored as
# Begins the users who stand for no one person, and so count in no model and no trend.
UNCOUNTED = f"{ANONYMOUS}:"
RATED = "Rated"  # stands in a tally where the pair's rating falls in time; no type has a capital
# Three steps of commitment: looking, choosing and paying. They are a convention, not fitted.
DEFAULT_WEIGHTS: dict[str, float] = {
    VIEW: 1,
    "click": 1,
    "bookmark": 2,
    "like": 2,
    "cart": 2,
    "purchase": 3,
    "dislike": -2,
    "refund": -2,
}
# Where an event's timestamp comes from: its row, the arrival of its live request, or the arrival
# of its import. The last says nothing of when it happened, and serves only to list and expire it.
GIVEN, LIVE, UNKNOWN = range(3)

# Its write number, user, document, type, timestamp, timing, value, visit and answer.
Event = tuple[Any, ...]
Pair = tuple[str, str]  # a user and a document
Summary = tuple[str | None, float | None]  # a pair's tally, and the time of its latest event


def _counts_in(tally: str) -> dict[str, int]:
    return {kind: int(count) for kind, count in (part.split(":") for part in tally.split())}


def tally_of(types: Iterable[str], earlier: str | None = None) -> str:
    """Sum up events, given from first to last, as in `view:2 cart:1`. They follow `earlier`.

    Types stand in the order of their last events. A tally holds no weight, so a stored one stays
    right when the settings change.
    """
    counts = _counts_in(earlier) if earlier else {}
    for kind in types:
        counts[kind] = counts.pop(kind, 0) + 1
    return " ".join([f"{kind}:{count}" for kind, count in counts.items()])


def weigh(tally: str, weights: Mapping[str, float]) -> tuple[float, int]:
    """The weight of the strongest event that draws, and how many draw.

    An event that repels gives its own weight instead, until a rating or a stronger one than a
    look follows it.
    """
    look = max(weights[VIEW], weights["click"], 0)
    strongest, repelling, count = 0.0, 0.0, 0
    for kind, times in _counts_in(tally).items():
        weight = weights.get(kind, 0)  # a type may have been taken out of the settings
        if kind == RATED or weight < 0:
            repelling = weight
        elif weight > 0:
            strongest, count = max(strongest, weight), count + times
            repelling = 0 if weight > look else repelling
    return repelling or strongest, count


def fold_events(
    events: Iterable[tuple[str, float | None]], weights: Mapping[str, float]
) -> tuple[float | None, float, int]:
    """From one pair's (type, time or None) to its latest time, its weight and its count.

    Events without a time come last, in the order given. `weights` is `Settings.event_weights`.
    """
    ordered = sorted(events, key=lambda event: inf if event[1] is None else event[1])
    latest = max((time for _, time in ordered if time is not None), default=None)
    return latest, *weigh(tally_of(kind for kind, _ in ordered), weights)


class Weigher(dict[str | None, tuple[float, int]]):
    """The weight and count of each tally that is looked up. Millions of pairs share a few.

    Where no event weighs anything, a pair is as good as its rating alone: 1 and 1.
    """

    def __init__(self, weights: Mapping[str, float]) -> None:
        self._weights, self._idle = weights, set[str | None]()

    def __missing__(self, tally: str | None) -> tuple[float, int]:
        if not (weighed := weigh(tally or "", self._weights))[0]:
            self._idle.add(tally)
            weighed = 1, 1
        self[tally] = weighed
        return weighed

    def counts(self, tally: str | None) -> bool:
        """Whether any of its events weighs anything."""
        return bool(self[tally]) and tally not in self._idle


def stamped(rows: Iterable[Sequence[Any]], now: float, live: bool) -> list[Event]:
    """Checked rows, each led by its write number, with a time for those that gave none."""
    timing = LIVE if live else UNKNOWN
    return [
        (write, user, document, kind, now, timing, value, visit, answer)
        if moment is None
        else (write, user, document, kind, moment, GIVEN, value, visit, answer)
        for write, user, document, kind, moment, value, visit, answer in rows
    ]


def _time(event: Event) -> float:
    return -inf if event[5] == UNKNOWN else event[4]


@lru_cache(maxsize=1 << 14)
def followed_by(tally: str | None, kind: str) -> str:
    return tally_of([kind], tally)


def by_pair_and_time(log: Iterable[Event]) -> list[Event]:
    """Those of unknown time come first. A sort for each key is faster than one by tuples."""
    events = sorted(log, key=itemgetter(0))
    events.sort(key=_time if UNKNOWN in map(itemgetter(5), events) else itemgetter(4))
    events.sort(key=itemgetter(2))
    events.sort(key=itemgetter(1))
    return events


def sum_up(
    log: list[Event], rated: Mapping[Pair, float], earlier: Mapping[Pair, Summary]
) -> dict[Pair, Summary]:
    """Of each pair that has events in the log, which is `by_pair_and_time`.

    `rated` says when some pairs were rated. A pair's events must follow its `earlier` ones.
    """
    if marks := [
        (0, *pair, RATED, rated[pair], GIVEN)
        for pair in (rated.keys() & map(itemgetter(1, 2), log) if rated else ())
        if pair not in earlier or (earlier[pair][1] or -inf) < rated[pair]
    ]:
        log = by_pair_and_time(marks + log)
    found: dict[Pair, Summary] = {}
    pair, tally, latest = ("", ""), None, None
    for event in log:
        if event[2] != pair[1] or event[1] != pair[0]:
            pair = event[1:3]
            tally, latest = earlier.get(pair, (None, None)) if earlier else (None, None)
        tally = followed_by(tally, event[3])
        if event[5] != UNKNOWN and event[3] != RATED:
            latest = event[4]
        found[pair] = tally, latest
    return found


def unseen_among(new: list[Event], stored: list[Event], timings: Sequence[int]) -> list[Event]:
    """One pair's new events, less those with any of the `timings` that are stored already.

    So a file that is imported again adds nothing, while the repeats within it are kept.
    """

    def likeness(event: Event) -> tuple[str, float | None]:
        return event[3], None if event[5] == UNKNOWN else event[4]

    there, unseen = Counter(map(likeness, stored)), []
    for event in new:
        if event[5] in timings and there[like := likeness(event)] > 0:
            there[like] -= 1
        else:
            unseen.append(event)
    return unseen


def repeatable(of_ratings: bool, live: bool) -> tuple[int, ...]:
    """The timings of the rows that `unseen_among` may take for events that are stored already.

    Nothing tells an event without a time from its repeat. Only in a file of ratings, which says
    what was seen and not how often, is it taken for the same.
    """
    return () if live else (GIVEN, UNKNOWN) if of_ratings else (GIVEN,)


def view_rows(ratings: Iterable[Sequence[Any]]) -> list[tuple[Any, ...]]:
    """Those of the numbered, checked ratings that are views, as rows of events."""
    return [(n, u, d, VIEW, t, None, None, None) for n, u, d, r, t in ratings if r is None]
