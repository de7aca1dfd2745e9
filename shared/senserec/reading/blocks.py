"""Some thousands of rows by column, in which form they are converted and checked fastest."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, compress, islice, repeat
from operator import itemgetter
from typing import Any, NamedTuple

BLOCK_ROWS = 5_000
_CONTAINERS = {dict, list}


class Block(NamedTuple):
    numbers: Sequence[int]
    columns: dict[str, Sequence[Any]]  # by field, with None where a row lacks it
    refused: dict[int, ValueError]  # other rows, by number

    def converted(
        self, field: str, convert: Callable[[Any], Any], blanks: Sequence[Any]
    ) -> list[Any]:
        """A column's values, with None for a cell that is one of `blanks`.

        A row whose cell raises ValueError is added to `refused`: call `sifted` after the last.
        """
        cells = self.columns[field]
        with suppress(ValueError):
            if not any(blank in cells for blank in blanks):
                return [*map(convert, cells)]
        values: list[Any] = []
        for number, cell in zip(self.numbers, cells, strict=True):
            try:
                values.append(None if cell in blanks else convert(cell))
            except ValueError as reason:
                values.append(None)
                self.refused.setdefault(number, reason.with_traceback(None))
        return values

    def sifted(self, columns: dict[str, Sequence[Any]]) -> "Block":
        """With these columns, less the rows that have been refused."""
        if not self.refused:
            return self._replace(columns=columns)
        kept = [number not in self.refused for number in self.numbers]
        columns = {field: [*compress(column, kept)] for field, column in columns.items()}
        return Block([*compress(self.numbers, kept)], columns, self.refused)

    def records(self) -> list[dict[str, Any]]:
        """The rows that are not refused, each with only the fields that it has."""
        cells = (
            zip(*self.columns.values(), strict=True) if self.columns else ([] for _ in self.numbers)
        )
        records = [*map(dict, map(zip, repeat([*self.columns]), cells))]
        for field, column in self.columns.items():
            if None in column:
                for record, value in zip(records, column, strict=True):
                    if value is None:
                        del record[field]
        return records

    def rows(self) -> Iterable[tuple[int, Any]]:
        whole = zip(self.numbers, self.records(), strict=True)
        return (
            sorted(chain(whole, self.refused.items()), key=itemgetter(0)) if self.refused else whole
        )


Blocks = Generator[Block, None, None]


def _cells(
    rows: Iterator[tuple[int, Any]], fields: Sequence[str], refused: dict[int, ValueError]
) -> Iterator[tuple[Any, ...]]:
    for number, row in islice(rows, BLOCK_ROWS):
        if type(row) is dict:
            cells = number, *map(row.get, fields)
            if not _CONTAINERS.isdisjoint(map(type, cells)):  # refused later, and maybe large
                cells = tuple([] if type(cell) in _CONTAINERS else cell for cell in cells)
            yield cells
        elif isinstance(row, ValueError):
            refused[number] = row
        else:
            refused[number] = ValueError("a row must be a JSON object")


def blocks_of(rows: Iterable[tuple[int, Any]], fields: Sequence[str]) -> Blocks:
    """Of numbered rows, only these fields, which are for single values."""
    remaining = iter(rows)
    while True:
        refused: dict[int, ValueError] = {}
        if not (cells := [*_cells(remaining, fields, refused)]) and not refused:
            return
        numbers, *columns = [*zip(*cells, strict=True)] or [()] * (1 + len(fields))
        yield Block(numbers, dict(zip(fields, columns, strict=True)), refused)
