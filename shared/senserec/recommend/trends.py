"""What is rising now, counted in distinct users."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from senserec.api.scale import Scale
from senserec.index.keys import text_keys

HOUR = 3_600
# The constants here are conventions, since no data set that we have tells what a trend should be.
HORIZON = 28  # half-lives, which is a week at the default of 6 hours; what is older is left out
USUAL = 8  # the usual pace of a document is measured over this many times the half-life
CLOCK_SKEW = 300  # seconds by which a sender's clock may be ahead; what is later does not count yet
CLOCK_SECONDS = 60  # ages stand still for this long, so that pages stay put
MOST_ENTRIES = 300_000  # the latest; they take 7 MB, and 40 ms to rank


@dataclass(frozen=True, eq=False)
class Activity:
    """Each recent pair of user and document that draws, as it was known at `now`."""

    user: np.ndarray  # int64 keys
    document: np.ndarray  # int64 keys
    time: np.ndarray
    now: float

    @classmethod
    def of(cls, rows: Sequence[Sequence[Any]], scale: Scale, now: float) -> "Activity":
        """From (user, document, rating or None, time, weight) rows."""
        middle = (scale.min + scale.max) / 2
        rows = [row for row in rows if row[4] > 0 and (row[2] is None or row[2] >= middle)]
        keys = (text_keys(row[column] for row in rows) for column in (0, 1))
        return cls(next(keys), next(keys), np.array([row[3] for row in rows], float), now)

    def updated(self, changed: Sequence[str], theirs: "Activity", since: float) -> "Activity":
        """With the `changed` users' entries replaced, and without those from before `since`."""
        kept = ~np.isin(self.user, text_keys(changed)) & (self.time >= since)
        user, document, time = (
            np.concatenate([getattr(self, name)[kept], getattr(theirs, name)])
            for name in ("user", "document", "time")
        )
        if len(time) > MOST_ENTRIES:
            latest = np.argpartition(-time, MOST_ENTRIES)[:MOST_ENTRIES]
            user, document, time = user[latest], document[latest], time[latest]
        return Activity(user, document, time, theirs.now)


class Trend(NamedTuple):
    documents: np.ndarray  # int64 keys, the highest score first
    scores: np.ndarray
    users: np.ndarray


def horizon_seconds(half_life_hours: float) -> float:
    return HORIZON * half_life_hours * HOUR


def rising(activity: Activity, half_life_hours: float) -> Trend:
    """The documents that two users or more have taken within the horizon.

    `recent` counts a document's users, each halved for every half-life since they took it. Its
    latest user is left out, so that one user, however busy, adds nothing to a forgotten document.
    `usual` is the same count over a longer half-life, scaled to equal `recent` at a steady pace.
    The score is `recent * recent / (recent + usual)`: half of `recent` at a steady pace, nearly
    all of it in a burst, and less as interest fades.
    """
    age = activity.now - activity.time
    counted = (age >= -CLOCK_SKEW) & (age <= horizon_seconds(half_life_hours))
    halvings = np.maximum(age[counted], 0) / (half_life_hours * HOUR)
    keys, document, users = np.unique(
        activity.document[counted], return_inverse=True, return_counts=True
    )
    order = np.lexsort((halvings, document))
    others = np.delete(order, np.cumsum(users) - users)
    recent, usual = (
        np.bincount(document[others], np.exp2(-halvings[others] / span), len(keys))[users > 1]
        / span
        for span in (1, USUAL)
    )
    keys, users, scores = keys[users > 1], users[users > 1], recent * recent / (recent + usual)
    best = np.lexsort((keys, -scores))
    return Trend(keys[best], scores[best], users[best])
