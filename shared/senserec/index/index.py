"""An index: some segments, oldest first, seen as one."""

from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from senserec.index.fields import Placed, Values
from senserec.index.keys import Lookup, find, text_keys
from senserec.index.postings import Cells, Postings, for_kernels, read_cells
from senserec.index.segment import COUNT_BITS, Segment, make_tombstones
from senserec.index.vectors import Vectors
from senserec.index.vocabulary import Numbering, Vocabulary, number_features
from senserec.ragged import bounds_of, gather
from senserec.terms.features import GROUPS, without_group

Model = TypeVar("Model")
Part = TypeVar("Part")

# By part of an index, by model and by function. An entry goes when its part or model does.
_derived: WeakKeyDictionary[Any, WeakKeyDictionary[Any, dict[Any, Any]]] = WeakKeyDictionary()


def _kept(part: Any, model: Any) -> dict[Any, Any]:
    return _derived.setdefault(part, WeakKeyDictionary()).setdefault(model, {})


def derived(part: Part, model: Model, compute: Callable[[Part, Model], Any]) -> Any:
    """`compute(part, model)`, done once. So a write costs only what its own segment does."""
    if compute not in (kept := _kept(part, model)):
        kept[compute] = compute(part, model)
    return kept[compute]


class _Layer(NamedTuple):
    """What a segment adds to the older ones. It holds for as long as those stay."""

    numbering: Numbering
    hidden: np.ndarray  # the older rows that it replaces or deletes
    lost: tuple[np.ndarray, np.ndarray]  # their features, and how many of them have each
    amended: np.ndarray  # for each of its amendments, the older row, or -1


