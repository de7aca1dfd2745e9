"""What a column holds, judged from all of its cells, and how each cell is then read."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

import orjson

from senserec.api.field_names import ID_FIELD, TITLE_FIELDS, is_prose, is_title
from senserec.errors import Problem
from senserec.reading import dates, lists, spellings
from senserec.reading.guards import unguard
from senserec.reading.options import ReadOptions

# Takes a cell that is not empty. None is an absent value; ValueError refuses the row.
Convert = Callable[[Any], Any]

KEYS = {"id", "user", "document"}
NUMBER_SHAPES = ("number", "number?", "point", "comma")
DATE_SHAPES = ("date", "date?", "day-first", "month-first", "iso")
SERIAL_DAYS = 20_000, 80_000  # the years 1954 to 2119 in a spreadsheet; one day of 1970 as epoch
PROSE_SHARE = 0.2  # of cells that are long; a column with more is not one of lists
SAMPLE_LISTS = 500  # cells with a comma, and with a semicolon, that are kept to judge them by
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")
_EPOCH_TIME = re.compile(r"[1-9][0-9]{8,12}")
_ONES = str.maketrans("023456789", "1" * 9)
_FLOAT_ID = re.compile(r"\d+\.0")
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
DATE_FIELD = re.compile(
    r"(?i:(.*[_ -])?(date|timestamp|published|released|created|updated|added)([_ -].*)?)|.*Date"
)


def always_text(field: str) -> bool:
    return field in KEYS or field.lower() in TITLE_FIELDS or bool(ID_FIELD.fullmatch(field))


def _shape(cell: str) -> str:
    return spellings.shape(cell) if unguard(cell) is cell else "text"


def _joined(cells: Sequence[Any]) -> str:
    """Parted by NULs. Only a workbook has cells that are not text."""
    with suppress(TypeError):
        return "\0".join(cells)
    return "\0".join(map(str, cells))


def _patterns(cells: Sequence[Any]) -> list[str]:
    """The distinct cells that are not empty, with 1 for each digit, but `o` for a leading 0."""
    text = f"\0{_joined(cells)}"
    if text.count("\0") > len(cells):
        return [text]
    return [*filter(None, {*text.replace("\x000", "\0o").translate(_ONES).split("\0")})]


class Survey:
    """How many of a column's values have each shape, and the first line with each."""

    def __init__(self, field: str) -> None:
        self.field = field
        self._dated = bool(DATE_FIELD.fullmatch(field))
        self.shapes = Counter[str]()
        self.examples: dict[str, tuple[int, str]] = {}
        self.time_shapes: set[str] = set()  # of the stretches of it: number, iso or other
        self.samples: dict[str, list[str]] = {",": [], ";": []}
        self._shape: Callable[[str], str] = _shape
        if field in KEYS:
            self._shape = lambda cell: "float id" if _FLOAT_ID.fullmatch(cell) else "text"

    def add(self, numbers: Sequence[int], cells: Sequence[Any]) -> None:
        if self.field in KEYS and "." not in _joined(cells):
            self.shapes["text"] += len(cells) - cells.count("")
            return
        # Nearly every rating has a time of its own, but they differ only in their digits.
        patterns = _patterns(cells) if self._dated else []
        for shape, usual in (("number", _EPOCH_TIME), ("iso", dates.ISO)) if self._dated else ():
            if all(map(usual.fullmatch, patterns)):
                self.shapes[shape] += len({*cells} - {""})
                self.time_shapes |= {shape} if patterns else set()
                return
        self.time_shapes.add("other")
        first_lines = dict(zip(reversed(cells), reversed(numbers), strict=True))
        first_lines.pop("", None)
        for cell, number in first_lines.items():
            shape = self._shape(cell) if type(cell) is str else "number"
            if self._dated and shape in NUMBER_SHAPES and _is_serial(cell):
                self._count("serial", number, cell)
            self._count(shape, number, cell)

    def _count(self, shape: str, number: int, cell: Any) -> None:
        self.shapes[shape] += 1
        if shape in self.samples and self.shapes[shape] <= SAMPLE_LISTS:
            self.samples[shape].append(cell[:1_000])
        if shape not in self.examples or number < self.examples[shape][0]:
            self.examples[shape] = number, str(cell)

    def count(self, *shapes: str) -> int:
        return sum(self.shapes[shape] for shape in shapes)

    def mostly(self, *shapes: str) -> bool:
        return 2 * self.count(*shapes) > self.shapes.total() - self.count("missing", "serial")

    def example(self, *shapes: str) -> str:
        number, cell = min(self.examples[shape] for shape in shapes if shape in self.examples)
        return f"{cell[:40]!r} (line {number}, column {self.field[:40]!r})"


