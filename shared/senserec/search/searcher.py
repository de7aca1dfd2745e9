"""An index with what search derives from it. A write makes another, so that must be cheap."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from senserec.index.index import Index, derived
from senserec.index.keys import Lookup
from senserec.index.segment import Segment
from senserec.index.vectors import Vectors
from senserec.index.weights import NAME_WEIGHT, VIEWS, TermSpace
from senserec.search.lookup import tables_of
from senserec.terms.features import Kind, View, group_weights
from senserec.terms.glossary import NO_GLOSSARY, Glossary
from senserec.terms.languages import CODES, Languages
from senserec.terms.synonyms import Synonyms, synonyms_of

# What the default method matches: stems and senses, and tags as wholes.
MATCHED: View = {
    "text": {Kind.WORD: 1, Kind.SENSE: 1},
    "title": {Kind.WORD: NAME_WEIGHT},
    "tags": {Kind.WORD: NAME_WEIGHT, Kind.TAG: NAME_WEIGHT},
}

Slots = tuple[tuple[str, str], ...]
# From a model, a space and some rows' counts in it, to something for each of those rows.
RowFunction = Callable[[Any, TermSpace, Vectors], np.ndarray]


@dataclass(frozen=True)
class _Lengths:
    """Each row's number of words. Equal ones share their results in the cache of `derived`."""

    slots: Slots

    def __call__(self, segment: Segment, _: Any) -> np.ndarray:
        weights = group_weights(dict(self.slots), VIEWS["terms"])
        lengths = np.zeros(len(segment), np.float32)
        for group in np.flatnonzero(weights):
            lengths += weights[group] * segment.lengths[segment.length_places[group]]
        return lengths


@dataclass(frozen=True)
class _Sweep:
    function: RowFunction
    slots: Slots
    view: str

    def __call__(self, segment: Segment, model: Any) -> np.ndarray:
        space = TermSpace(Index([segment]), dict(self.slots), VIEWS[self.view])
        chunks = space.index.chunks(np.arange(len(segment)))
        return np.concatenate([self.function(model, space, space.counts(rows)) for rows in chunks])


class Searcher:
    """Threads may share it. `lsi` and `clusters` hold each view's model, if it is fitted."""

    def __init__(
        self,
        index: Index,
        slots: Mapping[str, str],
        lsi: Mapping[str, Any],
        clusters: Mapping[str, Any],
        synonyms: Sequence[Sequence[str]] = (),
        audience: tuple[Lookup, np.ndarray] | None = None,
        glossary: Glossary = NO_GLOSSARY,
    ) -> None:
        """`audience` has some documents and the amount of feedback on each, and one more."""
        self._synonyms, self._audience, self.glossary = synonyms, audience, glossary
        self.index, self.slots, self.lsi, self.clusters = index, slots, lsi, clusters
        self.group_weights = group_weights(slots, MATCHED)
        self.title_slots = np.flatnonzero([kind == "title" for kind in slots.values()])
        self.has_tags = "tags" in slots.values()
        self.narrower: dict[int, np.ndarray] = {}  # by synset; see `namesakes.py`
        self._derived: dict[tuple[Any, str], Any] = {}

    @cached_property
    def lengths(self) -> np.ndarray:
        return self.index.by_row(_Lengths, _Lengths(tuple(self.slots.items())))

    @cached_property
    def mean_length(self) -> float:
        total = self.lengths.sum(dtype=np.float64, where=self.index.alive)
        return max(float(total) / max(self.index.size, 1), 1.0)

    @cached_property
    def spellings(self) -> Any:
        return tables_of(self.index)

    @cached_property
    def row_languages(self) -> np.ndarray:
        """Places in CODES."""
        return np.concatenate([np.empty(0, np.uint8), *(s.languages for s in self.index.segments)])

    @cached_property
    def languages(self) -> Languages:
        rows = self.row_languages
        living = rows[self.index.alive] if rows.any() else rows[:1]  # most are all in English
        return Languages.of(np.bincount(living, minlength=len(CODES)))

    @cached_property
    def synonyms(self) -> Synonyms:
        return synonyms_of(self._synonyms, self.languages.main)

    @cached_property
    def popularity(self) -> np.ndarray:
        """By row, from 0 to 255 on a scale of logarithms. It is empty without feedback."""
        if self._audience is None or not self._audience[1][:-1].any():
            return np.empty(0, np.uint8)
        documents, counts = self._audience
        logs = np.log1p(np.append(np.maximum(counts[:-1], 0), 0))
        return np.rint(255 * logs / logs.max()).astype(np.uint8)[
            self.index.document_places(documents)
        ]

    def derived(self, build: Callable[["Searcher", str], Any], view: str) -> Any:
        """`build(self, view)`, kept. It must hold no reference to the searcher."""
        if (build, view) not in self._derived:
            self._derived.setdefault((build, view), build(self, view))
        return self._derived[build, view]

    def space(self, view: str) -> TermSpace:
        return self.derived(_space, view)

    def sweep(self, view: str, model: Any, function: RowFunction) -> list[np.ndarray]:
        """For each segment, what `function` gives for all its rows. It is kept with the segment.

        This reads every bag, so the default method never asks for it. `function` must not use the
        space's frequencies, which are those of one segment.
        """
        sweep = _Sweep(function, tuple(self.slots.items()), view)
        return [derived(segment, model, sweep) for segment in self.index.segments]


def _space(searcher: Searcher, view: str) -> TermSpace:
    return TermSpace(searcher.index, searcher.slots, VIEWS[view])
