"""Jobs."""

import threading
import time
from collections.abc import Callable
from typing import Any, Literal

from flask import Response
from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row

from senserec import limits
from senserec.api.fields import Id, Name, Strict
from senserec.errors import Problem, not_found
from senserec.ledger import control, jobs, stream
from senserec.storage import collections
from senserec_gateway.accepting import find_job
from senserec_gateway.access import caller, needs, require
from senserec_gateway.backend import backend
from senserec_gateway.shapes import Items, Job, Paging, blueprint
from senserec_gateway.writes import accepted

routes = blueprint("jobs", "/v1/jobs")

FEEDBACK_KINDS = ("ratings", "events", "preferences")
# Waiting takes a thread. Past this many, a wait is cut short so that reads still find one.
_waiters = threading.Semaphore(96)
SHORT_WAIT_SECONDS = 0.1


class OneJob(BaseModel):
    id: Id


class Waiting(Strict):
    wait: float = Field(
        0, ge=0, description=f"Seconds to wait for it to end, up to {limits.WAIT_SECONDS}."
    )


class JobListing(Paging):
    collection: Name | None = None
    status: Literal["open", "succeeded", "failed"] | None = None
    kind: str | None = Field(
        None, pattern=f"^({'|'.join([*jobs.KINDS, jobs.IMPORT])})$", examples=[jobs.IMPORT]
    )


def visible_job(connection: Connection, name: str) -> Row:
    job = find_job(connection, name)
    # A key names its collections, and a deleted one's name may since have gone to another owner.
    theirs = caller().collections is None or (
        caller().sees(job.collection) and collections.exists(connection, job.collection_id)
    )
    if not theirs or (caller().role == "feedback" and job.kind not in FEEDBACK_KINDS):
        raise not_found("job", name)
    return job


@routes.get("", responses={200: Items})
@needs("read")
def list_jobs(query: JobListing) -> dict[str, Any]:
    """List jobs, newest first. `open` stands for queued or running."""
    names = caller().collections
    if query.collection:
        names = [query.collection] if caller().sees(query.collection) else []
    with backend().database.read() as connection:
        found = jobs.listing(connection, names, query.status, query.offset, query.limit, query.kind)
        return {"items": [jobs.describe(connection, job) for job in found]}


@routes.get("/<id>", responses={200: Job})
@needs("jobs")
def get_job(path: OneJob, query: Waiting) -> dict[str, Any]:
    """Read a job, with its progress by stage and its refused rows."""
    name = visitor.own_job(path.id) if (visitor := caller().visitor) else path.id
    start, patient = time.monotonic(), _waiters.acquire(blocking=False)
    seconds = min(query.wait, limits.WAIT_SECONDS if patient else SHORT_WAIT_SECONDS)
    try:
        while True:
            with backend().database.read() as connection:
                job, waited = visible_job(connection, name), time.monotonic() - start
                if job.status != "open" or waited >= seconds:
                    return jobs.describe(connection, job) | {"id": path.id}
            time.sleep(min(0.002 + waited / 10, 0.05))
    finally:
        if patient:
            _waiters.release()


def _steer(name: str, act: Callable[[Connection, Row], list[str]]) -> Response:
    with backend().database.write() as connection:
        job = visible_job(connection, name)
        require("write")
        collections.lock(connection, job.collection_id)
        job = find_job(connection, name)
        if act is control.cancel and job.status == "open" and isinstance(job, stream.Share):
            detail = "These events share their job with other requests', so they cannot be stopped."
            raise Problem("job_shared", detail, 409)
        rings = act(connection, stream.whole_job(connection, job))
        answer = jobs.describe(connection, find_job(connection, name))
    backend().broker.ring(rings)
    return accepted(answer)


@routes.post("/<id>/cancel", responses={202: Job})
@needs("jobs")
def cancel_job(path: OneJob) -> Response:
    """Stop a job. What it has done stays, and it ends as failed with the code `cancelled`."""
    return _steer(path.id, control.cancel)


@routes.post("/<id>/retry", responses={202: Job})
@needs("jobs")
def retry_job(path: OneJob) -> Response:
    """Do what is left of a failed job. Writes accepted after it still win."""
    return _steer(path.id, control.retry)
