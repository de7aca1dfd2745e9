"""Jobs: accepting a write, and telling how far it has come."""

import time
import uuid
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection, Row

from senserec import limits
from senserec.errors import Problem, not_found
from senserec.ledger import steps as ledger
from senserec.ledger.intake import Intake
from senserec.ledger.lanes import LANE_OF, PIPELINE, SERVICE_OF
from senserec.storage import reindexing, schema
from senserec.storage.collections import ids_of
from senserec.storage.revisions import EFFECTS
from senserec.storage.schema import ROW_BITS, jobs, receipts, steps

# The action that each kind of job starts with.
KINDS = {
    "documents": "tag",
    "patch_documents": "tag",
    "delete_documents": "remove",
    "ratings": "rate",
    "events": "record",
    "stream": "stream",
    "join_user": "join",
    "delete_ratings": "unrate",
    "preferences": "state",
    "delete_user": "erase",
    "train": "fit",
    "refresh": "fit",
    "reindex": "scan",
    "recommend": "batch",
}
# In a listing, it stands for the jobs of rows that came from a file or are more than this many.
IMPORT, IMPORT_ROWS = "import", 100

_IS_IMPORT = jobs.c.kind.in_(("documents", "patch_documents", "ratings", "events")) & (
    jobs.c.filename.is_not(None) | (jobs.c.accepted + jobs.c.rejected > IMPORT_ROWS)
)
_BY_ID = sa.select(jobs).where(jobs.c.id == sa.bindparam("id"))
_KEYS: Any = sa.bindparam("keys", expanding=True)
_BY_KEYS = sa.union_all(
    *(
        sa.select(key, key.table.c.digest, job).where(
            key.table.c.collection_id == sa.bindparam("collection"), key.in_(_KEYS)
        )
        for key, job in ((jobs.c.idempotency_key, jobs.c.id), (receipts.c.key, receipts.c.ticket))
    )
)
_ADD = jobs.insert().returning(jobs)
_TALLY = (
    jobs.update()
    .where(jobs.c.number == sa.bindparam("job"))
    .values({f"rows_{e}": jobs.c[f"rows_{e}"] + sa.bindparam(f"more_{e}") for e in EFFECTS})
)
_SETTINGS = sa.select(schema.collections.c.settings).where(
    schema.collections.c.id == sa.bindparam("collection")
)
_DOCUMENT_COUNT = _SETTINGS.with_only_columns(schema.collections.c.document_count)
_PENDING = (
    sa.select(steps.c.action, steps.c.state, sa.func.sum(steps.c.size))
    .where(steps.c.job == sa.bindparam("job"))
    .group_by(steps.c.action, steps.c.state)
)
_BACKLOG = sa.select(sa.func.sum(steps.c.bytes)).where(
    steps.c.collection_id == sa.bindparam("collection"),
    steps.c.state.in_(ledger.ACTIVE),
    steps.c.bulk == sa.bindparam("bulk"),
)


class Idempotency(NamedTuple):
    key: str
    digest: str  # of the request

    def job_in(self, earlier: Mapping[str, tuple[str, str]]) -> str:
        """The id of the job that the first sending of this request made."""
        digest, job = earlier[self.key]
        if digest != self.digest:
            detail = "That Idempotency-Key was used for another request. Give each request its own."
            raise Problem("idempotency_key_reused", detail, 409)
        return job


def sent_before(
    connection: Connection, collection: int, keys: Collection[str]
) -> dict[str, tuple[str, str]]:
    """For each of the keys that has been used, the digest of its request and the id of its job."""
    rows = connection.execute(_BY_KEYS, {"collection": collection, "keys": [*keys]}) if keys else ()
    return {key: (digest, job) for key, digest, job in rows}


def check_backlog(connection: Connection, collection: int, intake: Intake, limit: int) -> None:
    """Bulk and interactive work each have the limit, so an import never shuts out a small write."""
    waiting = connection.scalar(_BACKLOG, {"collection": collection, "bulk": intake.bulk})
    if waiting and waiting + intake.bytes > limit:
        detail = (
            f"The collection's backlog is at its limit of {limit} bytes. Send this again later."
        )
        raise Problem("backlog_full", detail, 429)


def accept(
    connection: Connection,
    collection: Row,
    kind: str,
    intake: Intake,
    sent: Idempotency | None = None,
    pruned: Intake | None = None,
    notes: Sequence[str] = (),
    **step: Any,
) -> tuple[Row, list[str]]:
    """Number the write and add its first steps. Needs the collection's lock."""
    now, parts = time.time(), [intake, pruned] if pruned else [intake]
    has_work = any(part.batches for part in parts)
    values = {
        "id": uuid.uuid4().hex,
        "collection_id": collection.id,
        "collection": collection.name,
        "kind": kind,
        "status": "open" if has_work else "succeeded",
        "accepted": intake.accepted,
        "rejected": intake.rejected,
        "errors": intake.errors,
        "notes": [*notes] or None,
        "filename": intake.filename,
        "idempotency_key": sent and sent.key,
        "digest": sent and sent.digest,
        "created": now,
        "finished": None if has_work else now,
    }
    job = connection.execute(_ADD, values).one()
    added = (ledger.add(connection, collection.id, job.number, part, **step) for part in parts)
    return job, [queue for rings in added for queue in rings]


def tally(connection: Connection, job: int, counts: Mapping[str, int]) -> None:
    """Add to how many of the job's rows had each of the EFFECTS."""
    added = {f"more_{effect}": counts.get(effect, 0) for effect in EFFECTS}
    connection.execute(_TALLY, {"job": job} | added)


