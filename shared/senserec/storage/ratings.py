"""Each pair of user and document: its rating, and a tally of its events."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from operator import add
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from senserec.api.rows import shown_time
from senserec.events import GIVEN, UNCOUNTED, VIEW, Pair, Summary, Weigher
from senserec.storage.schema import events, ratings, users
from senserec.storage.statements import LOOKED_UP, in_lists, replacing, rows_at, upsert

_c = ratings.c
HERE = _c.collection_id == sa.bindparam("collection")
PRESENT = _c.rating.is_not(None) | _c.tally.is_not(None)
_COUNTED = sa.func.substr(_c.user, 1, len(UNCOUNTED)) != UNCOUNTED
_RATED_AT = sa.func.coalesce(_c.timestamp, _c.received)
TIME = sa.case(
    (_c.event_time > _RATED_AT, _c.event_time), else_=sa.func.coalesce(_RATED_AT, _c.event_time)
)
_HISTORY = (
    sa.select(_c.document, _c.rating, TIME, _c.tally)
    .where(HERE, _c.user == sa.bindparam("user"), PRESENT)
    .order_by(_c.document)
)
_KEY = "collection_id", "user", "document"
# The rating given later wins. If either has no time, or both have the same, the later write does.
# One that was accepted before a deletion never does.
_RATING_WINS = """excluded.write >= ratings.deleted AND
    CASE WHEN excluded."timestamp" <> ratings."timestamp"
    THEN excluded."timestamp" > ratings."timestamp" ELSE excluded.write > ratings.write END"""
PAGE = 50_000

# Its number, the user, the document, the rating, the time given, and the time received if live.
Write = tuple[int, str, str, float | None, float | None, float | None]


class State(NamedTuple):
    rating: float | None = None
    timestamp: float | None = None
    tally: str | None = None
    event_time: float | None = None
    deleted: int = 0
    received: float | None = None

    @property
    def rated_at(self) -> float | None:
        return self.received if self.timestamp is None else self.timestamp


def set_ratings(connection: Connection, collection: int, writes: Sequence[Write]) -> None:
    """A write with no rating deletes it."""
    names: tuple[str, ...] = "write", "rating", "timestamp", "received"
    update = f"{replacing(*names)} WHERE {_RATING_WINS}"
    rows: list[Any] = [(collection, u, d, write, r, t) for write, u, d, r, t, _ in writes]
    if any(write[-1] for write in writes):
        rows = [(*row, write[-1]) for row, write in zip(rows, writes, strict=True)]
    else:
        names = names[:-1]
    upsert(connection, ratings, rows, update, _KEY + names)


def mark_deleted(connection: Connection, collection: int, write: int, pair: Pair) -> None:
    update = f"{replacing('deleted')} WHERE excluded.deleted > ratings.deleted"
    upsert(connection, ratings, [(collection, *pair, write)], update, (*_KEY, "deleted"))


def set_tallies(connection: Connection, collection: int, tallies: Mapping[Pair, Summary]) -> None:
    names = "tally", "event_time"
    rows = [*map(add, tallies, tallies.values())]
    upsert(connection, ratings, rows, replacing(*names), _KEY[1:] + names, collection_id=collection)


def take_earlier(connection: Connection, collection: int, write: int, user: str) -> list[Write]:
    """Remove and return the user's ratings that were accepted before `write`."""
    earlier = _c.collection_id == collection, _c.user == user, _c.write < write
    columns = _c["write", "user", "document", "rating", "timestamp", "received"]
    found = connection.execute(sa.select(*columns).where(*earlier, _c.rating.is_not(None))).all()
    blank = dict.fromkeys(("rating", "timestamp", "received"))
    connection.execute(ratings.update().where(*earlier).values(blank))
    return [tuple(row) for row in found]


def _plain_rows(connection: Connection, query: sa.Select, given: dict[str, Any]) -> Sequence[Any]:
    """The driver's own tuples. Wrapping each of millions in a Row would take as long again."""
    with connection.execute(query, given) as result:
        return result.cursor.fetchall()


def history(
    connection: Connection, collection: int, user: str, weights: Mapping[str, float]
) -> list[tuple[Any, ...]]:
    """Rows for `History.of`, but for unrated pairs whose events all weigh nothing."""
    weighed = Weigher(weights)
    rows = _plain_rows(connection, _HISTORY, {"collection": collection, "user": user})
    return [(d, r, t) + weighed[e] for d, r, t, e in rows if r is not None or weighed.counts(e)]


def documents_of(connection: Connection, collection: int, user: str) -> set[str]:
    return set(connection.scalars(_HISTORY, {"collection": collection, "user": user}))


