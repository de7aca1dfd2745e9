"""Files of documents, ratings or queries, in any supported format, as numbered rows."""

import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from senserec.errors import Problem
from senserec.reading import headers, records
from senserec.reading.blocks import Blocks, blocks_of
from senserec.reading.delimited import DELIMITERS, delimited_lines
from senserec.reading.json_rows import ROW_CHARACTERS, Rows, json_array, json_lines, oversized
from senserec.reading.options import Format, ReadOptions
from senserec.reading.sources import Source
from senserec.reading.tables import Table, find_header, no_header
from senserec.reading.variants import Variants

MARKS: dict[bytes, Format] = {b"PK\x03\x04": "xlsx", b"PAR1": "parquet"}
OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old xls workbook, or one with a password",
    b"%PDF": "PDF",
}


@dataclass
class Reading:
    """`rows` may be called again, for one pass at a time. `place` names a row by its number.

    `shows_its_end` says that the format would have told if the file had been cut short.
    """

    rows: Callable[[], Rows]
    place: Callable[[int], str] = "line {}".format
    notes: list[str] = field(default_factory=list)
    shows_its_end: bool = False
    by_column: Callable[[], Blocks] | None = None  # the same rows, if they come from a table

    def blocks(self, fields: Sequence[str]) -> Blocks:
        """The rows by column, with at least those of these fields that any of them has."""
        if self.by_column:
            yield from self.by_column()
            return
        with closing(self.rows()) as rows:
            yield from blocks_of(rows, fields)


def _spool(stack: ExitStack) -> IO[bytes]:
    return stack.enter_context(TemporaryFile())


