"""Settings for a collection that gives none, from its rows."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from senserec import limits
from senserec.api.field_names import ID_FIELD, TITLE_FIELDS, is_prose, is_title, words_of
from senserec.api.fields import clean_id
from senserec.api.scale import Scale
from senserec.api.settings import DEFAULT_SCALE, SlotKind

PHRASE_FIELDS = {"keywords", "subject"}
PROSE_WORDS = 5  # names and categories are shorter than this on average
# Links, dates and numbers written as text say nothing of a subject, and nor do these fields.
_CODE = re.compile(
    r"https?://\S*(, ?https?:.*)?|/\S*|[\d\s.,:+/TZ-]*|\S+\.(jpe?g|png|gif|webp|pdf|svg)"
)
_HOUSEKEEPING = re.compile(
    r"(.* )?(lang|locale|currency|layout|template|permalink|unit)|(language|country) code|hide"
    r"|variants .*|(option|attribute) ?\d+ name"
)
SAMPLE_CHARACTERS = 500
SAMPLE_VALUES, SAMPLE_FIELDS = 1_000, 1_000  # these bound memory, however many rows come
CONSTANT_ROWS = 5  # fewer may share one value by chance

USUAL_SCALES = [
    Scale(min=0, max=1, like=1),
    Scale(min=-1, max=1, like=1),
    DEFAULT_SCALE,
    Scale(min=0, max=10, like=7),
    Scale(min=0, max=20, like=14),
    Scale(min=0, max=100, like=70),
]
FEW_RATINGS = 20
# People use the upper part of a scale most. If under a tenth of the ratings lie past the end of a
# narrower scale, they are slips; if they lie far past it, even under a third are.
STRAY_SHARE, FAR_STRAY_SHARE = 0.1, 0.3


def named_fields(settings: dict[str, Any]) -> list[str]:
    """The fields that a collection's settings name, whose case a file's headers take."""
    return [name for name in (*settings.get("slots", ()), settings.get("label")) if name]


def _texts_in(field: str, value: Any, depth: int = 1) -> Iterator[tuple[str, str]]:
    """(path, text) for every text that is not blank, also within lists and objects."""
    if type(value) is str:
        if value and not value.isspace():
            yield field, value
    elif depth < limits.NESTING and isinstance(value, list | dict):
        parts = value.items() if isinstance(value, dict) else ((None, part) for part in value)
        for name, part in parts:
            yield from _texts_in(field if name is None else f"{field}.{name}", part, depth + 1)


class FieldSamples:
    """Some of the texts in each field of documents, except the fields in `known`."""

    def __init__(self, known: Collection[str] = (), most: int = SAMPLE_VALUES) -> None:
        self._most = most
        self._texts: dict[str, list[str]] = defaultdict(list)
        self._varied: set[str] = set()
        self._rows = Counter[str]()
        self._finished = {"id", *known}

    def add(self, document: Mapping[str, Any]) -> None:
        if self._finished.issuperset(document) or len(self._rows) > SAMPLE_FIELDS:
            return
        for field, value in document.items():
            if field in self._finished or value is None or value == "":
                continue
            self._rows[field] += 1
            constant = False  # then it is watched to the end, since the file may be sorted by it
            for path, text in _texts_in(field, value):
                if path not in self._texts and len(self._texts) >= SAMPLE_FIELDS:
                    continue
                texts, text = self._texts[path], text[:SAMPLE_CHARACTERS]
                if texts and text != texts[0]:
                    self._varied.add(path)
                constant |= path not in self._varied
                if len(texts) < self._most:
                    texts.append(text)
            if self._rows[field] >= self._most and not constant:
                self._finished.add(field)

    def _kind(self, field: str, whole: bool) -> SlotKind | None:
        texts, words = self._texts[field], words_of(field)
        if _HOUSEKEEPING.fullmatch(words):
            return None
        if is_title(field):
            return "title"
        if words.rpartition(" ")[2] == "sku":  # people search for these
            return "tags"
        codes = sum(bool(_CODE.fullmatch(text)) for text in texts)
        if ID_FIELD.fullmatch(field.rpartition(".")[2]) or codes > len(texts) / 2:
            return None
        if is_prose(field) or words in PHRASE_FIELDS:
            return "text"
        if whole and field not in self._varied and len(texts) >= CONSTANT_ROWS:
            return None
        long = sum(len(text.split()) for text in texts) >= PROSE_WORDS * len(texts)
        return "text" if long else "tags"

    def slots(self, label: str | None = None, whole: bool = True) -> dict[str, SlotKind]:
        """Unless these were a `whole` catalogue, a field with one value may yet have others."""
        slots: dict[str, SlotKind] = {}
        for field in self._texts:
            with suppress(ValueError):
                if (kind := self._kind(field, whole)) and (field != label or kind == "title"):
                    slots[clean_id(field)] = kind
        kept = sorted(slots, key=lambda field: slots[field] == "tags")[: limits.SLOTS]
        # The first title is the one that is shown.
        ordered = sorted(slots, key=lambda field: field.lower() not in TITLE_FIELDS)
        return {field: slots[field] for field in ordered if field in kept}


def infer_slots(documents: Iterable[Any], label: str | None = None) -> dict[str, SlotKind]:
    samples = FieldSamples()
    for document in documents:
        if isinstance(document, dict):
            samples.add(document)
    return samples.slots(label)


def is_rating(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e9


def _fits(scale: Scale, ratings: Counter[float]) -> bool:
    """Whether the scale holds the ratings, but for strays."""
    inside = [value for value in ratings if scale.min <= value <= scale.max]
    strays = [value for value in ratings if not scale.min <= value <= scale.max]
    share = sum(ratings[value] for value in strays) / ratings.total()
    if scale.min < 0 and min(inside, default=0) >= 0:
        return False
    if share <= 0.01:
        return True
    # With one value only, or none in the upper half, nothing speaks for this scale.
    if max(inside, default=0) <= scale.max / 2 or (len(inside) < 2 and scale.max == 1):
        return False
    if scale.max == 1:
        thumbs = min(inside) >= 0 and -1 in strays and ratings[-1] > 1
        return share <= STRAY_SHARE and not thumbs
    if all(value > 2 * scale.max or value < 0 for value in strays) and scale.max <= 10:
        # One value that stands apart from several others is a code for "no answer", such as 99.
        code = len(strays) == 1 and len(inside) >= 3 and strays[0] > 0
        return code or share <= FAR_STRAY_SHARE
    return share <= STRAY_SHARE


def scale_for(ratings: Counter[float]) -> Scale | None:
    """The narrowest usual scale for ratings with these counts. A stray value never widens it."""
    if not ratings:
        return None
    few = ratings.total() < FEW_RATINGS
    if few and 0 < min(ratings) <= max(ratings) <= 1:
        return DEFAULT_SCALE  # a lone 1 is more often one star than a like
    if scale := next((scale for scale in USUAL_SCALES if _fits(scale, ratings)), None):
        return scale
    values = sorted(ratings.elements())
    low, high = values[len(values) // 100], values[-1 - len(values) // 100]
    if few and max(high, -low) > USUAL_SCALES[-1].max:
        return DEFAULT_SCALE
    return Scale(min=min(0, math.floor(low)), max=max(1, math.ceil(high)))


def infer_scale(rows: Iterable[Any]) -> Scale | None:
    given: Iterable[Any] = (row.get("rating") for row in rows if isinstance(row, dict))
    return scale_for(Counter(filter(is_rating, given)))
