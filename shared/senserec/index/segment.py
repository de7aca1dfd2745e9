"""A segment: some documents' bags, by document and by feature. It never changes once made."""

from collections.abc import Mapping, Sequence
from dataclasses import field, replace

import numpy as np
from scipy import sparse

from senserec.index.amendments import Amendments, no_amendments
from senserec.index.embeddings import Tables, join_tables
from senserec.index.fields import Fields, Placed, join_fields, read_fields
from senserec.index.keys import last_of_each, text_keys
from senserec.index.spellings import Spellings, join_spellings, make_spellings
from senserec.index.titles import join_titles, read_titles
from senserec.ragged import Strings, bounds_of
from senserec.runtime.records import record
from senserec.terms.bags import COUNTS, Bags, Features, Spelt, Written, empty_bags
from senserec.terms.features import GROUPS
from senserec.terms.slots import Document

MOST_ROWS = 1 << 16  # so that a posting's row takes two bytes
COUNT_BITS = 8  # of a cell; the other 24 number its feature
MOST_FEATURES = 1 << 32 - COUNT_BITS


@record
class Segment:
    """Rows are in the order of their ids' keys. A row hides those of its id in older segments."""

    ids: Strings
    id_keys: np.ndarray  # int64
    present: np.ndarray  # bool; false for a tombstone, which only hides
    features: Features
    # By document: row `r` owns `cells[bounds[r]:bounds[r + 1]]`, each a feature and a count.
    bounds: np.ndarray  # int32
    cells: np.ndarray  # uint32
    # By feature: `f` is in rows `posting_rows[posting_bounds[f]:posting_bounds[f + 1]]`.
    posting_bounds: np.ndarray  # int32
    posting_rows: np.ndarray  # uint16, ascending within a feature
    posting_counts: np.ndarray  # uint8, as places in COUNTS
    # Row `r` has `lengths[length_places[g], r]` occurrences of the features of group `g`.
    length_places: np.ndarray  # (GROUPS,) uint8; 0, a row of zeros, for a group that is not here
    lengths: np.ndarray  # uint16
    slot_fields: Fields
    fields: Fields  # the other stored fields, which an amendment may replace
    languages: np.ndarray  # uint8, by row: places in `languages.CODES`
    title_spellings: Spellings
    other_spellings: Spellings
    titles: Strings | None = None  # by row, if any row has one
    embeddings: Tables = field(default_factory=dict)
    amendments: Amendments = field(default_factory=no_amendments)  # of older segments' rows

    def __len__(self) -> int:
        return len(self.id_keys)

    @property
    def bags(self) -> Bags:
        cells = self.cells.astype(np.uint8), (self.cells >> COUNT_BITS).view(np.int32), self.bounds
        shape = len(self), len(self.features.keys)
        return Bags(sparse.csr_array(cells, shape=shape), self.features)


def _lengths(bags: Bags) -> tuple[np.ndarray, np.ndarray]:
    groups, place = np.unique(bags.features.keys % GROUPS, return_inverse=True)
    places, counts = np.zeros(GROUPS, np.uint8), bags.counts
    places[groups] = 1 + np.arange(len(groups))
    cells = COUNTS[counts.data], (1 + place).astype(np.int32)[counts.indices], counts.indptr
    sums = sparse.csr_array(cells, shape=(counts.shape[0], 1 + len(groups))).toarray().T
    return places, np.minimum(np.ceil(sums), np.iinfo(np.uint16).max).astype(np.uint16, order="C")


def _assemble(
    ids: Strings,
    present: np.ndarray,
    keys: np.ndarray,
    bags: Bags,
    fields: tuple[Fields, Fields],
    written: tuple[np.ndarray, Spellings, Spellings],
) -> Segment:
    """Rows must be in the order of `keys`. Features that no row has are dropped."""
    assert len(keys) <= MOST_ROWS
    used = np.zeros(len(bags.features.keys), bool)
    used[bags.counts.indices] = True
    features, columns = bags.features, bags.counts.indices.astype(np.int32, copy=False)
    if not used.all():
        features, columns = features.take(np.flatnonzero(used)), bounds_of(used)[columns]
    assert len(features.keys) <= MOST_FEATURES
    bounds = bags.counts.indptr.astype(np.int32)
    counts = sparse.csr_array((bags.counts.data, columns, bounds), (len(keys), len(features.keys)))
    cells, inverted = columns.view(np.uint32) << COUNT_BITS | counts.data, counts.tocsc()
    postings = inverted.indptr.astype(np.int32), inverted.indices.astype(np.uint16), inverted.data
    rest = *postings, *_lengths(Bags(counts, features)), *fields, *written
    return Segment(ids, keys, present, features, bounds, cells, *rest)