def _is_serial(cell: Any) -> bool:
    days = re.fullmatch(r"(\d{5})([.,]\d+)?", str(cell))
    return bool(days and SERIAL_DAYS[0] < int(days[1]) < SERIAL_DAYS[1])


def as_written(cell: Any) -> str:
    return cell if type(cell) is str else str(cell).upper() if type(cell) is bool else str(cell)


def _text(cell: Any, always: bool = False) -> str:
    return unguard(as_written(cell), always)


def _key(cell: Any) -> str:
    if type(cell) is not str:
        return as_written(cell)
    if "E" in cell and _ROUNDED.fullmatch(cell):
        raise ValueError(f"a spreadsheet has rounded the id to {cell}; format the column as text")
    return unguard(cell, True) if cell[0] == "'" else cell


def _exact(cell: Any) -> Any:
    if type(cell) is not str:
        return cell
    with suppress(ValueError):
        return orjson.loads(cell.lower() if cell in ("TRUE", "FALSE") else cell)
    return unguard(cell)


def _structured(cell: Any) -> Any:
    text = as_written(cell)
    found = lists.literal(text) if text[0] in "[{" else None
    return _text(cell) if found is None else found


def _lenient(read: Callable[[str], Any], cell: Any) -> Any:
    """A value in a column of numbers, dates or truths. What is none of them stays text."""
    if type(cell) is not str:
        return cell
    if (value := read(cell)) is not None:
        return value
    return None if spellings.shape(cell) == "missing" else unguard(cell)


def _number(field: str, decimal: str, cell: Any) -> float | None:
    # Most events have no value. A rating that failed, though, must not pass for a view.
    if field == "value" and type(cell) is str and spellings.shape(cell) == "missing":
        return None
    value = spellings.number(cell, decimal) if type(cell) is str else cell
    if value is None or type(value) is bool or not math.isfinite(value):
        raise ValueError(f"the {field} {as_written(cell)[:40]!r} is not a number")
    return value


def _list_mark(survey: Survey) -> str | None:
    """What parts the items, if the column holds lists."""
    field, samples = survey.field, survey.samples
    if is_prose(field) or survey.count("prose") > PROSE_SHARE * survey.shapes.total():
        return None
    # A comma may stand within an item, so it needs to be far commoner than the other marks.
    if survey.count(",") > 10 * survey.count("|", ";") and lists.parted_by_commas(
        field, samples[","]
    ):
        return ","
    if survey.count(";") > survey.count("|"):
        return ";" if lists.parted_by_semicolons(field, samples[";"]) else None
    return "|" if survey.count("|") else None


