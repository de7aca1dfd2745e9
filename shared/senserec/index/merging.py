"""Which segments to merge, so that there are few of them and dead rows do not pile up."""

from dataclasses import replace
from itertools import chain

import numpy as np

from senserec.index.amendments import join_amendments
from senserec.index.fields import Placed
from senserec.index.index import Index
from senserec.index.keys import find
from senserec.index.segment import MOST_FEATURES, MOST_ROWS, Segment, merge_segments
from senserec.ragged import bounds_of

# While writes go on, this many segments of like size make one, so that an import rewrites each
# document about twice. Once they pause, any two do.
BUSY_FAN_IN, QUIET_FAN_IN = 8, 2
LARGEST_SHARE = 2 / 3  # segments are of like size when none has more than this share of their cells
BUSY_GARBAGE, QUIET_GARBAGE = 0.5, 0.1  # the share of needless rows at which one is rewritten
MOST_CELLS = MOST_FEATURES  # bounds a merge's memory, and its number of features too
SMALL_CELLS = 1 << 13  # smaller segments all count as this size, since merging them costs nothing


def needed_rows(index: Index) -> np.ndarray:
    """A mask of the living rows, and of the tombstones that still hide an older row."""
    needed = index.alive.copy()
    for number, segment in enumerate(index.segments):
        if len(tombstones := np.flatnonzero(~segment.present)):
            rows, keys = index.starts[number] + tombstones, segment.id_keys[tombstones]
            is_latest = find(index.id_keys, index.starts, keys) == rows
            needed[rows] = is_latest & (find(index.id_keys, index.starts[: number + 1], keys) >= 0)
    return needed


def choose_merge(index: Index, quiet: bool) -> slice | None:
    """The next run of `index.segments` to merge, the cheapest kind first."""
    needed = needed_rows(index)
    rows = np.diff(bounds_of(needed)[index.starts])
    cells = np.diff(np.append(0, np.cumsum(index.cell_counts * needed))[index.starts])
    # An amendment counts as a row, and each of its values as a cell.
    for number, (_, (fields, amended)) in enumerate(index.placed_fields[: len(index.segments)]):
        rows[number] += (in_force := np.count_nonzero(amended >= 0))
        cells[number] += len(fields.row) * in_force // max(len(amended), 1)
    sizes, count = np.maximum(cells + rows, SMALL_CELLS), len(index.segments)
    for end in range(count, 0, -1):
        chosen = None
        for start in range(end - (QUIET_FAN_IN if quiet else BUSY_FAN_IN), -1, -1):
            run = slice(start, end)
            if rows[run].sum() > MOST_ROWS or cells[run].sum() > MOST_CELLS:
                break
            share = LARGEST_SHARE if quiet else 2 / BUSY_FAN_IN
            if sizes[run].max() <= share * sizes[run].sum():
                chosen = run
        if chosen:
            return chosen
    garbage = QUIET_GARBAGE if quiet else BUSY_GARBAGE
    for number, segment in enumerate(index.segments):
        if rows[number] <= (1 - garbage) * (len(segment) + len(segment.amendments)):
            return slice(number, number + 1)
    return None


def merge(index: Index, run: slice) -> list[Segment]:
    """What replaces the run: one segment, or none if it holds nothing that is needed."""
    first, end = index.starts[run.start], index.starts[run.stop]
    kept = needed_rows(index)[first:end]
    # A tombstone goes with the last row that it hides.
    tombstones = np.flatnonzero(kept & ~index.alive[first:end])
    keys = index.id_keys[first + tombstones]
    kept[tombstones] = find(index.id_keys, index.starts[: run.start + 1], keys) >= 0
    # An amendment joins its row if that is in the run, and else stays one.
    placed, segments = index.placed_fields[run], index.segments[run]
    within = [Placed(own, np.maximum(rows - first, -1)) for own, rows in chain(*placed)]
    before = [(rows >= 0) & (rows < first) for _, (_, rows) in placed]
    amendments = join_amendments([segment.amendments for segment in segments], before)
    if not (kept.any() or len(amendments)):
        return []
    return [replace(merge_segments(segments, kept, within), amendments=amendments)]


def settled(index: Index) -> Index:
    """With every merge done that a quiet index is due."""
    while run := choose_merge(index, quiet=True):
        segments = list(index.segments)
        segments[run] = merge(index, run)
        index = Index(segments, index)
    return index