def _format(source: Source, name: str) -> Format:
    with source.unpacked() as stream:
        mark = stream.read(4)
    if mark in MARKS:
        return MARKS[mark]
    if mark in OTHER_FORMATS:
        detail = f"The file is {OTHER_FORMATS[mark]}. Save it as xlsx, CSV or JSON Lines."
        raise Problem("unsupported_format", detail, 415)
    with source.text() as text:
        first, _, rest = text.read(ROW_CHARACTERS // 4).lstrip().partition("\n")
    if "\0" in first:
        raise source.wrong_encoding()
    suffix = name.lower().removesuffix(".gz").rpartition(".")[2]
    if suffix in ("csv", "tsv") or (
        first[:1] not in ("[", "{") and suffix not in ("json", "jsonl", "ndjson")
    ):
        return "csv"
    if first[:1] == "[":
        return "json"
    with suppress(ValueError, RecursionError):
        json.loads("" if oversized(first) else first)
        return "jsonl" if rest.strip() or suffix in ("jsonl", "ndjson") else "json"
    return "jsonl" if suffix in ("jsonl", "ndjson") else "json"


def _json(source: Source, form: Format) -> Reading:
    def rows() -> Rows:
        with source.text() as text:
            yield from json_lines(text) if form == "jsonl" else json_array(text)

    return Reading(rows) if form == "jsonl" else Reading(rows, "row {}".format, shows_its_end=True)


def _parquet(source: Source, stack: ExitStack) -> Reading:
    from senserec.reading.parquet import parquet_rows  # Arrow takes a while to import

    rows = partial(parquet_rows, source.seekable(stack), source)
    return Reading(rows, "row {}".format, shows_its_end=True)


def _change_rows(reading: Reading, change: Callable[[Any], Any]) -> None:
    unchanged = reading.rows

    def rows() -> Rows:
        with closing(unchanged()) as source:
            yield from ((number, change(row)) for number, row in source)

    reading.rows, reading.by_column = rows, None


def _name_fields(reading: Reading, kind: str, options: ReadOptions) -> None:
    with closing(reading.rows()) as rows:
        sample = (row for _, row in islice(rows, records.SAMPLE_ROWS))
        renamed = records.renaming(sample, kind, options)
    if renamed:
        _change_rows(reading, partial(records.rename, renamed=renamed, options=options))
        reading.notes += [f"Field {old!r} is read as `{new}`." for old, new in renamed.items()]


def _table(table: Table, stack: ExitStack) -> Reading:
    reading = Reading(table.rows, notes=table.notes, by_column=table.blocks)
    if not table.undescribed:
        return reading
    if (variants := Variants(table.rows, table.described, _spool(stack))).lines:
        reading.rows, reading.by_column = variants.rows, None
        reading.notes.append(
            "Rows that repeat an id and leave its title or text empty add variants to it:"
            f" {len(variants.lines):,}, from line {min(variants.lines)}."
        )
    return reading


def _delimited(
    source: Source, stack: ExitStack, form: Format, kind: str, known: Sequence[str]
) -> Table:
    options = source.options
    given = options.delimiter or "\t" * (form == "tsv")
    found = [
        (header, delimiter)
        for delimiter in ([given] if given else DELIMITERS)
        if (header := find_header(delimited_lines(source, delimiter), kind, options))
    ]
    if not found:
        raise no_header(options)
    header, delimiter = min(found, key=lambda pair: pair[0].rank)
    lines = delimited_lines(source, delimiter)
    try:
        return Table(lines, _spool(stack), header, delimiter, kind, options, known)
    except Problem as problem:
        if problem.code != "missing_column" or given or len(delimiter) == 1:
            raise
        parted = f"The cells seem to be parted as by {options.spell('delimiter', delimiter)}."
        raise Problem(problem.code, f"{problem.detail} {parted}") from None


def _sheet(source: Source, stack: ExitStack, kind: str, known: Sequence[str]) -> Table:
    from senserec.reading.workbook import Workbook  # openpyxl takes a while to import

    book, options = Workbook(source, stack), source.options

    def holds(name: str, kind: str) -> bool:
        header = find_header(book.lines(name), kind, options)
        return bool(header and header.names_the_fields)

    names = [name for name in book.names if name.casefold() == (options.sheet or "").casefold()]
    if not options.sheet:
        names = book.visible
        if len(names) > 1:
            names = [name for name in names if holds(name, kind)] or names
        if len(names) > 1 and kind == "documents":
            names = [name for name in names if not holds(name, "ratings")] or names
    if len(names) != 1:
        sheets = ", ".join(map(repr, book.names[:20]))
        detail = (
            f"The workbook's sheets are {sheets}. Choose with {options.spell('sheet', 'NAME')}."
        )
        raise Problem("ambiguous_file", detail)
    if not (header := find_header(book.lines(names[0]), kind, options)):
        raise no_header(options)
    table = Table(book.lines(names[0]), _spool(stack), header, None, kind, options, known)
    table.notes[:0] = [f"The sheet is {names[0]!r}."] * (len(book.names) > 1)
    return table


@contextmanager
def open_rows(
    file: IO[bytes],
    kind: str,
    options: ReadOptions,
    name: str = "",
    known: Sequence[str] = (),
    limit: int | None = None,
) -> Iterator[Reading]:
    """Read a file of documents, ratings or queries. Raises Problem if it is ambiguous.

    Headers take their case from the fields in `known`. `limit` bounds the unpacked bytes. The
    fields of JSON are renamed only in a file with a `name`, or as the options say.
    """
    with ExitStack() as stack:
        if not file.seekable():
            shutil.copyfileobj(file, file := _spool(stack))
        source = Source(file, options, limit)
        source.measure()
        form = options.format or _format(source, name)
        if form in ("json", "jsonl", "parquet"):
            reading = _parquet(source, stack) if form == "parquet" else _json(source, form)
            if name or options.column or options.shared:
                _name_fields(reading, kind, options)
        elif form == "xlsx":
            reading = _table(_sheet(source, stack, kind, known), stack)
        else:
            reading = _table(_delimited(source, stack, form, kind, known), stack)
        reading.shows_its_end |= form == "xlsx" or source.packed
        if options.type and kind != "events":
            raise Problem("invalid_request", f"{options.spell('type', 'NAME')} is only for events.")
        if kind in headers.FEEDBACK and (own := options.shared):
            _change_rows(reading, lambda row: own | row if type(row) is dict else row)
        yield reading


def _folder(path: Path, kind: str, options: ReadOptions) -> Reading:
    from senserec.reading.folders import Folder  # its parsers take a while to import

    if kind != "documents":
        raise Problem(
            "unsupported_format", f"A folder holds documents. Name a file of {kind}.", 415
        )
    folder = Folder(path, options)
    reading = Reading(folder.rows, lambda number: folder.names[number - 1])
    if folder.others:
        reading.notes.append(
            f"Files that are not Markdown, HTML or text are left out: {folder.others:,}."
        )
    if options.column:
        _name_fields(reading, kind, options)
    return reading


@contextmanager
def open_path(
    path: Path, kind: str, options: ReadOptions, known: Sequence[str] = ()
) -> Iterator[Reading]:
    """As `open_rows`, for a file or a folder of pages."""
    if path.is_dir():
        yield _folder(path, kind, options)
        return
    with path.open("rb") as file, open_rows(file, kind, options, path.name, known) as reading:
        yield reading


def read_file(path: Path, kind: str, options: ReadOptions | None = None) -> Rows:
    """`kind` is documents, ratings, events or queries. Documents may also come from a folder."""
    try:
        with open_path(Path(path), kind, options or ReadOptions()) as reading:
            yield from reading.rows()
    except Problem as problem:
        raise Problem(problem.code, f"{path}: {problem.detail}", problem.status) from None
