"""The review of documents."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from senserec import limits
from senserec.api.inference import SAMPLE_FIELDS, FieldSamples
from senserec.api.rows import check_document, id_in
from senserec.api.vectors import check_vector, read_vector
from senserec.errors import Problem
from senserec.reading import headers
from senserec.review.losses import Losses
from senserec.review.review import Review, Stored, counted, quoted

NOTED_VALUES = 50  # of a field that is no slot: enough to tell text from codes
MEASURED_DOCUMENTS = 100


class DocumentReview(Review):
    setting = "slots"

    def __init__(self, *given: Any) -> None:
        super().__init__(*given)
        self._had_slots = bool(slots := self.settings.slots)
        self._samples = FieldSamples(slots, NOTED_VALUES) if slots else FieldSamples()
        self._stored = self.stored or Stored()
        self._losses = Losses(slots, self._stored, self.from_file)
        self._is_measuring = self._had_slots and self.lacks_settings
        self._lengths = Counter[int]()  # of vectors, while the settings do not say
        self.fields: set[str] = set()
        self.stale: list[str] = []  # the ids to prune, once it has concluded

    def _add(self, row: dict[str, Any]) -> None:
        if len(self.fields) < SAMPLE_FIELDS:
            self.fields.update(row)
        self._keys.append(hash(name := id_in(row, "id")))
        self._samples.add(row)
        if self._had_slots and not self.options.merge:
            self._losses.add(name, row)
        if self._is_measuring:
            self._measure(row)

    @property
    def lacks_settings(self) -> bool:
        settings = self.settings
        return not settings.slots or not (settings.dimensions or settings.vector_slot is None)

    def _measure(self, document: dict[str, Any]) -> None:
        with suppress(ValueError):
            self._lengths[len(read_vector(document.get(self.settings.vector_slot or "")))] += 1

    def _dimensions(self) -> dict[str, int]:
        """The commonest length among the vectors, those of some stored documents too."""
        some = list(islice(self._stored.ids(), MEASURED_DOCUMENTS))
        for document in self._stored.fetch(some, None):
            self._measure(document)
        return {"dimensions": self._lengths.most_common(1)[0][0]} if self._lengths else {}

    def inferred(self) -> dict[str, Any]:
        if self._had_slots and self.lacks_settings:
            return self._dimensions()
        slots = (
            {}
            if self._had_slots or self.options.merge
            else self._samples.slots(self.settings.label, self.from_file)
        )
        return {"slots": slots} if slots else {}

    def check(self, row: Any) -> tuple[Any, ...]:
        checked = check_document(row, self.settings.slots)
        if slot := self.settings.vector_slot:
            check_vector(row, slot, self.settings.dimensions)
        return (*checked, True) if self.options.merge else checked

    def _are_ratings(self) -> bool:
        """A user and a rating, but nothing to read. Reviews have text, and may be documents."""
        found = {headers.role_of(field, "ratings") for field in self.fields}
        slots = self._samples.slots().values()
        described = self._losses.indexed_rows or "title" in slots or "text" in slots
        return self.from_file and {"user", "rating"} <= found and not described

    def _lacking(self, ids: Iterable[str]) -> list[str]:
        keys, remaining, lacking = np.sort(self._keys), iter(ids), []
        while some := list(islice(remaining, limits.PAGE)):
            hashes = [*map(hash, some)]
            absent = keys.searchsorted(hashes, "left") == keys.searchsorted(hashes, "right")
            lacking += [name for name, gone in zip(some, absent, strict=True) if gone]
        return lacking

    def _pruning_dangers(self) -> list[str]:
        self.stale, dangers = self._lacking(self._stored.ids()), []
        if 2 * len(self.stale) > self._stored.count:
            whole = counted(self._stored.count, "document")
            dangers.append(f"Pruning would delete {len(self.stale):,} of the collection's {whole}.")
        elif self.stale and (unread := self.total - len(self._keys)):
            dangers.append(
                f"Pruning would delete {counted(len(self.stale), 'document')}, which may be"
                f" among the {counted(unread, 'row')} whose id cannot be read."
            )
        return dangers

    def _notes(self) -> list[str]:
        notes, spell = [], self.options.spell
        if repeats := self._repeats():
            outcome = "they apply in order" if self.options.merge else "the last one wins"
            notes.append(
                f"An id comes again in {counted(repeats, 'row')}, and {outcome}."
                + f" If that is the wrong column, use {spell('column', 'id=COLUMN')}."
                * self.from_file
            )
        texts = self._samples.slots(self.settings.label) if self._had_slots else {}
        if unindexed := [field for field in texts if field not in self.settings.slots]:
            notes.append(f"No slot indexes the text in {quoted(unindexed)}; it is only stored.")
        if self._keys and not self.settings.slots:
            notes.append("No field holds text to index, so the documents are only stored.")
        return notes

    def conclude(self) -> list[str]:
        spell, dangers, notes = self.options.spell, [], self._notes()
        if self._are_ratings():
            dangers.append("The rows look like ratings: import them as ratings instead.")
        if self._had_slots and not self.options.merge:
            lost, noted = self._losses.findings(self.fields)
            dangers, notes = lost + dangers, notes + noted
        ways = [f"To change only the given fields, use {spell('merge')}."] * self._losses.strips
        others = [field for field, kind in self._samples.slots().items() if kind != "tags"]
        if self._losses.strips and self.from_file and others:
            pair = f"{self._losses.most_lost}=COLUMN"
            ways.append(
                f"If {quoted(others)} hold that text, name them with {spell('column', pair)}."
            )
        dangers += self._pruning_dangers() if self.options.prune else []
        if dangers and not self.options.force:
            ways.append(f"To go on all the same, use {spell('force')}.")
            raise Problem(
                "destructive_import", " ".join([*dangers, "Nothing was imported.", *ways]), 409
            )
        return notes + [danger.replace(" would ", " will ") for danger in dangers]
