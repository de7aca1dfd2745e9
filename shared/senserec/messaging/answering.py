"""The worker's side of a read. Messages are answered on threads, so none holds up the queue."""

import logging
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

import msgpack
import orjson
from pydantic import ValidationError

from senserec.errors import Problem, invalid
from senserec.messaging.broker import REDIS_DOWN, Broker, log_outage
from senserec.messaging.reads import (
    DEADLINE_SECONDS,
    HEAVY_AT_ONCE,
    OVERTAKE_SECONDS,
    Answer,
    Read,
    Reader,
    refusal,
)
from senserec.runtime.logs import describe_failure
from senserec.storage.database import UNAVAILABLE, unavailable

log = logging.getLogger(__name__)

# Twice what one gateway sends for a collection that is slow, so that the others still find one.
OVERTAKING_THREADS = 8


def _as_problem(read: Read, error: Exception) -> Problem:
    if isinstance(error, Problem):
        return error
    if isinstance(error, ValidationError):
        return invalid(error)
    if isinstance(error, UNAVAILABLE):
        return unavailable(error)
    log.error("%s failed: %s", read.name, describe_failure(error))
    return Problem("internal_error", "The read failed. See the worker's log.", 500)


def _serialised(read: Read, result: Any) -> Answer:
    if not isinstance(result, Exception):
        try:
            return 200, orjson.dumps(result, option=orjson.OPT_SERIALIZE_NUMPY)
        except orjson.JSONEncodeError as error:
            result = error
    answer = refusal(_as_problem(read, result))
    result.__traceback__ = None  # its frames hold it in turn, and would keep the batch in memory
    return answer


class Answerer:
    def __init__(self, broker: Broker, reader: Reader) -> None:
        self.broker, self.reader = broker, reader
        self._light = ThreadPoolExecutor(1, "light reads")  # one, so that its memory stays cached
        self._overtaking = ThreadPoolExecutor(OVERTAKING_THREADS, "overtaking reads")
        self._heavy = ThreadPoolExecutor(HEAVY_AT_ONCE, "heavy reads")
        self._leading: Future[None] | None = None  # the last message on the light thread
        self._taken: deque[str] = deque(maxlen=256)  # to know a message that is sent again

    def take(self, reply: str, reads: list[tuple[str, str, bytes]], heavy: bool) -> None:
        """Start on a message. The gateway bounds how many are on their way.

        It waits for a light one, so the next goes to a worker that is free, and two do not spend
        their time passing the GIL. It does not wait long, nor while a slow one is being overtaken.
        """
        if reply in self._taken:
            return
        self._taken.append(reply)
        message = reply, [Read(*read) for read in reads], time.monotonic() + DEADLINE_SECONDS
        if heavy:
            self._heavy.submit(self._reply, *message)
        elif self._leading and not self._leading.done():
            self._overtaking.submit(self._reply, *message)
        else:
            self._leading = self._light.submit(self._reply, *message)
            wait([self._leading], OVERTAKE_SECONDS)

    def _answers(self, reads: Sequence[Read]) -> list[Answer]:
        try:
            results = self.reader(reads)
            return [_serialised(read, result) for read, result in zip(reads, results, strict=True)]
        except Exception as error:
            return [refusal(_as_problem(reads[0], error))] * len(reads)

    def _reply(self, reply: str, reads: Sequence[Read], deadline: float) -> None:
        if time.monotonic() > deadline:
            return  # nobody waits for it any more
        answers = msgpack.packb(self._answers(reads))
        try:
            with self.broker.redis.pipeline(transaction=False) as calls:
                calls.rpush(reply, answers).expire(reply, DEADLINE_SECONDS).execute()
        except REDIS_DOWN as error:
            log_outage(error)
            self._taken.clear()  # so that the message is answered when it comes again

    def close(self) -> None:
        """Finish the messages that have been taken."""
        for threads in (self._light, self._overtaking, self._heavy):
            threads.shutdown()