def _after(user: str, document: str, *columns: Any) -> sa.Select:
    return (
        sa.select(_c.user, _c.document, _c.rating, *columns)
        .where(HERE, PRESENT, sa.tuple_(_c.user, _c.document) > (user, document))
        .order_by(_c.user, _c.document)
    )


def _weighed(rows: Sequence[Any], weighed: Weigher) -> list[tuple[Any, ...]]:
    """With each (user, document, rating, time, tally) row's weight and count for its tally."""
    idle = {tally for tally in {row[4] for row in rows} if not weighed.counts(tally)}
    return [(u, d, r, t) + weighed[e] for u, d, r, t, e in rows if r is not None or e not in idle]


def everything(
    connection: Connection, collection: int, weights: Mapping[str, float]
) -> Iterator[tuple[Any, ...]]:
    """Rows for `Feedback.of`, as `history` gives them, read a page at a time."""

    def pages() -> Iterator[list[Any]]:
        weighed, user, document = Weigher(weights), "", ""
        while rows := _plain_rows(
            connection,
            _after(user, document, TIME, _c.tally).where(_COUNTED).limit(PAGE),
            {"collection": collection},
        ):
            yield _weighed(rows, weighed)
            user, document = rows[-1][:2]

    return chain.from_iterable(pages())


def recent(
    connection: Connection,
    collection: int,
    weights: Mapping[str, float],
    since: float,
    changed_after: int | None,
    most: int,
) -> list[tuple[Any, ...]]:
    """Rows as `everything` gives them, from that time on, of the users who were last active.

    With `changed_after`, only of those whose feedback changed after that `feedback_version`.
    """
    u = users.c
    active = sa.select(u.user).where(u.collection_id == collection, u.latest >= since)
    active = active if changed_after is None else active.where(u.version > changed_after)
    names = connection.scalars(active.order_by(u.latest.desc()).limit(most)).all()
    query = sa.select(_c.user, _c.document, _c.rating, TIME, _c.tally).where(
        HERE, PRESENT, _COUNTED, since <= TIME, _c.user.in_(sa.bindparam("names", expanding=True))
    )
    weighed, found = Weigher(weights), list[tuple[Any, ...]]()
    for some in in_lists(names, LOOKED_UP):
        rows = _plain_rows(connection, query, {"collection": collection, "names": some})
        found += _weighed(rows, weighed)
        if len(found) >= most:
            break
    return found


def page(
    connection: Connection,
    collection: int,
    only: dict[str, str],
    after: tuple[str, str],
    offset: int,
    limit: int,
    newest_first: bool = False,
) -> list[dict[str, Any]]:
    """Ratings, and views of what is not rated, by user and then document. `only` may fix either.

    With `newest_first`, those whose time is not known come last, the latest write first.
    """
    e = events.c
    views = sa.select(sa.func.max(e.timestamp)).where(
        *(e[name] == _c[name] for name in _KEY), e.type == VIEW, e.timing == GIVEN
    )
    given = sa.case((_c.rating.is_(None), views.scalar_subquery()), else_=_c.timestamp)
    query = _after(*after, given.label("timestamp")).where(
        _c.rating.is_not(None) | (" " + _c.tally).contains(f" {VIEW}:"),
        *(_c[name] == value for name, value in only.items()),
    )
    if newest_first:
        moment = sa.case((_c.rating.is_(None), _c.event_time), else_=_RATED_AT)
        query = query.order_by(None).order_by(
            moment.desc().nulls_last(), _c.write.desc(), _c.document
        )
    rows = connection.execute(query.offset(offset).limit(limit), {"collection": collection})
    return [
        {
            name: shown_time(v) if name == "timestamp" else v
            for name, v in row.items()
            if v is not None
        }
        for row in rows.mappings()
    ]


def counts(connection: Connection, collection: int, user: str) -> tuple[int, int, int]:
    """The user's ratings, unrated pairs with events, and rows of any kind, deletions included."""
    present = sa.func.count().filter(PRESENT)
    query = sa.select(sa.func.count(_c.rating), present, sa.func.count())
    found = connection.execute(query.where(HERE, _c.user == user), {"collection": collection})
    rated, both, rows = found.one()
    return rated, both - rated, rows


def states(connection: Connection, collection: int, pairs: Sequence[Pair]) -> dict[Pair, State]:
    """Of the pairs that have a row."""
    rows = rows_at(connection, ratings, (*_KEY[1:], *State._fields), collection, pairs)
    return {row[:2]: State._make(row[2:]) for row in rows}


def extremes(connection: Connection, collection: int) -> tuple[float | None, float | None]:
    query = sa.select(sa.func.min(_c.rating), sa.func.max(_c.rating)).where(HERE)
    low, high = connection.execute(query, {"collection": collection}).one()
    return low, high