def refuse(connection: Connection, job: int, reasons: dict[int, str]) -> None:
    """Count rows as refused that a worker cannot take, by their write numbers. Needs the lock."""
    if not reasons:
        return
    this = jobs.c.number == job
    errors = connection.execute(sa.select(jobs.c.errors).where(this)).scalar_one()
    errors += [{"row": write - (job << ROW_BITS), "reason": why} for write, why in reasons.items()]
    errors.sort(key=lambda error: (not error.get("retryable"), error["row"]))
    many = len(reasons)
    counts = {"accepted": jobs.c.accepted - many, "rejected": jobs.c.rejected + many}
    listed = errors[: limits.REPORTED_ROWS]
    connection.execute(jobs.update().where(this).values(errors=listed, **counts))


def find(connection: Connection, job: str) -> Row:
    if (row := connection.execute(_BY_ID, {"id": job}).first()) is None:
        raise not_found("job", job)
    return row


def listing(
    connection: Connection,
    collections: Sequence[str] | None,
    status: str | None,
    offset: int,
    limit: int,
    kind: str | None = None,
) -> list[Row]:
    """Newest first. `kind` is one of KINDS, or IMPORT."""
    query = sa.select(jobs).order_by(jobs.c.number.desc()).offset(offset).limit(limit)
    if collections is not None:
        query = query.where(jobs.c.collection_id.in_(ids_of(collections)))
    if status is not None:
        query = query.where(jobs.c.status == status)
    if kind is not None:
        query = query.where(_IS_IMPORT if kind == IMPORT else jobs.c.kind == kind)
    return list(connection.execute(query))


def is_open(connection: Connection, collection: int, *kinds: str, before: int = 0) -> bool:
    query = sa.select(jobs.c.id).where(jobs.c.status == "open", jobs.c.collection_id == collection)
    query = query.where(jobs.c.number < before) if before else query
    return connection.scalar(query.where(jobs.c.kind.in_(kinds or KINDS)).limit(1)) is not None


def counts(connection: Connection) -> dict[str, int]:
    found = connection.execute(sa.select(jobs.c.status, sa.func.count()).group_by(jobs.c.status))
    return dict.fromkeys(("open", "succeeded", "failed"), 0) | dict(found.all())


def _moment(seconds: float | None) -> str | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC).isoformat()


def _pipeline(connection: Connection, job: Row) -> list[str]:
    settings = connection.scalar(_SETTINGS, {"collection": job.collection_id}) or {}
    return [action for action in PIPELINE if action != "encode" or settings.get("encoder")]


def describe(connection: Connection, job: Any) -> dict[str, Any]:
    pending = (
        [] if job.status == "succeeded" else connection.execute(_PENDING, {"job": job.number}).all()
    )
    actions = _pipeline(connection, job) if KINDS[job.kind] == PIPELINE[0] else [KINDS[job.kind]]
    described = _described(job, actions, pending)
    if job.kind == "reindex" and (pending or job.status == "succeeded"):
        described["stages"] = _reindex_stages(connection, job, pending)
    return described


def _reindex_stages(
    connection: Connection, job: Row, pending: Sequence[Sequence[Any]]
) -> list[dict[str, Any]]:
    """In documents: those that the scan has reached, less those that are still on their way."""
    sizes = Counter[str]()
    for action, _, size in pending:
        sizes[action] += int(size)
    total = connection.scalar(_DOCUMENT_COUNT, {"collection": job.collection_id}) or 0
    done = reindexing.scanned(connection, job.collection_id, job.number) if sizes["scan"] else None
    done, stages = total if done is None else min(done, total), []
    for action in _pipeline(connection, job):
        done = max(done - sizes[action], 0)
        stages.append({"name": SERVICE_OF[LANE_OF[action]], "done": done, "total": total})
    return stages


def describe_queued(job: Any) -> dict[str, Any]:
    """Of a job of one action that has just been accepted."""
    return _described(job, [KINDS[job.kind]], [(KINDS[job.kind], "waiting", job.accepted)])


def _described(job: Any, actions: list[str], pending: Sequence[Sequence[Any]]) -> dict[str, Any]:
    """`pending` holds the job's steps, as (action, state, rows)."""
    # Rows that were set aside are counted as rejected; cancelled ones are still to do.
    counted = [row for row in pending if row[1] != "parked" or job.error]
    stages, done = [], job.accepted
    for action in actions:
        done -= sum(
            int(size)
            for at, _, size in counted
            if at.removesuffix("_later") == action or len(actions) == 1
        )
        stages.append(
            {"name": SERVICE_OF[LANE_OF[action]], "done": max(done, 0), "total": job.accepted}
        )
    status, error = job.status, job.error
    if status == "open":
        begun = stages[0]["done"] or any(state == "running" for _, state, _ in pending)
        status = "running" if begun else "queued"
    elif status == "failed" and error is None:
        detail = "A worker kept failing on the rows in `errors`. The other rows went in."
        error = {"code": "worker_failed", "detail": detail}
    return {
        "id": job.id,
        "collection": job.collection,
        "kind": job.kind,
        "filename": job.filename,
        "status": status,
        "accepted": job.accepted,
        "rejected": job.rejected,
        **{effect: getattr(job, f"rows_{effect}") for effect in EFFECTS},
        "errors": job.errors,
        "notes": job.notes or [],
        "error": error,
        "stages": stages,
        "created": _moment(job.created),
        "finished": _moment(job.finished),
    }
