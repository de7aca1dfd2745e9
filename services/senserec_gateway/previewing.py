"""What an import would do. It is read and reviewed as ever, and nothing is written."""

from collections import ChainMap, Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

import msgpack
import orjson
from pydantic import Field
from sqlalchemy import Connection

from senserec import limits
from senserec.api.settings import Settings
from senserec.errors import Problem
from senserec.ledger import settings
from senserec.ledger.intake import Intake
from senserec.reading.exports import checked_row
from senserec.review import DocumentReview
from senserec.storage import documents, events, ratings
from senserec.storage.revisions import EFFECTS, Revision, outcome_of
from senserec_gateway.backend import backend
from senserec_gateway.bodies import Upload
from senserec_gateway.writes import find_head, read_rows

Json = dict[str, Any]
Rows = list[list[Any]]  # checked, and each led by its line

SHOWN_ROWS = 5
NO_COLLECTION = -1
# Rows are compared with the stored ones this many at a time, which bounds the memory.
COMPARED_ROWS = {"documents": 1_000, "ratings": 20_000, "events": 20_000}


class Previewing(Upload):
    settings: str = Field(
        "{}", description="As JSON, the settings that will be put before the import."
    )

    def given(self) -> Json:
        try:
            return Settings.model_validate(orjson.loads(self.settings)).given()
        except orjson.JSONDecodeError as error:
            raise Problem("malformed_json", f"`settings` is not JSON: {error}.", 400) from None


def _rows(intake: Intake) -> Iterator[list[Any]]:
    return (row for batch in intake.batches for row in msgpack.unpackb(batch.content))


def _of_documents(
    connection: Connection,
    collection: int,
    rows: Rows,
    refused: list[Json],
    earlier: dict[str, Revision],
) -> Counter[str]:
    """`earlier` is what the rows before these have made of their documents."""
    bodies = documents.bodies(connection, collection, [row[1] for row in rows])
    stored = {name: Revision(0, body) for name, body in bodies.items()}
    outcome = outcome_of(rows, ChainMap(earlier, stored), 0)
    earlier |= outcome.revisions
    refused += ({"row": line, "reason": reason} for _, line, reason in outcome.refusals)
    return outcome.counts(set())


def _of_feedback(connection: Connection, collection: int, kind: str, rows: Rows) -> Counter[str]:
    """The rows are applied to a copy in memory of the pairs that they name."""
    # Few gateways need it, and it loads the kernels.
    from senserec.engine.embedded.memory import MemoryStore, Pair, Rating

    pairs, copy = sorted({(row[1], row[2]) for row in rows}), MemoryStore()
    states = ratings.states(connection, collection, pairs)
    for (user, document), state in states.items():
        rated = None if state.rating is None else Rating(state.rating, state.timestamp, None, 0)
        copy.given.setdefault(user, {})[document] = Pair(rated)
    for event in events.of_pairs(connection, collection, [p for p in states if states[p].tally]):
        copy.given[event[1]][event[2]].log.append(event)
    return (copy.rate_all if kind == "ratings" else copy.record)(rows, live=False)


def _effects(collection: int, kind: str, intake: Intake) -> tuple[Counter[str], list[Json]]:
    """Also the rows that only a worker would refuse: patches to missing documents."""
    effects, refused, rows = Counter[str](), list[Json](), _rows(intake)
    earlier: dict[str, Revision] = {}
    while some := list(islice(rows, COMPARED_ROWS[kind])):
        with backend().database.read() as connection:
            if kind == "documents":
                effects += _of_documents(connection, collection, some, refused, earlier)
            else:
                effects += _of_feedback(connection, collection, kind, some)
    return effects, refused


def preview(name: str, kind: str, query: Previewing) -> Json:
    query.check_for(kind)
    head = find_head(name, query.create and not query.merge)
    old = Settings(**head.settings) if head else Settings()
    new = old.changed(query.given())
    if head:
        with backend().database.read() as connection:
            settings.check_scale(connection, head.id, old, new)
    intake, review, _, notes = read_rows(head, new.model_dump(), kind, query)
    stop = None
    try:
        notes += [] if query.reviewed and not query.prune else review.conclude()
    except Problem as problem:
        stop = {"code": problem.code, "detail": problem.detail}
    effects, refused = _effects(head.id if head else NO_COLLECTION, kind, intake)
    if isinstance(review, DocumentReview):
        effects["deleted"] = len(review.stale)
    errors = sorted(intake.errors + refused, key=lambda error: error["row"])
    first = islice(_rows(intake), SHOWN_ROWS)
    return {
        "accepted": intake.accepted - len(refused),
        "rejected": intake.rejected + len(refused),
        **{effect: effects[effect] for effect in EFFECTS},
        "errors": errors[: limits.REPORTED_ROWS],
        "notes": notes,
        "stop": stop,
        "rows": [orjson.loads(checked_row(kind, row[1:])) for row in first],
        "fields": sorted(review.fields) if isinstance(review, DocumentReview) else [],
        "settings": review.settings.model_dump(),
    }