def _written(bags: Bags, order: np.ndarray) -> tuple[np.ndarray, Spellings, Spellings]:
    """Of the documents in `order`."""
    size = bags.counts.shape[0]
    none = Spelt(
        Strings.of([]), np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.uint32)
    )
    languages, *spelt = bags.written or Written(np.zeros(size, np.uint8), none, none)
    rows = np.full(size, -1, np.int32)
    rows[order] = np.arange(len(order))
    titles, others = (make_spellings(own._replace(document=rows[own.document])) for own in spelt)
    return languages[order], titles, others


def make_segment(
    documents: Sequence[Document],
    bags: Bags,
    slots: Mapping[str, str] | None = None,
    present: bool = True,
) -> Segment:
    """Of two documents with one id, the later stays. With `slots`, their titles are kept."""
    ids = [document["id"] for document in documents]
    keys, order = last_of_each(text_keys(ids))
    stored = [documents[place] for place in order.tolist() if present]
    fields = read_fields(stored, slots or {}, True), read_fields(stored, slots or {}, False)
    ordered = bags._replace(counts=bags.counts[order])
    rows = Strings.of(ids).take(order), np.full(len(keys), present), keys
    segment = _assemble(*rows, ordered, fields, _written(bags, order))
    return replace(segment, titles=read_titles(documents, slots or {}, order))


def make_tombstones(ids: Sequence[str]) -> Segment:
    return make_segment([{"id": name} for name in ids], empty_bags(len(ids)), present=False)


def _join_bags(parts: Sequence[Bags]) -> Bags:
    """One under another. A feature keeps its first label."""
    every = np.concatenate([part.features.keys for part in parts])
    keys, first, columns = np.unique(every, return_index=True, return_inverse=True)
    terms = Strings.join([part.features.terms for part in parts]).take(first)
    labels = Strings.join([part.features.labels for part in parts]).take(first)
    firsts, widened = bounds_of([len(part.features.keys) for part in parts]), []
    for start, (counts, *_) in zip(firsts, parts, strict=False):
        cells = counts.data, columns[start:].astype(np.int32)[counts.indices], counts.indptr
        widened.append(sparse.csr_array(cells, shape=(counts.shape[0], len(keys))))
    return Bags(sparse.vstack(widened, format="csr"), Features(keys, terms, labels))


def merge_segments(
    segments: Sequence[Segment], kept: np.ndarray, fields: Sequence[Placed] | None = None
) -> Segment:
    """`kept` is a mask over their rows, end to end, which keeps at most one row of each id.

    `fields` are placed among those rows, and are the segments' own if they are left out. The result
    has no amendments.
    """
    keys = np.concatenate([segment.id_keys for segment in segments])
    order = np.flatnonzero(kept)[np.argsort(keys[kept])]
    new_rows = np.full(len(keys) + 1, -1, np.int32)  # the last is for a row of -1
    new_rows[order] = np.arange(len(order))
    moves = np.split(new_rows, bounds_of([len(segment) for segment in segments])[1:])[:-1]
    if fields is None:
        placed = [*map(Placed, (segment.fields for segment in segments), moves)]
    else:
        placed = [Placed(own, new_rows[rows]) for own, rows in fields]
    counts, features, _ = _join_bags([segment.bags for segment in segments])
    merged = _assemble(
        Strings.join([segment.ids for segment in segments]).take(order),
        np.concatenate([segment.present for segment in segments])[order],
        keys[order],
        Bags(counts[order], features),
        (
            join_fields([*map(Placed, (s.slot_fields for s in segments), moves)]),
            join_fields(placed),
        ),
        (
            np.concatenate([segment.languages for segment in segments])[order],
            join_spellings([segment.title_spellings for segment in segments], moves),
            join_spellings([segment.other_spellings for segment in segments], moves),
        ),
    )
    titles = join_titles([(segment.titles, len(segment)) for segment in segments], order)
    embeddings = join_tables([segment.embeddings for segment in segments], moves)
    return replace(merged, titles=titles, embeddings=embeddings)
