"""The stream: small, live requests of events, which share their jobs and their commits.

Requests that arrive together become one job of the kind `stream`, whose row is deleted as it
succeeds. Each request is answered with a ticket, a job id that itself says all there is to say of
its share of that job. So a click leaves nothing behind in the ledger.
"""

import hmac
import struct
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection, Row

from senserec import limits
from senserec.errors import Problem, not_found
from senserec.ledger import jobs, steps
from senserec.ledger.intake import BATCH_ROWS, take_in
from senserec.runtime import wire
from senserec.storage import collections, schema
from senserec.storage.statements import upsert

KINDS = "events", "ratings"  # of the requests that may join it
MERGED_STEPS = 500
_LAYOUT, _SEAL_BYTES = struct.Struct(">IQIH?d"), 8
_TICKET_CHARACTERS = 2 * (_LAYOUT.size + _SEAL_BYTES)

_c, _payloads, _jobs = schema.steps.c, schema.payloads.c, schema.jobs.c
_OWN = _c.collection_id == sa.bindparam("collection"), _c.state == "waiting", _c.action == "stream"
_BACKLOG = sa.select(sa.func.sum(_c.size), sa.func.sum(_c.bytes)).where(*_OWN)
# One that has failed before runs alone, so that it takes no others down with it.
_WAITING = (
    sa.select(_c.id, _c.job, _c.size, _c.received)
    .where(*_OWN, _c.attempts == 0)
    .order_by(_c.job)
    .limit(MERGED_STEPS)
    .with_for_update(skip_locked=True)
)
_LISTED: Any = sa.bindparam("listed", expanding=True)
_ROWS = sa.select(_payloads.step, _payloads.content).where(_payloads.step.in_(_LISTED))
_DELETE = schema.steps.delete().where(_c.id.in_(_LISTED))
_FORGET = (
    schema.jobs.delete()
    .where(_jobs.number.in_(_LISTED), ~sa.exists().where(_c.job == _jobs.number))
    .returning(_jobs.number)
)
_JOB = sa.select(schema.jobs).where(_jobs.number == sa.bindparam("job"))


class Request(NamedTuple):
    kind: str
    rows: list[tuple[Any, ...]]  # checked events
    sent: jobs.Idempotency | None


class Ticket(NamedTuple):
    collection_id: int
    number: int  # of the job
    first: int  # of its rows in the job
    rows: int
    of_ratings: bool
    created: float


class Share(NamedTuple):
    """One request's part in a job of the stream, with the fields of a row of `jobs`."""

    id: str
    number: int
    collection_id: int
    collection: str
    kind: str
    accepted: int
    created: float
    status: str = "open"
    finished: float | None = None
    rejected: int = 0
    errors: Sequence[dict[str, Any]] = ()
    error: dict[str, str] | None = None
    notes: None = None
    filename: None = None
    rows_new: int = 0
    rows_changed: int = 0
    rows_unchanged: int = 0
    rows_deleted: int = 0


def _sealed(packed: bytes, secret: str) -> str:
    return (packed + hmac.digest(secret.encode(), packed, "sha256")[:_SEAL_BYTES]).hex()


def _share(name: str, ticket: Ticket, collection: str) -> Share:
    about = collection, KINDS[ticket.of_ratings], ticket.rows, ticket.created
    return Share(name, ticket.number, ticket.collection_id, *about)


def admit(
    connection: Connection, collection: Row, requests: Sequence[Request], secret: str, limit: int
) -> tuple[list[Share], list[str]]:
    """Each request's share, and the queues to ring. Needs the collection's lock."""
    rows = (row for request in requests for row in request.rows)
    intake, now = take_in("stream", enumerate(rows, 1)), time.time()
    waiting, size = connection.execute(_BACKLOG, {"collection": collection.id}).one()
    if waiting and (waiting >= limits.WAITING_EVENTS or size + intake.bytes > limit):
        detail = f"The workers are {waiting:,} events behind. Send this again later."
        raise Problem("backlog_full", detail, 429)
    job, rings = jobs.accept(connection, collection, "stream", intake, bulk=False, received=now)
    shares, receipts, first = [], [], 1
    for kind, own, sent in requests:
        ticket = Ticket(collection.id, job.number, first, len(own), kind == "ratings", now)
        name, first = _sealed(_LAYOUT.pack(*ticket), secret), first + len(own)
        shares.append(_share(name, ticket, collection.name))
        receipts += [(collection.id, *sent, name, now)] if sent else []
    upsert(connection, schema.receipts, receipts, "")
    # A step that already waits has had its message, and will take this one along.
    return shares, [] if waiting and waiting + intake.accepted <= BATCH_ROWS["stream"] else rings


def take_waiting(connection: Connection, step: Row) -> list[tuple[float, list[Any]]]:
    """Finish the steps that fit into one batch with this, and return their times and writes.

    Call it in the transaction that applies the writes. They then need no lease.
    """
    room, taken = BATCH_ROWS["stream"] - step.size, []
    waiting = connection.execute(_WAITING, {"collection": step.collection_id}).all()
    for other in () if step.attempts else waiting:
        if (room := room - other.size) < 0:
            break
        taken.append(other)
    if not taken:
        return []
    listed, numbers = {"listed": [other.id for other in taken]}, {other.job for other in taken}
    contents = dict(connection.execute(_ROWS, listed).all())
    connection.execute(_DELETE, listed)
    for job in numbers - set(connection.scalars(_FORGET, {"listed": [*numbers]})):
        steps.close_job(connection, job)
    return [(s.received, steps.numbered(s.job, wire.unpack(contents[s.id]))) for s in taken]


def _read_ticket(name: str, secret: str) -> Ticket:
    try:
        packed = bytes.fromhex(name)[: _LAYOUT.size]
    except ValueError:
        raise not_found("job", name) from None
    if not hmac.compare_digest(_sealed(packed, secret), name):
        raise not_found("job", name)
    return Ticket(*_LAYOUT.unpack(packed))


def find(connection: Connection, name: str, secret: str, job_days: float) -> Any:
    """The job with this id, or the share that it is a ticket for."""
    if len(name) != _TICKET_CHARACTERS:
        return jobs.find(connection, name)
    ticket = _read_ticket(name, secret)
    job = connection.execute(_JOB, {"job": ticket.number}).first()
    collection = job.collection if job else collections.name_of(connection, ticket.collection_id)
    # Rows of failed jobs are pruned at this age, so the lack of one no longer means success.
    if not collection or (job is None and ticket.created < time.time() - job_days * 86_400):
        raise not_found("job", name)
    share, before = _share(name, ticket, collection), ticket.first - 1
    if job and job.status == "open":
        return share
    errors = [e | {"row": e["row"] - before} for e in (job.errors if job else ())]
    errors = [error for error in errors if 1 <= error["row"] <= ticket.rows]
    error, accepted = job.error if job else None, ticket.rows - len(errors)
    return share._replace(
        status="failed" if error or errors else "succeeded",
        finished=job.finished if job else ticket.created,
        accepted=accepted,
        rejected=len(errors),
        errors=errors,
        error=error,
        rows_new=0 if error else accepted,
    )


def whole_job(connection: Connection, job: Any) -> Any:
    """The job that a share is part of, as long as that share has not succeeded."""
    is_part = isinstance(job, Share) and job.status != "succeeded"
    return connection.execute(_JOB, {"job": job.number}).one() if is_part else job
