"""Many rows as several jobs at once: the next batch goes out while earlier ones are worked on."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence

from senserec.client.answers import Job, RefusedRow, Written
from senserec.client.batches import Batch
from senserec.client.jobs import Jobs, rows_done
from senserec.errors import Problem

# Enough to keep every stage busy, and far below the service's limit on its backlog.
IN_FLIGHT = 4


def summed(jobs: list[Job], errors: list[RefusedRow], unsent: int) -> Written:
    return {
        "accepted": sum(job["accepted"] for job in jobs),
        "rejected": sum(job["rejected"] for job in jobs) + unsent,
        "new": sum(job["new"] for job in jobs),
        "changed": sum(job["changed"] for job in jobs),
        "unchanged": sum(job["unchanged"] for job in jobs),
        "deleted": sum(job["deleted"] for job in jobs),
        "errors": sorted(errors, key=lambda error: error["row"]),
        "notes": [*dict.fromkeys(note for job in jobs for note in job["notes"])],
        "jobs": jobs,
    }


class Sending:
    """Batches are posted one after another, so of two rows with one id the later wins."""

    def __init__(
        self, post: Callable[..., Job], jobs: Jobs, progress: Callable[[int], None] | None
    ) -> None:
        self._post, self._jobs, self._progress = post, jobs, progress
        self._open: deque[tuple[Job, Sequence[int]]] = deque()
        self._ended: list[Job] = []
        self._errors: list[RefusedRow] = []
        self._done = 0

    def _finish_oldest(self, wait: bool = True) -> None:
        def watch(job: Job) -> None:
            if self._progress:
                self._progress(self._done + rows_done(job))

        job, numbers = self._open.popleft()
        job = self._jobs.wait(job, watch=watch if self._progress else None) if wait else job
        self._ended.append(job)
        self._done += job["accepted"] + job["rejected"]
        for error in job["errors"]:
            self._errors.append({"row": numbers[error["row"] - 1], "reason": error["reason"]})

    def _submit(self, body: bytes) -> Job:
        while True:
            try:
                return self._post(body, content_type="application/x-ndjson")
            except Problem as problem:
                if problem.code != "backlog_full" or not self._open:
                    raise
            self._finish_oldest()

    def run(self, batches: Iterable[Batch], unsent: list[RefusedRow], wait: bool) -> Written:
        for numbers, body in batches:
            if wait and len(self._open) >= IN_FLIGHT:
                self._finish_oldest()
            self._open.append((self._submit(body), numbers))
        while self._open:
            self._finish_oldest(wait)
        return summed(self._ended, self._errors + unsent, len(unsent))
