"""A collection's documents and feedback in dictionaries, under the rules of `senserec.storage`."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from math import inf
from typing import Any, NamedTuple

from senserec.api.rows import shown_time
from senserec.api.settings import DEFAULT_SCALE, Settings
from senserec.events import (
    DEFAULT_WEIGHTS,
    GIVEN,
    VIEW,
    Event,
    Summary,
    Weigher,
    by_pair_and_time,
    repeatable,
    stamped,
    sum_up,
    unseen_among,
    view_rows,
)
from senserec.feedback import Feedback, History
from senserec.recommend.trends import CLOCK_SECONDS, Activity


class Rating(NamedTuple):
    rating: float
    timestamp: float | None
    received: float | None  # set if it came in a small, live request
    write: int

    @property
    def moment(self) -> float | None:
        return self.received if self.timestamp is None else self.timestamp

    def outlasts(self, other: "Rating") -> bool:
        """The one given later does, or else the one accepted later."""
        if self.timestamp is None or other.timestamp is None or self.timestamp == other.timestamp:
            return self.write > other.write
        return self.timestamp > other.timestamp


@dataclass(slots=True)
class Pair:
    rated: Rating | None = None
    log: list[Event] = field(default_factory=list)

    def rate(self, new: Rating | None) -> None:
        if new and not (self.rated and self.rated.outlasts(new)):
            self.rated = new

    def summary(self) -> Summary:
        if not self.log:
            return None, None
        names, moment = self.log[0][1:3], self.rated.moment if self.rated else None
        return sum_up(by_pair_and_time(self.log), {} if moment is None else {names: moment}, {})[
            names
        ]

    def shown(self) -> dict[str, Any] | None:
        """As a row of ratings, if it is rated or viewed."""
        views = [event for event in self.log if event[3] == VIEW]
        if self.rated:
            shown, moment = {"rating": self.rated.rating}, self.rated.timestamp
        elif views:
            shown, moment = {}, max((e[4] for e in views if e[5] == GIVEN), default=None)
        else:
            return None
        return shown | ({} if moment is None else {"timestamp": shown_time(moment)})


class MemoryStore:
    """A `Store` for reads."""

    def __init__(self) -> None:
        self.documents: dict[str, bytes] = {}
        self.given: dict[str, dict[str, Pair]] = {}  # by user, then by document
        self.stated: dict[str, dict[str, Any]] = {}
        self._histories: dict[str, History] = {}
        self._writes, self._weigher = count(1), Weigher(DEFAULT_WEIGHTS)
        self._scale = DEFAULT_SCALE
        self._activity: Activity | None = None

    def weigh_by(self, settings: Settings) -> None:
        self._weigher, self._scale = Weigher(settings.event_weights), settings.scale
        self._histories.clear()
        self._activity = None

    def _changed(self, user: str) -> None:
        self._histories.pop(user, None)
        self._activity = None
        if not self.given.get(user):
            self.given.pop(user, None)

    def _pair(self, user: str, document: str) -> Pair:
        """To be changed."""
        own = self.given.setdefault(user, {})
        pair = own.get(document) or own.setdefault(document, Pair())
        self._changed(user)
        return pair

    def rate_all(self, rows: Sequence[Sequence[Any]], live: bool) -> Counter[str]:
        """Each row is led by its number. Returns how many were new, changed and unchanged."""
        rated, received = [row for row in rows if row[3] is not None], time.time() if live else None
        before: dict[tuple[str, str], Any] = {}
        for _, user, document, rating, moment in rated:
            pair = self._pair(user, document)
            before.setdefault((user, document), pair.rated[:2] if pair.rated else bool(pair.log))
            pair.rate(Rating(float(rating), moment, received, next(self._writes)))
        now = ((old, self.given[user][name].rated or ()) for (user, name), old in before.items())
        effects = Counter("changed" if old else "new" for old, new in now if old != new[:2])
        effects["unchanged"] = len(rated) - effects.total()
        return effects + self.record(view_rows(rows), live, of_ratings=True)

    def record(
        self, rows: Sequence[Sequence[Any]], live: bool, of_ratings: bool = False
    ) -> Counter[str]:
        by_pair, added = defaultdict(list), 0
        for event in stamped(((next(self._writes), *row[1:]) for row in rows), time.time(), live):
            by_pair[event[1:3]].append(event)
        for (user, document), new in by_pair.items():
            log, known = self._pair(user, document).log, repeatable(of_ratings, live)
            log += (unseen := unseen_among(new, log, known) if log and known else new)
            added += len(unseen)
        return Counter(new=added, unchanged=len(rows) - added)

    def events(self, user: str | None = None) -> Iterator[Event]:
        chosen = self.given.values() if user is None else [self.given.get(user, {})]
        return (event for own in chosen for pair in own.values() for event in pair.log)

    def remove_events(self, is_doomed: Callable[[Event], bool]) -> None:
        for user, document in {event[1:3] for event in filter(is_doomed, self.events())}:
            pair = self._pair(user, document)
            pair.log = [event for event in pair.log if not is_doomed(event)]
            if not pair.log and not pair.rated:
                self.unrate(user, document)

    def join(self, user: str, visitor: str) -> None:
        theirs = self.given.pop(visitor, {})
        self._changed(visitor)
        for document, old in theirs.items():
            pair = self._pair(user, document)
            pair.rate(old.rated)
            pair.log += [(event[0], user, *event[2:]) for event in old.log]

    def unrate(self, user: str, document: str) -> None:
        self.given.get(user, {}).pop(document, None)
        self._changed(user)

    def state(self, user: str, preferences: dict[str, Any]) -> None:
        self.stated[user] = preferences
        self._changed(user)

    def erase(self, user: str) -> None:
        for by_user in (self.given, self.stated):
            by_user.pop(user, None)
        self._changed(user)

    def latest(self, user: str) -> list[dict[str, Any]]:
        """The user's rows of ratings, newest first. Those whose time is not known come last."""

        def age(pair: Pair) -> tuple[float, int]:
            rated = pair.rated
            times = (rated.timestamp, rated.received) if rated else (pair.summary()[1],)
            return -next((at for at in times if at is not None), -inf), -rated.write if rated else 0

        own = sorted(self.given.get(user, {}).items(), key=lambda each: (age(each[1]), each[0]))
        shown = ((name, pair.shown()) for name, pair in own)
        return [{"user": user, "document": name} | row for name, row in shown if row is not None]

    def counts(self, user: str) -> dict[str, int]:
        is_view = [pair.rated is None for pair in self.given.get(user, {}).values()]
        return {"ratings": is_view.count(False), "views": is_view.count(True)}

    def _rows(self, user: str) -> Iterator[tuple[Any, ...]]:
        for document, pair in sorted(self.given.get(user, {}).items()):
            (tally, latest), rated = pair.summary(), pair.rated
            if rated:
                latest = max((at for at in (rated.moment, latest) if at is not None), default=None)
            if rated or self._weigher.counts(tally):
                yield document, rated and rated.rating, latest, *self._weigher[tally]

    def feedback(self) -> Feedback:
        return Feedback.of((user, *row) for user in sorted(self.given) for row in self._rows(user))

    def history(self, user: str) -> History:
        if user not in self._histories:
            self._histories[user] = History.of([*self._rows(user)], self.stated.get(user))
        return self._histories[user]

    def activity(self, seconds: float) -> Activity:
        """All of it that has a time, however far back is asked for."""
        if self._activity is None or time.time() - self._activity.now > CLOCK_SECONDS:
            rows = [(u, *row) for u in self.given for row in self._rows(u) if row[2] is not None]
            self._activity = Activity.of(rows, self._scale, time.time())
        return self._activity

    def bodies(self, ids: Sequence[str]) -> dict[str, bytes]:
        return {name: self.documents[name] for name in ids if name in self.documents}