class Index:
    """It never changes, so threads may share it; a write makes another from the same segments.

    Rows and features are numbered within one index only. What names them everywhere is their keys.
    """

    def __init__(self, segments: Sequence[Segment] = (), earlier: "Index | None" = None) -> None:
        """`earlier` spares the work for the oldest segments, as far as it has the same ones."""
        self.segments = list(segments)
        self._parts = parts = self.segments or [make_tombstones([])]
        self.starts = bounds_of([len(segment) for segment in parts])
        self._starts = self.starts.tolist()
        self.id_keys = np.concatenate([segment.id_keys for segment in parts])
        self.alive = np.concatenate([segment.present for segment in parts])
        self._layers: list[_Layer] = []
        for number, segment in enumerate(parts):
            if earlier is not None and earlier._parts[number : number + 1] == [segment]:
                self._layers.append(earlier._layers[number])
            else:
                earlier = None
                self._layers.append(self._lay(segment))
            self.alive[self._layers[-1].hidden] = False
        self.size = int(np.count_nonzero(self.alive))  # living documents
        self.vocabulary = Vocabulary(parts, [layer.numbering for layer in self._layers], self.size)
        for features, counts in (layer.lost for layer in self._layers):
            self.vocabulary.frequency[features] -= counts

    def _lay(self, segment: Segment) -> _Layer:
        older = self._layers
        hidden = find(self.id_keys, self.starts[: len(older) + 1], segment.id_keys)
        hidden = np.sort(hidden[hidden >= 0])
        lost = [np.empty(0, np.int32)]
        for number in np.unique(self.starts.searchsorted(hidden, "right") - 1).tolist():
            first, end = hidden.searchsorted(self.starts[number : number + 2])
            at, _ = gather(self._parts[number].bounds, hidden[first:end] - self.starts[number])
            lost.append(
                older[number].numbering.numbers[self._parts[number].cells[at] >> COUNT_BITS]
            )
        features, counts = np.unique(np.concatenate(lost), return_counts=True)
        numbering = number_features(segment, [layer.numbering for layer in older])
        amended = find(self.id_keys, self.starts[: len(older) + 1], segment.amendments.id_keys)
        return _Layer(numbering, hidden, (features, counts.astype(np.int32)), amended)

    def seen_as(self, segments: list[Segment], vocabulary: Vocabulary) -> "Index":
        """With stand-ins that have the same rows and features."""
        view = copy(self)
        view.segments, view._parts, view.vocabulary = segments, segments or self._parts, vocabulary
        return view

    def __len__(self) -> int:
        """The number of rows, dead ones too."""
        return len(self.alive)

    def rows(self, ids: Iterable[str]) -> np.ndarray:
        """Each living document's row (int32), or -1."""
        return self.rows_of_keys(text_keys(ids))

    def rows_of_keys(self, keys: np.ndarray) -> np.ndarray:
        rows = find(self.id_keys, self.starts, keys)
        if self.size < len(self):
            rows[~self.alive[rows]] = -1
        return rows

    def ids(self, rows: np.ndarray) -> list[str]:
        found, starts, views = [], self._starts, self._id_views
        for row in rows.tolist():
            number = bisect(starts, row) - 1
            (text, bounds), own = views[number], row - starts[number]
            found.append(str(text[bounds[own] : bounds[own + 1]], "utf-8"))
        return found

    @cached_property
    def _id_views(self) -> list[tuple[memoryview, memoryview]]:
        return [segment.ids.views for segment in self._parts]

    def title(self, row: int) -> str:
        """Empty if the document has none."""
        number = bisect(self._starts, row) - 1
        titles = self._parts[number].titles
        return "" if titles is None else titles[row - self._starts[number]]

    @cached_property
    def postings(self) -> Any:
        """Each segment's `Postings`, for kernels. They hold dead rows too."""
        return for_kernels(list(map(Postings.of, self._parts, self._starts)))

    @cached_property
    def cells(self) -> Any:
        """Each segment's `Cells`, for kernels."""
        pairs = zip(self._parts, self._layers, strict=True)
        return for_kernels([Cells(s.bounds, s.cells, at.numbering.numbers) for s, at in pairs])

    def counts(self, rows: np.ndarray, weights: np.ndarray | None = None) -> Vectors:
        """These rows' bags, by feature. Features whose `weights` (float32) are 0 are left out."""
        weights = self.vocabulary.idf if weights is None else weights
        rows = rows.astype(np.int32, copy=False)
        return Vectors(*read_cells(self.cells, self.starts, rows, weights))

    @cached_property
    def cell_counts(self) -> np.ndarray:
        """How many features each row has."""
        return np.concatenate([np.diff(segment.bounds) for segment in self._parts])

    @cached_property
    def having(self) -> np.ndarray:
        """(GROUPS,): how many living documents have some feature of each group."""
        having = np.zeros(GROUPS, np.int64)
        for segment, alive in zip(
            self._parts, np.split(self.alive, self.starts[1:-1]), strict=True
        ):
            lengths = segment.lengths if alive.all() else segment.lengths[:, alive]
            having += np.array([*map(np.count_nonzero, lengths)])[segment.length_places]
        return having

    def within(self, rows: np.ndarray, cells: float) -> np.ndarray:
        """The first of `rows`, until their bags have this many cells."""
        return rows[: np.cumsum(self.cell_counts[rows]).searchsorted(cells) + 1]

    def chunks(self, rows: np.ndarray, cells: int = 1 << 18) -> list[np.ndarray]:
        """`rows` in runs whose vectors are small enough to stay in the processor's cache."""
        run = np.cumsum(self.cell_counts[rows]) // cells
        return np.split(rows, np.flatnonzero(np.diff(run)) + 1)

    @cached_property
    def placed_fields(self) -> list[tuple[Placed, Placed]]:
        """Each segment's `fields` and its amendments, with the living rows that they hold for."""
        rows, placed = np.arange(len(self) + 1, dtype=np.int32), []
        rows[np.append(~self.alive, True)] = -1
        for number, segment in reversed(list(enumerate(self._parts))):
            amended = rows[self._layers[number].amended]
            rows[amended] = -1  # so the older segments hold nothing for these
            own = Placed(segment.fields, rows[self._starts[number] : self._starts[number + 1]])
            placed.append((own, Placed(segment.amendments.fields, amended)))
        return placed[::-1]

    @cached_property
    def _all_fields(self) -> list[Placed]:
        living = np.where(self.alive, np.arange(len(self), dtype=np.int32), np.int32(-1))
        slots = map(
            Placed, (s.slot_fields for s in self._parts), np.split(living, self.starts[1:-1])
        )
        first, *others = chain(slots, *self.placed_fields)
        return [first, *(each for each in others if len(each.fields.row))]

    def field_names(self) -> Iterator[str]:
        """Of the stored fields. They may repeat, and some may be only in dead rows."""
        return (name for each in self._all_fields for name in each.fields.names)

    def field(self, name: str) -> Values:
        """A stored field's values in the living rows."""
        parts = [each.named(name) for each in self._all_fields]
        return Values(*map(np.concatenate, zip(*parts, strict=True)))

    def by_row(self, model: Model, compute: Callable[[Segment, Model], np.ndarray]) -> np.ndarray:
        """What `compute` gives for each segment, joined on its last axis, which is by row.

        Callers share it. See `derived`.
        """
        if compute not in (kept := _kept(self, model)):
            whole = np.concatenate([derived(each, model, compute) for each in self._parts], -1)
            # Segments keep views of the whole, so that nothing is held twice.
            parts = np.split(whole, self.starts[1:-1], -1)
            for segment, part in zip(self._parts, parts, strict=True):
                _kept(segment, model)[compute] = part
            kept[compute] = whole
        return kept[compute]

    def _by_feature(self, model: Lookup, compute: Callable[[Numbering, Lookup], Any]) -> np.ndarray:
        return np.concatenate([derived(at.numbering, model, compute) for at in self._layers])

    def document_places(self, documents: Lookup) -> np.ndarray:
        """Each row's place in a model, or -1."""
        return self.by_row(documents, document_places)

    def feature_places(self, features: Lookup) -> np.ndarray:
        """Each feature's place in a model of features, or -1."""
        return self._by_feature(features, _feature_places)

    def term_places(self, terms: Lookup) -> np.ndarray:
        """The place of each feature's term in a model of terms, or -1."""
        return self._by_feature(terms, _term_places)


def document_places(segment: Segment, documents: Lookup) -> np.ndarray:
    return documents.find(segment.id_keys)


def _feature_places(numbering: Numbering, features: Lookup) -> np.ndarray:
    return features.find(numbering.keys)


def _term_places(numbering: Numbering, terms: Lookup) -> np.ndarray:
    return terms.find(without_group(numbering.keys))
