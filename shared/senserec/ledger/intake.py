"""Cutting a request's rows into batches, and counting those that are refused."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgpack

from senserec import limits
from senserec.errors import Problem
from senserec.reading.blocks import Block
from senserec.sorting import SortedByUser

# A batch takes a stage up to a fifth of a second, which is all that small work waits behind.
BATCH_ROWS = {
    "tag": 2_500,
    "index": 2_500,
    "remove": 1_000,
    "rate": 5_000,
    "record": 5_000,
    "stream": 5_000,
    "unrate": 5_000,
    "batch": 20,
}
BATCH_BYTES = 2_000_000
NETWORK_BATCH_BYTES = 100_000  # of documents for the encoder's network, which is far slower
EVENT_BATCH_ROWS = 10_000  # of an import; 5,000 cost as much for each row, and 20,000 a tenth more
# Work is interactive up to a tenth of a batch's rows, and up to this size.
SMALL_SHARE, SMALL_BYTES = 10, 50_000


def is_bulk(action: str, rows: int, size: int) -> bool:
    many = rows * SMALL_SHARE > BATCH_ROWS.get(action, SMALL_SHARE)
    return rows > 1 and (many or size > SMALL_BYTES)


class Batch(NamedTuple):
    size: int
    content: bytes  # msgpack: a list of rows, each led by its number in the request


@dataclass
class Intake:
    action: str
    batches: list[Batch] = field(default_factory=list)
    rejected: int = 0
    errors: list[dict[str, Any]] = field(default_factory=list)
    filename: str | None = None  # of the file that the rows came from

    @property
    def accepted(self) -> int:
        return sum(batch.size for batch in self.batches)

    @property
    def bytes(self) -> int:
        return sum(len(batch.content) for batch in self.batches)

    @property
    def bulk(self) -> bool:
        return is_bulk(self.action, self.accepted, self.bytes)

    def refuse(self, number: int, reason: ValueError) -> None:
        self.rejected += 1
        if len(self.errors) < limits.REPORTED_ROWS:
            self.errors.append({"row": number, "reason": str(reason)})


def _too_many_rows() -> Problem:
    detail = f"A request may hold {limits.REQUEST_ROWS} rows. Send the rest in another."
    return Problem("too_many_rows", detail, 413)


def take_in(
    action: str,
    rows: Iterable[tuple[int, Any]],
    check: Callable[[Any], tuple[Any, ...]] = tuple,
    most: int = 0,
    for_network: bool = False,
) -> Intake:
    """`check` gives a row's values, or raises ValueError. A row may itself be a ValueError.

    `most` is the number of rows in a batch, where the action's own will not do.
    """
    intake, packer = Intake(action), msgpack.Packer()
    packed: list[bytes] = []
    size, most = 0, most or BATCH_ROWS.get(action, 1)
    most_bytes = NETWORK_BATCH_BYTES if for_network and action == "tag" else BATCH_BYTES

    def close_batch() -> None:
        content = packer.pack_array_header(len(packed)) + b"".join(packed)
        intake.batches.append(Batch(len(packed), content))
        packed.clear()

    for seen, (number, row) in enumerate(rows):
        if seen == limits.REQUEST_ROWS:
            raise _too_many_rows()
        try:
            if isinstance(row, ValueError):
                raise row
            packed.append(packer.pack((number, *check(row))))
        except ValueError as reason:
            intake.refuse(number, reason)
            continue
        size += len(packed[-1])
        if len(packed) == most or size >= most_bytes:
            close_batch()
            size = 0
    if packed:
        close_batch()
    return intake


def take_in_events(checked: Iterable[Block]) -> Intake:
    """Each batch holds the events of neighbouring users."""
    intake, packer, seen = Intake("record"), msgpack.Packer(), 0
    with closing(SortedByUser(EVENT_BATCH_ROWS, BATCH_BYTES)) as rows:
        for numbers, columns, refused in checked:
            if (seen := seen + len(numbers) + len(refused)) > limits.REQUEST_ROWS:
                raise _too_many_rows()
            for number in sorted(refused):
                intake.refuse(number, refused[number])
            values = zip(numbers, *columns.values(), strict=True)
            rows.add(columns["user"], numbers, [*map(packer.pack, values)])
        for numbers, packed in rows.batches():
            intake.batches.append(
                Batch(len(numbers), packer.pack_array_header(len(numbers)) + packed)
            )
    return intake


def one_row(action: str, *values: Any) -> Intake:
    return take_in(action, [(1, values)])
