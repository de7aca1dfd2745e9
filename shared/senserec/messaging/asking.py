"""The gateway's side of a read: it goes on a worker's queue, and is answered on a Redis list.

Each request has a thread, which waits in a line with the like reads of its collection. When a
batch leaves the line, one of its threads carries the message and then wakes the others.
"""

import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import msgpack
from cachetools import TTLCache

from senserec.errors import Problem
from senserec.ledger.lanes import split_pool
from senserec.messaging.broker import READ_TASK, REDIS_DOWN, Broker, redis_unavailable, task_message
from senserec.messaging.reads import (
    DEADLINE_SECONDS,
    HEAVY_AT_ONCE,
    OVERTAKE_SECONDS,
    Answer,
    Read,
    refusal,
    reply_name,
)

POLL_SECONDS = 0.5
BATCH = 64  # past this, a message's own cost is under a hundredth of its reads'
# A message costs as much as five searches. So under load a line waits for this much of a worker's
# share of the reads that are under way, and so long for each of them. With a few it never waits.
GATHERED, LINGER_SECONDS = 0.9, 0.0005
FORGETTING = 0.9  # what each message leaves of the memory of a crowd
KEPT_CROWDS = 1024
# Messages on their way to each worker, for one collection, once the slow ones are overtaken.
MOST_TRAVELLING = 4
# A waiting read takes one of the gateway's threads, and the other collections need theirs.
MOST_HEAVY_WAITING = 96
# A worker that dies takes its message with it, so a message is sent again after this long.
# Another worker may then repeat the work, which is why a heavy one is given longer.
RESEND_SECONDS, HEAVY_RESEND_SECONDS = 1, 5


class Route(NamedTuple):
    """Reads travel together only if they agree in all of these."""

    lane: str
    collection: str
    heavy: bool


class _Waiter:
    __slots__ = ("answer", "carries", "read", "woken")
    answer: Answer

    def __init__(self, read: Read) -> None:
        self.read = read
        self.carries: list[_Waiter] = []
        self.woken = threading.Lock()  # held until there is an answer, or a batch to carry
        self.woken.acquire()


@dataclass
class _Line:
    crowd: float  # about the most reads that have lately been under way at once
    waiting: list[_Waiter] = field(default_factory=list)
    travelling: int = 0  # messages
    carried: int = 0  # their reads
    # Whether the first waiter has given up on company, and then on the messages before it.
    lingered: bool = False
    overdue: bool = False

    def share(self, workers: int) -> int:
        """How many reads are worth waiting for. A lone worker too is kept busy by two messages."""
        return min(int(GATHERED * self.crowd / max(workers, 2)), BATCH)

    def may_leave(self, workers: int, heavy: bool) -> bool:
        if heavy:
            return self.travelling < HEAVY_AT_ONCE * workers
        if self.overdue:
            return self.travelling < MOST_TRAVELLING * workers
        if len(self.waiting) >= self.share(workers):
            return self.travelling <= workers  # one more keeps a worker from idling between two
        return self.lingered and self.travelling < workers

    def depart(self, size: int) -> list[_Waiter]:
        self.crowd = max(self.carried + len(self.waiting), FORGETTING * self.crowd)
        batch, self.waiting = self.waiting[:size], self.waiting[size:]
        self.travelling, self.carried = self.travelling + 1, self.carried + len(batch)
        if not self.waiting:
            self.lingered = self.overdue = False
        return batch


def _busy(lane: str) -> Problem:
    return Problem("service_busy", f"The {lane} did not answer in time. Try again.", 503)


def _nobody(lane: str) -> Problem:
    detail = f"No {lane} is running. Try again shortly."
    if pool := split_pool(lane)[1]:
        detail = (
            f"No recommender of the pool {pool!r} is running. Start one with `senserec worker"
            f" recommender --pool {pool}`, or change the collection's `pool`."
        )
    return Problem("service_unavailable", detail, 503)


