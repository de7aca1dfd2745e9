"""A table of cells, from CSV or a workbook, as rows with named and typed fields."""

import marshal
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import compress, dropwhile, islice
from typing import IO, Any, NamedTuple

from senserec.api.field_names import is_prose, is_title
from senserec.errors import Problem
from senserec.reading import headers
from senserec.reading.blocks import Block, Blocks
from senserec.reading.columns import KEYS, Columns, Convert, Survey, as_written
from senserec.reading.delimited import Lines
from senserec.reading.guards import SQL_NULL, exact_name, unwrap
from senserec.reading.json_rows import Rows
from senserec.reading.options import ReadOptions
from senserec.reading.spellings import TOTAL

HEAD_LINES = 30  # the header is sought among these
BLANK_LINES = 1_000  # that may stand among them
SURVEY_CELLS = 20_000  # held in memory at a time


@dataclass(frozen=True)
class Header:
    rank: tuple[bool, bool, bool, int, int]
    line: int
    names: list[str]

    @property
    def names_the_fields(self) -> bool:
        return not self.rank[0]


def find_header(lines: Lines, kind: str, options: ReadOptions) -> Header | None:
    with closing(lines):
        later = dropwhile(lambda line: line[0] < (options.header_line or 0), lines)
        named = ((n, headers.names_in(_narrow(cells))) for n, cells in islice(later, BLANK_LINES))
        head = list(islice((line for line in named if line[1]), HEAD_LINES))
    if options.columns and head:
        names = [name.strip() for name in options.columns.split(",")]
        misfits = sum(len(cells) != len(names) for _, cells in head)
        return Header((False, False, False, misfits, 0), options.header_line or 0, names)
    places = range(min(len(head), 1 if options.header_line else HEAD_LINES))
    found = (Header(headers.header_rank(head, at, kind, options), *head[at]) for at in places)
    return min(found, key=lambda header: header.rank, default=None)


def _narrow(cells: Any) -> Any:
    return cells if isinstance(cells, ValueError) else cells[: headers.COLUMNS + 1]


class Chunk(NamedTuple):
    """Some lines by column, in which form they are cleaned and surveyed fastest."""

    numbers: list[int]
    columns: list[list[Any]]
    refused: dict[int, ValueError]

    def packed(self) -> bytes:
        """Version 2 does not look for repeated objects, which is most of what pickle spends."""
        reasons = {number: str(reason) for number, reason in self.refused.items()}
        return marshal.dumps((self.numbers, self.columns, reasons), 2)

    @classmethod
    def unpacked(cls, packed: bytes) -> "Chunk":
        numbers, columns, reasons = marshal.loads(packed)
        return cls(numbers, columns, {number: ValueError(why) for number, why in reasons.items()})


