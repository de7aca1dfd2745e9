"""Changes to users' feedback, made together with the tallies, counts and versions that follow it.

Each function needs the collection's row as it was locked, and raises `feedback_version`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import compress
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, Row

from senserec.events import (
    RATED,
    UNKNOWN,
    Event,
    Pair,
    by_pair_and_time,
    followed_by,
    sum_up,
    unseen_among,
)
from senserec.storage import collections, events, ratings, users
from senserec.storage.ratings import State, Write
from senserec.storage.schema import ROW_BITS


class _Counts:
    """What a change adds to its users' counts. Make it before the change, and `store` it after."""

    def __init__(self, connection: Connection, collection: Row, names: Iterable[str]) -> None:
        self._connection, self._collection = connection, collection
        # By user: the gain in ratings, the gain in views, and the latest time among the new rows.
        self.gains: dict[str, list[float]] = {name: [0, 0, 0] for name in dict.fromkeys(names)}
        self.totals = users.totals(connection, collection.id, self.gains)

    def states(self, pairs: Iterable[Pair]) -> dict[Pair, State]:
        """Of those that have a row. A user who is new has none, which spares an import much."""
        asked = [pair for pair in pairs if pair[0] in self.totals]
        return ratings.states(self._connection, self._collection.id, asked)

    def add(self, user: str, state: State, sign: int) -> None:
        if state.rating is not None or state.tally:
            self.gains[user][state.rating is None] += sign

    def store(self) -> None:
        totals = self.totals
        active = sum(totals.get(user, 0) + r + v > 0 for user, (r, v, _) in self.gains.items())
        version = collections.count_feedback(
            self._connection,
            self._collection.id,
            ratings=int(sum(gain[0] for gain in self.gains.values())),
            views=int(sum(gain[1] for gain in self.gains.values())),
            users=active - sum(total > 0 for total in totals.values()),
        )
        users.add_to_counts(self._connection, self._collection.id, self.gains, version)


def _by_pair(log: Iterable[Event]) -> dict[Pair, list[Event]]:
    grouped = defaultdict(list)
    for event in log:
        grouped[event[1:3]].append(event)
    return grouped


def _rating_times(states: Mapping[Pair, State]) -> dict[Pair, float]:
    return {pair: at for pair, state in states.items() if (at := state.rated_at) is not None}


def _tally_anew(connection: Connection, collection: int, touched: Iterable[Sequence[Any]]) -> None:
    """Of the pairs in these events or writes, from the log."""
    pairs = [*dict.fromkeys((each[1], each[2]) for each in touched)]
    rated = _rating_times(ratings.states(connection, collection, pairs))
    found = sum_up(by_pair_and_time(events.of_pairs(connection, collection, pairs)), rated, {})
    ratings.set_tallies(connection, collection, dict.fromkeys(pairs, (None, None)) | found)


def _place_ratings(connection: Connection, collection: int, states: Mapping[Pair, State]) -> None:
    """In the tallies of pairs whose ratings have moved in time. Most follow all their events."""
    latest = {
        pair: (followed_by(states[pair].tally, RATED), states[pair].event_time)
        for pair, moment in _rating_times(states).items()
        if moment > (states[pair].event_time or 0)
    }
    ratings.set_tallies(connection, collection, latest)
    _tally_anew(connection, collection, [(0, *pair) for pair in states.keys() - latest.keys()])


@contextmanager
def _counting(
    connection: Connection, collection: Row, pairs: Sequence[Pair]
) -> Iterator[Counter[str]]:
    """Around a removal from these pairs. Afterwards it says how many of them are `deleted`."""
    counts = _Counts(connection, collection, (user for user, _ in pairs))
    before, effects = counts.states(set(pairs)), Counter[str]()
    yield effects
    for pair, state in counts.states(before).items():
        counts.add(pair[0], before[pair], -1)
        counts.add(pair[0], state, 1)
    effects["deleted"] = -int(sum(rated + viewed for rated, viewed, _ in counts.gains.values()))
    counts.store()


def rate(connection: Connection, collection: Row, writes: Sequence[Write]) -> Counter[str]:
    """Returns how many ratings were new, changed and unchanged."""
    if not writes:
        return Counter()
    writes = sorted(writes, key=itemgetter(1))  # so that the tables are walked in their order
    pairs = dict.fromkeys(write[1:3] for write in writes)
    counts = _Counts(connection, collection, (user for user, _ in pairs))
    before, gains = counts.states(pairs), counts.gains
    ratings.set_ratings(connection, collection.id, writes)
    effects = Counter(new=len(pairs) - len(before))
    for user, _ in pairs.keys() - before.keys():
        gains[user][0] += 1
    # Where a pair had a row, a write may have lost to it. An import has few such to read again.
    moved = {}
    for pair, state in counts.states(before).items():
        if state.tally and state.rated_at != before[pair].rated_at:
            moved[pair] = state
        if state[:2] != (old := before[pair])[:2]:
            counts.add(pair[0], old, -1)
            counts.add(pair[0], state, 1)
            effects["new" if old.rating is None and not old.tally else "changed"] += 1
    _place_ratings(connection, collection.id, moved)
    for _, user, _, _, given, received in writes:
        if (moment := given or received or 0) > gains[user][2]:
            gains[user][2] = moment
    counts.store()
    return effects + Counter(unchanged=len(writes) - effects.total())


