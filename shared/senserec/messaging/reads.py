"""What a read is, for the gateway that asks (`asking.py`) and the worker (`answering.py`)."""

import secrets
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import orjson

from senserec.errors import Problem, outcome

DEADLINE_SECONDS = 30
# A message of light reads takes a few milliseconds. One that takes this long has met something
# slow, such as a collection that must be loaded, and other messages stop waiting for it.
OVERTAKE_SECONDS = 0.05
# How many heavy reads a worker answers at once. With two, no single read holds up the others;
# more would only add to its peak of memory.
HEAVY_AT_ONCE = 2

Answer = tuple[int, bytes]  # status, JSON


class Read(NamedTuple):
    name: str
    collection: str
    body: bytes  # the request as JSON, for the worker to validate
    scope: bytes = b""  # a visitor's `Scope` as JSON. It is apart from all that a caller sends.


# Gives each read of a batch its result, in order: an answer that orjson can serialise, or the
# exception that refuses it. An exception that it raises refuses the whole batch.
# A batch is for one collection. Several threads may each be answering one.
Reader = Callable[[Sequence[Read]], Sequence[Any]]


def reply_name() -> str:
    """Of a new Redis list, for the answers to one message."""
    return f"senserec:reply:{secrets.token_hex(16)}"


def one_by_one(answer: Callable[[Read], Any]) -> Reader:
    """For reads that gain nothing from being answered together."""
    return lambda reads: [outcome(answer, read) for read in reads]


def refusal(problem: Problem) -> Answer:
    return problem.status, orjson.dumps(problem.document())
