"""The feedback that a request carries, laid over what is stored."""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from senserec.api.ranking import SentEvent, SentRating
from senserec.api.settings import Settings
from senserec.errors import Problem
from senserec.events import VIEW, fold_events
from senserec.feedback import History

_TICK = 1e-4  # seconds between events that give no time, which keeps them in the order given


class Sent(NamedTuple):
    ratings: Sequence[SentRating] = ()
    events: Sequence[SentEvent] = ()

    @property
    def size(self) -> int:
        return len(self.ratings) + len(self.events)


def _events(sent: Sent, weights: dict[str, float]) -> dict[str, list[tuple[str, float]]]:
    """By document. One without a time has only just happened."""
    given: list[tuple[SentRating | SentEvent, str]] = [
        (each, VIEW) for each in sent.ratings if each.rating is None
    ]
    for number, event in enumerate(sent.events):
        if event.type not in weights:
            detail = f"events.{number}.type: must be one of {', '.join(weights)}"
            raise Problem("invalid_request", detail)
        given.append((event, event.type))
    first, found = time.time() - _TICK * len(given), defaultdict(list)
    for number, (each, kind) in enumerate(given):
        moment = first + _TICK * number if each.timestamp is None else each.timestamp
        found[each.document].append((kind, moment))
    return found


def with_sent(history: History, sent: Sent, settings: Settings, timed: bool) -> History:
    """An event never replaces a rating. If `timed`, a rating without a time has just been given."""
    columns = history.rating, history.timestamp, history.weight, history.count
    stored = zip(history.documents, *map(np.ndarray.tolist, columns), strict=True)
    rows: dict[str, list[Any]] = {name: row for name, *row in stored}
    scale, weights = settings.scale, settings.event_weights
    first = time.time() - _TICK * 2 * sent.size  # before the events
    for number, each in enumerate(sent.ratings):
        if each.rating is not None:
            if not scale.min <= each.rating <= scale.max:
                detail = f"is outside the collection's scale, {scale.min:g} to {scale.max:g}"
                raise Problem("invalid_request", f"ratings.{number}.rating: {detail}")
            row, moment = rows.setdefault(each.document, [None, None, 1, 1]), each.timestamp
            if row[2] < 0 and (moment is None or not moment < row[1]):
                row[2] = 1  # it takes back the earlier event that repels
            row[:2] = each.rating, first + _TICK * number if moment is None and timed else moment
    for name, events in _events(sent, weights).items():
        latest, weight, count = fold_events(events, weights)
        if not weight:
            continue
        row = rows.setdefault(name, [None, None, 0, 0])
        if row[1] is None or not row[1] > latest:
            row[1] = latest
        # As in `senserec.events.weigh`, a mere look does not undo what repels.
        if weight < 0 or row[2] >= 0 or weight > weights[VIEW]:
            row[2] = weight if weight < 0 else max(row[2], weight)
        row[3] += count
    return History.of([(name, *row) for name, row in rows.items()], history.stated, history.trained)