def record(
    connection: Connection,
    collection: Row,
    log: Sequence[Event],
    known_timings: Sequence[int] = (),
) -> Counter[str]:
    """Add events. One with any of the `known_timings` is left out if its like is stored.

    Returns how many were new and unchanged.
    """
    if not log:
        return Counter()
    added = by_pair_and_time(log)
    counts = _Counts(connection, collection, map(itemgetter(1), added))
    known = _by_pair(compress(added, map(counts.totals.__contains__, map(itemgetter(1), added))))
    before = counts.states(known)
    # A tally is extended by events that follow all of its own. Otherwise it is made anew.
    mingled = [
        pair
        for pair, state in before.items()
        if state.tally
        and any(e[5] == UNKNOWN or e[4] <= (state.event_time or e[4]) for e in known[pair])
    ]
    stored = _by_pair(events.of_pairs(connection, collection.id, mingled))
    left_out, earlier, again = set[int](), {}, list[Event]()
    for pair, state in before.items():
        own = [event for event in known[pair] if event[0] > state.deleted]
        if own and (there := stored.get(pair)):
            job = own[0][0] >> ROW_BITS  # whose other steps hold repeats, and not the same rows
            own = unseen_among(own, [e for e in there if e[0] >> ROW_BITS != job], known_timings)
            again += there if own else ()
        elif state.tally:
            earlier[pair] = state.tally, state.event_time
        left_out |= {event[0] for event in known[pair]} - {event[0] for event in own}
    added = [event for event in added if event[0] not in left_out] if left_out else added
    summed = by_pair_and_time(added + again) if again else added
    tallies = sum_up(summed, _rating_times(before), earlier)
    for pair, (_, latest) in tallies.items():
        old, gain = before.get(pair), counts.gains[pair[0]]
        gain[1] += old is None or (old.rating is None and not old.tally)
        if latest and latest > gain[2]:
            gain[2] = latest
    events.add(connection, collection.id, added)
    ratings.set_tallies(connection, collection.id, tallies)
    counts.store()
    return Counter(new=len(added), unchanged=len(log) - len(added))


def unrate(
    connection: Connection, collection: Row, writes: Sequence[tuple[int, str, str]]
) -> Counter[str]:
    """Delete each pair's rating and events."""
    with _counting(connection, collection, [write[1:] for write in writes]) as effects:
        ratings.set_ratings(connection, collection.id, [(*w, None, None, None) for w in writes])
        for write, user, document in writes:
            ratings.mark_deleted(connection, collection.id, write, (user, document))
            events.remove_earlier(connection, collection.id, write, user, document)
        _tally_anew(connection, collection.id, writes)
    return effects


def expire(connection: Connection, collection: Row, before: float, most: int) -> int:
    """Delete the oldest of the events from before that time, and return how many."""
    if removed := events.remove_oldest(connection, collection.id, before, most):
        with _counting(connection, collection, [event[1:3] for event in removed]):
            _tally_anew(connection, collection.id, removed)
    return len(removed)


def state(connection: Connection, collection: Row, writes: Sequence[tuple[int, str, str]]) -> None:
    """Each write is its number, a user, and their preferences as JSON."""
    counts = _Counts(connection, collection, (user for _, user, _ in writes))
    for write in writes:
        users.state(connection, collection.id, *write)
    counts.store()


def take_away(
    connection: Connection, collection: Row, write: int, user: str
) -> tuple[list[Write], list[Event]]:
    """Remove and return the user's ratings and events that were accepted before `write`."""
    counts = _Counts(connection, collection, [user])
    rated, viewed, _ = ratings.counts(connection, collection.id, user)
    given = ratings.take_earlier(connection, collection.id, write, user)
    log = events.remove_earlier(connection, collection.id, write, user)
    _tally_anew(connection, collection.id, [*log, *given])
    still_rated, still_viewed, _ = ratings.counts(connection, collection.id, user)
    counts.gains[user][:2] = still_rated - rated, still_viewed - viewed
    counts.store()
    return given, log


def join(connection: Connection, collection: Row, write: int, user: str, visitor: str) -> None:
    """Make the visitor's ratings and events the user's, as if they had been sent so."""
    given, log = take_away(connection, collection, write, visitor)
    users.drop_derived(connection, collection.id, visitor)
    rate(connection, collection, [(number, user, *rest) for number, _, *rest in given])  # type: ignore[misc]
    record(connection, collection, [(event[0], user, *event[2:]) for event in log])


def erase(connection: Connection, collection: Row, job: int, write: int, user: str) -> None:
    take_away(connection, collection, write, user)
    users.erase(connection, collection.id, job, write, user)
    rows = ratings.counts(connection, collection.id, user)[2]
    if not rows and not users.stated(connection, collection.id, user):
        users.forget(connection, collection.id, user)
    version = collections.by_id(connection, collection.id).feedback_version
    collections.change(connection, collection.id, erased_version=version)
