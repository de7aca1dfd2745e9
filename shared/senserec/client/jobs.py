"""Following and steering jobs."""

import time
from collections.abc import Callable, Iterator

from senserec.client.answers import Job, Json
from senserec.client.transport import Transport, segment
from senserec.errors import Problem

POLL_SECONDS, WATCH_SECONDS = 30, 0.5
RESULT_PAGE = 100  # users; each has a whole ranking with its reasons


def rows_done(job: Job) -> int:
    """Counting a row that is through one of three stages as a third."""
    return sum(stage["done"] for stage in job["stages"]) // max(len(job["stages"]), 1)


class Jobs:
    def __init__(self, transport: Transport) -> None:
        self._call = transport.call
        self._pages = transport.pages

    def get(self, job: str, wait: float = 0) -> Job:
        return self._call("GET", f"/v1/jobs/{segment(job)}", query={"wait": wait})

    def wait(
        self,
        job: Job | str,
        timeout: float = float("inf"),
        watch: Callable[[Job], None] | None = None,
    ) -> Job:
        """The job once it has succeeded. Raises Problem if it fails, or at the timeout.

        `watch` is shown the job as it goes.
        """
        deadline = time.monotonic() + timeout
        job = self.get(job) if isinstance(job, str) else job
        while job["status"] in ("queued", "running"):
            if (left := deadline - time.monotonic()) <= 0:
                raise Problem("job_timeout", f"Job {job['id']} is still {job['status']}.", 408)
            job = self.get(job["id"], min(left, WATCH_SECONDS if watch else POLL_SECONDS))
            if watch:
                watch(job)
        if error := job["error"]:
            raise Problem(error["code"], f"Job {job['id']} failed. {error['detail']}", 409)
        return job

    def recent(
        self,
        collection: str | None = None,
        status: str | None = None,
        limit: int = 100,
        kind: str | None = None,
    ) -> list[Job]:
        """Newest first. `status` is open, succeeded or failed. `kind` may be `import`."""
        query = {"collection": collection, "status": status, "limit": limit, "kind": kind}
        return self._call("GET", "/v1/jobs", query=query)["items"]

    def results(self, job: str) -> Iterator[Json]:
        """`{user, items}` for each user of a batch of recommendations that has ended."""
        return self._pages(f"/v1/jobs/{segment(job)}/results", {"after": "user"}, RESULT_PAGE)

    def cancel(self, job: str) -> Job:
        return self._call("POST", f"/v1/jobs/{segment(job)}/cancel")

    def retry(self, job: str) -> Job:
        return self._call("POST", f"/v1/jobs/{segment(job)}/retry")