class Table:
    """`delimiter` is None for a sheet, whose rows leave out their last empty cells.

    The lines are parsed once, for the survey of their columns, and then wait in `spool`.
    """

    def __init__(
        self,
        lines: Lines,
        spool: IO[bytes],
        header: Header,
        delimiter: str | None,
        kind: str,
        options: ReadOptions,
        known: Sequence[str],
    ) -> None:
        self._lines, self._header, self._delimiter = lines, header, delimiter
        self._spool, self._sizes = spool, list[int]()  # the bytes of each chunk there
        self._wrapped: set[int] = set()  # columns with a cell that is written as `="007"`
        names = header.names
        fields = headers.fields_of(names, kind, options, known)
        self.notes = [f"The header is on line {header.line}."] * (header.line > 1)
        self.notes += [
            f"Column {names[at]!r} is read as `{field}`."
            for field, at in headers.roles(names, kind, options).items()
            if headers.plain(names[at]) != field
        ]
        unread = [name[:40] for at, name in enumerate(names) if name and at not in fields.values()]
        if unread and kind in headers.FEEDBACK:
            self.notes.append(f"These columns are not read: {', '.join(map(repr, unread[:20]))}.")

        def place(column: str) -> int:
            return fields[column] if column in fields else headers.position(column, names)

        kept = set(map(place, options.text))
        split = {place(given.partition("=")[0]): given.partition("=")[2] for given in options.split}
        # The fields that describe a product, which the rows of its variants leave empty.
        self.described = [f for f in fields if kind == "documents" and (is_title(f) or is_prose(f))]
        self.undescribed = False  # whether any row leaves one of them empty
        surveys = self._survey(fields)
        columns = Columns(surveys.values(), options, delimiter == ",")

        def converter(field: str, at: int) -> Convert:
            survey = surveys[field]
            if at in kept:
                return as_written
            if field in KEYS and field in headers.REQUIRED[kind]:
                return columns.key(survey)
            if kind in headers.FEEDBACK and field in ("rating", "value", "timestamp"):
                return columns.timestamp(survey) if field == "timestamp" else columns.number(survey)
            if kind == "events" and field in ("visit", "answer"):
                return columns.key(survey)
            if at in split or (kind, field) == ("queries", "relevant"):
                return columns.listed(survey, split.get(at, ""))
            if kind != "documents" or at in self._wrapped:
                return as_written
            return columns.any(survey, exact_name(names[at]) is not None)

        self._readers = [(field, at, converter(field, at)) for field, at in fields.items()]
        self.notes += columns.notes

    def _chunk(self, lines: list[tuple[int, Any]]) -> Chunk:
        """Those of the lines that hold anything, stripped and as wide as the header."""
        names, width = self._header.names, len(self._header.names)
        refused, whole = {}, {}
        for number, cells in lines:
            if type(cells) is list and len(cells) != width:
                cells = self._fitted([_stripped(cell) for cell in cells], width)
            if type(cells) is list:
                whole[number] = cells
            else:
                refused[number] = cells
        columns = [self._cleaned(*pair) for pair in enumerate(zip(*whole.values(), strict=True))]
        numbers = [*whole]
        if columns and ("" in columns[0] or names[0] in columns[0]):
            skipped = ("",) * width, tuple(names)
            kept = [cells not in skipped for cells in zip(*columns, strict=True)]
            numbers, *columns = ([*compress(each, kept)] for each in (numbers, *columns))
        return Chunk(numbers, columns, refused)

    def _cleaned(self, at: int, column: Sequence[Any]) -> list[Any]:
        if self._delimiter is None:
            return [*map(_stripped, column)]
        cells = [*map(str.strip, column)]
        if SQL_NULL in cells or '="' in "".join(cells):
            return [self._bare(at, cell) for cell in cells]
        return cells

    def _bare(self, at: int, cell: str) -> str:
        if (inner := unwrap(cell)) is not cell:
            self._wrapped.add(at)
        return "" if cell == SQL_NULL else inner

    def _fitted(self, cells: list[Any], width: int) -> list[Any] | ValueError:
        extra = cells[width:]
        if cells[:width] == self._header.names:
            return cells[:width]
        blank = cells.count("") == len(cells)
        if blank or (extra.count("") == len(extra) and (extra or self._delimiter is None)):
            return cells[:width] + [""] * (width - len(cells))
        reason = f"the header has {width} cells, and this row has {len(cells)}"
        if extra and self._delimiter:
            reason += f"; a value that holds {self._delimiter!r} needs quotes around it"
        return ValueError(reason)

    def _survey(self, fields: dict[str, int]) -> dict[str, Survey]:
        surveys = {field: Survey(field) for field in fields}
        with closing(self._lines):
            body = dropwhile(lambda line: line[0] <= self._header.line, self._lines)
            while lines := list(islice(body, SURVEY_CELLS // len(self._header.names))):
                if (chunk := self._chunk(lines)).numbers or chunk.refused:
                    self._sizes.append(self._spool.write(chunk.packed()))
                for field, at in fields.items() if chunk.numbers else ():
                    surveys[field].add(chunk.numbers, chunk.columns[at])
                    self.undescribed |= field in self.described and "" in chunk.columns[at]
        return surveys

    def blocks(self) -> Blocks:
        self._spool.seek(0)
        for place, size in enumerate(self._sizes, 1):
            numbers, cells, refused = Chunk.unpacked(self._spool.read(size))
            is_last = place == len(self._sizes) and max(numbers, default=0) > max(
                refused, default=0
            )
            if is_last and _is_total([column[-1] for column in cells]):
                refused[numbers[-1]] = ValueError("it looks like a row of totals")
            block = Block(
                numbers, {f: cells[at] if cells else () for f, at, _ in self._readers}, refused
            )
            yield block.sifted(
                {f: block.converted(f, convert, [""]) for f, _, convert in self._readers}
            )

    def rows(self) -> Rows:
        for block in self.blocks():
            yield from block.rows()


def _stripped(cell: Any) -> Any:
    return cell.strip() if type(cell) is str else cell


def _is_total(cells: Sequence[Any]) -> bool:
    words = [cell for cell in map(as_written, cells) if any(map(str.isalpha, cell))]
    return len(words) == 1 and "" in cells and bool(TOTAL.fullmatch(words[0]))


def no_header(options: ReadOptions) -> Problem:
    where = f" from line {options.header_line} on" if options.header_line else ""
    return Problem("empty_file", f"The file is empty{where}.", 400)