class Asker:
    def __init__(self, broker: Broker) -> None:
        self.broker = broker
        self._lock = threading.Lock()  # guards the lines
        self._lines: dict[Route, _Line] = {}
        self._crowds: TTLCache[Route, float] = TTLCache(KEPT_CROWDS, OVERTAKE_SECONDS)
        self._staffing, self._counted = Counter[str](), 0.0

    def ask(self, lane: str, read: Read, heavy: bool = False) -> Answer:
        """A heavy read travels alone, and the worker answers it beside the light ones."""
        route, waiter = Route(lane, read.collection, heavy), _Waiter(read)
        with self._lock:
            if (line := self._lines.get(route)) is None:
                line = self._lines[route] = _Line(self._crowds.get(route, 0))
            if heavy and len(line.waiting) >= MOST_HEAVY_WAITING:
                detail = "Too many large reads are waiting. Send fewer at once."
                raise Problem("service_busy", detail, 503)
            line.waiting.append(waiter)
            is_first = len(line.waiting) == 1
            self._send_off(route, line)
        linger = LINGER_SECONDS * line.share(self._staffing[lane])
        if not (is_first and self._linger(route, line, waiter, linger)):
            self._wait(route, line, waiter)
        if waiter.carries:
            self._carry(route, line, waiter)
        return waiter.answer

    def _send_off(self, route: Route, line: _Line) -> None:
        """Hand each batch that may leave to its newest waiter, whose thread is often this one."""
        size = 1 if route.heavy else BATCH
        while line.waiting and line.may_leave(self._staffing[route.lane] or 1, route.heavy):
            batch = line.depart(size)
            batch[-1].carries = batch
            batch[-1].woken.release()

    def _linger(self, route: Route, line: _Line, waiter: _Waiter, seconds: float) -> bool:
        """Whether the waiter was woken in that time."""
        if not (is_woken := waiter.woken.acquire(timeout=seconds)):
            with self._lock:
                line.lingered |= waiter in line.waiting
                self._send_off(route, line)
        return is_woken

    def _wait(self, route: Route, line: _Line, waiter: _Waiter) -> None:
        if waiter.woken.acquire(timeout=OVERTAKE_SECONDS):
            return
        with self._lock:
            line.overdue |= waiter in line.waiting
            self._send_off(route, line)
        if not waiter.woken.acquire(timeout=DEADLINE_SECONDS):
            with self._lock:
                if waiter in line.waiting:
                    line.waiting.remove(waiter)
                    raise _busy(route.lane)
            waiter.woken.acquire()  # its message is on its way, and has a deadline of its own

    def _carry(self, route: Route, line: _Line, carrier: _Waiter) -> None:
        batch, carrier.carries = carrier.carries, []
        answers: list[Answer] = []
        try:
            answers = self._round_trip(route, [waiter.read for waiter in batch])
        except Problem as problem:
            answers = [refusal(problem)] * len(batch)
        except REDIS_DOWN as error:
            answers = [refusal(redis_unavailable(error))] * len(batch)
        finally:
            with self._lock:
                line.travelling, line.carried = line.travelling - 1, line.carried - len(batch)
                self._send_off(route, line)
                if not (line.travelling or line.waiting):
                    self._crowds[route] = self._lines.pop(route).crowd
            answers = answers or [refusal(_busy(route.lane))] * len(batch)
            for waiter, answer in zip(batch, answers, strict=True):
                waiter.answer = answer
                waiter.woken.release()

    def _require_worker(self, lane: str) -> None:
        if not self._staffing[lane] or time.monotonic() - self._counted > POLL_SECONDS:
            self._staffing, self._counted = self.broker.staffing(), time.monotonic()
        if not self._staffing[lane]:
            raise _nobody(lane)

    def _round_trip(self, route: Route, reads: list[Read]) -> list[Answer]:
        reply, start, resend_at = reply_name(), time.monotonic(), 0.0
        message = task_message(READ_TASK, route.lane, reply, reads, route.heavy)
        while (waited := time.monotonic() - start) < DEADLINE_SECONDS:
            self._require_worker(route.lane)
            with self.broker.redis.pipeline(transaction=False) as calls:
                if waited >= resend_at:
                    calls.lpush(route.lane, message)
                    resend_at = 2 * waited + (
                        HEAVY_RESEND_SECONDS if route.heavy else RESEND_SECONDS
                    )
                if popped := calls.blpop([reply], POLL_SECONDS).execute()[-1]:
                    return msgpack.unpackb(popped[1])
        raise _busy(route.lane)
