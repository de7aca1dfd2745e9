"""Cutting any number of packed rows into batches in the order of their users, with little memory.

Feedback is stored by user. A batch of neighbouring users changes a few pages of the database, where
a batch in the order of a file changes a page for each row, once the tables are large.
"""

from array import array
from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import numpy as np

# So much is sorted in memory at a time, and then waits on disk. More misses the processor's cache.
RUN_ROWS, RUN_BYTES = 25_000, 4 << 20


class _Run(NamedTuple):
    """By row, in the order of their users."""

    users: np.ndarray  # each one's number
    numbers: np.ndarray
    sizes: np.ndarray


class SortedByUser:
    """A user's rows keep their order, and so do all the rows if they fit into one batch.

    They also stay in one batch if they fit, since an event that is repeated in a later request is
    taken for the same one, sent again.
    """

    def __init__(self, batch_rows: int, batch_bytes: int) -> None:
        self._batch_rows, self._batch_bytes = batch_rows, batch_bytes
        self._users, self._numbers, self._rows = list[str](), list[int](), list[bytes]()
        self._bytes = 0
        self._file: IO[bytes] | None = None
        self._runs: list[_Run] = []
        self._known, self._counter = dict[str, int](), count()

    def add(self, users: Sequence[str], numbers: Sequence[int], rows: Sequence[bytes]) -> None:
        self._users += users
        self._numbers += numbers
        self._rows += rows
        self._bytes += sum(map(len, rows))
        if len(self._rows) >= RUN_ROWS or self._bytes >= RUN_BYTES:
            self._write_run()

    def _write_run(self) -> IO[bytes]:
        users, rows, size = self._users, self._rows, len(self._rows)
        order = sorted(range(size), key=users.__getitem__)
        self._file = self._file or TemporaryFile()  # noqa: SIM115
        self._file.write(b"".join(map(rows.__getitem__, order)))
        columns = map(self._known.setdefault, users, self._counter), self._numbers, map(len, rows)
        places = np.array(order, np.int32)
        self._runs.append(_Run(*(np.fromiter(each, np.uint32, size)[places] for each in columns)))
        self._users, self._numbers, self._rows, self._bytes = [], [], [], 0
        return self._file

    def _cuts(self) -> np.ndarray:
        """(batches + 1, runs): the row of each run at which each batch begins."""
        ranks = np.empty(next(self._counter), np.uint32)
        ranks[[self._known[user] for user in sorted(self._known)]] = np.arange(len(self._known))
        self._known.clear()
        users = np.concatenate([ranks[run.users] for run in self._runs])
        order = np.argsort(users, kind="stable")
        sizes = np.concatenate([run.sizes for run in self._runs])
        firsts, at = np.cumsum([0, *(len(run.sizes) for run in self._runs)]), 0
        cuts = [firsts[:-1]]
        while len(rows := order[at : at + self._batch_rows]):
            rows = rows[: sizes[rows].cumsum().searchsorted(self._batch_bytes) + 1]
            if (end := at + len(rows)) < len(order):
                rows = rows[: users[rows].searchsorted(users[order[end]]) or None]
            runs = firsts.searchsorted(rows, "right") - 1
            cuts.append(cuts[-1] + np.bincount(runs, minlength=len(self._runs)))
            at += len(rows)
        return np.array(cuts) - firsts[:-1]

    def batches(self) -> Iterator[tuple[Sequence[int], bytes]]:
        """The numbers of some rows, and those rows end to end. Call it once, at the end."""
        if (
            not self._runs
            and len(self._rows) <= self._batch_rows
            and self._bytes <= self._batch_bytes
        ):
            yield from [(self._numbers, b"".join(self._rows))] if self._rows else ()
            return
        with self._write_run() as file:
            cuts = self._cuts()
            places = np.cumsum([0, *(int(run.sizes.sum()) for run in self._runs)]).tolist()
            for firsts, ends in pairwise(cuts.tolist()):
                numbers, parts = array("I"), []
                for at, (run, first, end) in enumerate(zip(self._runs, firsts, ends, strict=True)):
                    numbers.frombytes(run.numbers[first:end].tobytes())
                    file.seek(places[at])
                    parts.append(file.read(run.sizes[first:end].sum()))
                    places[at] += len(parts[-1])
                yield numbers, b"".join(parts)

    def close(self) -> None:
        if self._file:
            self._file.close()
