"""Accepting a write: it is on disk before the 202 goes out."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from typing import Any

import orjson
from flask import Response, jsonify
from sqlalchemy import Row
from sqlalchemy.exc import IntegrityError

from senserec import limits
from senserec.api.events import EVENT_FIELDS
from senserec.api.inference import named_fields
from senserec.api.settings import Settings
from senserec.errors import Problem
from senserec.ledger import jobs
from senserec.ledger.intake import Intake, one_row, take_in, take_in_events
from senserec.review import REVIEWS, DocumentReview, EventReview, Review, Stored
from senserec.storage import collections, documents
from senserec_gateway.accepting import Write, accept
from senserec_gateway.access import caller, require
from senserec_gateway.backend import backend
from senserec_gateway.bodies import Upload, request
from senserec_gateway.docs import path_prefix
from senserec_gateway.streaming import live_events

FILENAME_CHARACTERS = 255


def accepted(job: dict[str, Any]) -> Response:
    if visitor := caller().visitor:
        job = job | {"id": visitor.name_job(job["id"])}
    response = jsonify(job)
    response.status_code, response.location = 202, f"{path_prefix()}/v1/jobs/{job['id']}"
    return response


def submit(
    name: str,
    kind: str,
    intake: Intake,
    inferred: dict[str, Any] | None = None,
    notes: Sequence[str] = (),
    pruned: Intake | None = None,
    live: bool = False,
) -> Response:
    """The `inferred` settings are stored with the job, unless others have come first.

    Rows of a `live` request that give no time happened as it came, if it is small.
    """
    received = time.time() if live and not intake.bulk else None
    write = Write(kind, intake, request.idempotency(), inferred, notes, pruned, received)
    return accepted(accept(name, write))


def submit_one(name: str, kind: str, *values: Any) -> Response:
    return submit(name, kind, one_row(jobs.KINDS[kind], *values))


def _fetch(collection: int, ids: Sequence[str], fields: Sequence[str] | None) -> Iterator[Any]:
    wanted = sorted(ids)
    while wanted:
        with backend().database.read() as connection:
            page = documents.page(
                connection, collection, "", 0, limits.PAGE, wanted, fields == ["id"]
            )
        yield from (found := [orjson.loads(body) for body in page])
        wanted = [name for name in wanted if name > found[-1]["id"]] if found else []


def _all_ids(collection: int) -> Iterator[str]:
    last = ""
    while True:
        with backend().database.read() as connection:
            page = documents.page(connection, collection, last, 0, limits.PAGE, ids_only=True)
        if not page:
            return
        yield from (ids := [orjson.loads(body)["id"] for body in page])
        last = ids[-1]


def find_head(name: str, may_be_missing: bool) -> Row | None:
    if may_be_missing:
        require("write")
    with backend().database.read() as connection:
        try:
            return collections.find(connection, name)
        except Problem:
            if not may_be_missing:
                raise
    return None


def _create(name: str, intake: Intake) -> None:
    if not intake.accepted:
        reasons = [f" Row {error['row']}: {error['reason']}." for error in intake.errors[:3]]
        raise Problem("empty_file", f"No row can be imported.{''.join(reasons)}")
    # Another request may have created it meanwhile.
    with suppress(IntegrityError), backend().database.write() as connection:
        collections.create(connection, name, Settings())


def _was_sent_before(head: Row | None) -> bool:
    if head is None or (sent := request.idempotency()) is None:
        return False
    with backend().database.read() as connection:
        return sent.key in jobs.sent_before(connection, head.id, [sent.key])


def read_rows(
    head: Row | None, current: dict[str, Any], kind: str, query: Upload
) -> tuple[Intake, Review, dict[str, Any], list[str]]:
    """The rows in the request's body under the settings `current`, with their review, which has
    yet to conclude, the settings that it inferred, and the reader's notes."""
    # A feedback key may be in anyone's hands, so it learns of no document and changes no setting.
    trusted, stored = caller().is_trusted, Stored()
    if head:
        stored = Stored(head.document_count, partial(_fetch, head.id), partial(_all_ids, head.id))
    from_file = bool(request.file_name(query))
    review = REVIEWS[kind](Settings(**current), stored if trusted else None, query, from_file)
    inferred: dict[str, Any] = {}
    watching = query.prune or not query.reviewed
    with request.rows(kind, query, named_fields(current)) as reading:
        if trusted and review.lacks_settings:
            with closing(reading.rows()) as rows:
                deque(review.watch(islice(rows, limits.REQUEST_ROWS)), 0)
            review.settings = Settings(**current | (inferred := review.inferred()))
        if isinstance(review, EventReview):
            with closing(reading.blocks(EVENT_FIELDS)) as blocks:
                seen = review.watch_blocks(blocks) if watching else blocks
                intake = take_in_events(map(review.check_block, seen))
        else:
            with closing(reading.rows()) as rows:
                watched = review.watch(rows) if watching and not review.total else rows
                # Most patches change no text. The indexer sends those that do back to the tagger.
                action = "index" if query.merge else jobs.KINDS[kind]
                intake = take_in(action, watched, review.check, 0, review.settings.needs_network)
    if query.filename:
        intake.filename = "".join(filter(str.isprintable, query.filename[:FILENAME_CHARACTERS]))
    return intake, review, inferred, reading.notes


def submit_rows(name: str, kind: str, query: Upload) -> Response:
    """Take the rows in the request's body, unless their review stops them."""
    if events := live_events(name, kind):
        return accepted(accept(name, events))
    query.check_for(kind)
    head, pruned = find_head(name, query.create and not query.merge), None
    current = head.settings if head else Settings().model_dump()
    intake, review, inferred, notes = read_rows(head, current, kind, query)
    try:
        notes += review.conclude() if query.prune or not query.reviewed else []
    except Problem:
        if not _was_sent_before(head):
            raise
    if isinstance(review, DocumentReview) and review.stale:
        pruned = take_in("remove", enumerate(review.stale, 1), lambda stale: (stale,))
        notes.append(f"Documents that the rows do not name are deleted: {pruned.accepted:,}.")
    if head is None:
        _create(name, intake)
    kind = "patch_documents" if query.merge else kind
    live = not (review.from_file or query.reviewed)
    return submit(name, kind, intake, inferred if intake.accepted else None, notes, pruned, live)
