"""Logging that carries the job id, leaves out users' text, and does not repeat itself."""

import logging
import traceback
from contextvars import ContextVar

current_job: ContextVar[str] = ContextVar("job", default="-")

REPEAT_SECONDS, LONGEST_REPEAT_SECONDS = 60, 3_600
BACKOFF = 4
REMEMBERED_WARNINGS = 1_000


class _Once(logging.Filter):
    """An outage meets every request and every chore, so a warning is given ever more seldom.

    Once it has not arisen for a minute, it is news again. An error is news for each job.
    """

    def __init__(self) -> None:
        # When each last arose, when it is next due, and the pause after that.
        self._given: dict[tuple[str, str], tuple[float, float, float]] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True
        # Libraries count their attempts in a message's arguments.
        ours = record.name.startswith("senserec")
        job = current_job.get() if record.levelno > logging.WARNING else ""
        key, now = (job, record.getMessage() if ours else str(record.msg)), record.created
        arose, due, pause = self._given.get(key, (0, 0, 0))
        if now - arose > REPEAT_SECONDS:
            due, pause = now, REPEAT_SECONDS
        if is_due := now >= due:
            due, pause = now + pause, min(pause * BACKOFF, LONGEST_REPEAT_SECONDS)
        if len(self._given) >= REMEMBERED_WARNINGS:
            self._given.clear()
        self._given[key] = now, due, pause
        return is_due


def _tidy(record: logging.LogRecord) -> bool:
    record.job = current_job.get()
    if record.name.startswith(("celery.worker.consumer", "kombu", "flower")):
        # These tell of each lost connection, and each new try, with a page of traceback.
        error = record.exc_info and record.exc_info[1]
        line = " ".join(record.getMessage().split())
        record.msg = f"{line} ({type(error).__name__})" if error else line
        record.args = record.exc_info = None
    return True


def _is_for_users(record: logging.LogRecord) -> bool:
    """Celery turns its deprecation warnings on, whatever Python's own filters say."""
    return "DeprecationWarning" not in record.getMessage()


def configure_logging(process: str, level: str) -> None:
    handler = logging.StreamHandler()
    handler.addFilter(_Once())
    handler.addFilter(_tidy)
    layout = f"%(asctime)s %(levelname)s {process} job=%(job)s %(message)s"
    logging.basicConfig(level=logging.WARNING, format=layout, handlers=[handler], force=True)
    logging.getLogger("senserec").setLevel(level)
    logging.captureWarnings(True)
    logging.getLogger("py.warnings").addFilter(_is_for_users)


def describe_failure(error: BaseException) -> str:
    """The kind of error and where it arose. Its message may quote a document, so it stays out."""
    return f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__))}".rstrip()