class Columns:
    """Settles what the columns of one table hold. `notes` tells the user what was decided."""

    def __init__(
        self, surveys: Iterable[Survey], options: ReadOptions, comma_delimited: bool
    ) -> None:
        self._surveys = [survey for survey in surveys if not always_text(survey.field)]
        self._options, self._comma_delimited = options, comma_delimited
        self.notes: list[str] = []

    def _settle(self, survey: Survey, doubt: str, option: str, choices: tuple[str, str]) -> str:
        """The spelling that the user names, or that the column shows, or the rest of the file."""
        if (given := getattr(self._options, option)) in choices:
            return given
        shown = [choice for choice in choices if survey.count(choice)]
        unsure = [doubt] * bool(survey.count(doubt))
        if len(shown) == 1 or not (shown or unsure):
            return (*shown, *choices)[0]
        if not shown:
            family = NUMBER_SHAPES if option == "decimal" else DATE_SHAPES
            alike = [other for other in self._surveys if other.mostly(*family)]
            elsewhere = [choice for choice in choices if any(s.count(choice) for s in alike)]
            # A program that writes decimal commas does not also put commas between cells.
            if not elsewhere and self._comma_delimited and option == "decimal":
                elsewhere = ["point"] * ("," not in survey.examples[doubt][1])
            if len(elsewhere) == 1:
                return elsewhere[0]
        cause = " and ".join(survey.example(shape) for shape in shown or unsure)
        cause += " are written in different ways" if shown else " can be read in two ways"
        ways = " or ".join(self._options.spell(option, choice) for choice in choices)
        keep = f", or keep it with {self._options.spell('text', survey.field[:40])}"
        keep *= survey.field not in ("rating", "timestamp", "value")
        raise Problem("ambiguous_file", f"{cause}. Say which with {ways}{keep}.")

    def _decimal(self, survey: Survey) -> str:
        return self._settle(survey, "number?", "decimal", ("point", "comma"))

    def _order(self, survey: Survey) -> str:
        return self._settle(survey, "date?", "dates", ("day-first", "month-first"))

    def number(self, survey: Survey) -> Convert:
        return lru_cache(1024, typed=True)(partial(_number, survey.field, self._decimal(survey)))

    def timestamp(self, survey: Survey) -> Convert:
        decimal, order, options = self._decimal(survey), self._order(survey), self._options
        if survey.mostly("serial") and options.dates not in ("serial", "epoch"):
            raise Problem(
                "ambiguous_file",
                f"{survey.example('serial')} may be a spreadsheet's count of days. Say which with"
                f" {options.spell('dates', 'serial')} or {options.spell('dates', 'epoch')},"
                " which keeps the number.",
            )

        if survey.time_shapes in ({"number"}, {"iso"}):
            return int if "number" in survey.time_shapes else str

        def convert(cell: Any) -> Any:
            if _EPOCH_TIME.fullmatch(text := as_written(cell)):
                return int(text)
            if dates.ISO.fullmatch(text):
                return text
            if len(text) == 8 and options.dates != "epoch" and _COMPACT_DATE.fullmatch(text):
                return text
            if (value := spellings.number(text, decimal) if type(cell) is str else cell) is None:
                return _lenient(partial(dates.iso_date, order=order), text)
            return dates.serial_date(value) or text if options.dates == "serial" else value

        return convert

    def key(self, survey: Survey) -> Convert:
        if not survey.count("float id") or survey.count("text"):
            return _key
        self._note(survey, "holds whole numbers, so 12.0 is read as 12")
        return lambda cell: cell.removesuffix(".0")

    def listed(self, survey: Survey, separator: str = "") -> Convert:
        if not separator and survey.mostly("json"):
            return _structured
        marks = "|;" if survey.count("|", ";") else "|,"
        separator = separator or max(marks, key=survey.count)
        return lambda cell: lists.items(_text(cell), separator)

    def any(self, survey: Survey, exact: bool) -> Convert:
        """For a field of a document."""
        if exact:
            return _exact
        if always_text(survey.field):
            return partial(_text, always=True)
        if is_title(survey.field):
            return _text
        if survey.mostly("serial") and self._options.dates != "epoch":
            return self.timestamp(survey)
        if survey.mostly(*NUMBER_SHAPES) and not survey.count("code"):
            if survey.count("text", "prose"):
                self.notes.append(
                    f"{survey.example('text', 'prose')} is not a number: it stays text."
                )
            return partial(_lenient, partial(spellings.number, decimal=self._decimal(survey)))
        if survey.mostly(*DATE_SHAPES):
            return partial(_lenient, partial(dates.iso_date, order=self._order(survey)))
        if survey.mostly("truth"):
            return partial(_lenient, lambda cell: {"true": True, "false": False}.get(cell.lower()))
        if survey.mostly("json"):
            return _structured
        if mark := _list_mark(survey):
            self._note(survey, "is read as lists")
            return self.listed(survey, mark)
        return _text

    def _note(self, survey: Survey, finding: str) -> None:
        keep = self._options.spell("text", survey.field)
        self.notes.append(f"Column {survey.field!r} {finding}; {keep} keeps it as written.")
