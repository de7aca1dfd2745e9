"""An index as it would be if its documents had nothing in some slots.

It shares the bags and postings of the whole one. Hidden features keep their numbers, and seem to be
in no living document.
"""

from collections.abc import Collection
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from senserec.index.index import Index, derived
from senserec.index.segment import Segment
from senserec.index.spellings import without_slots
from senserec.terms.features import slot_of


@dataclass(frozen=True)
class _Hide:
    """Equal ones share their results in the cache of `derived`."""

    slots: int  # a bit for each
    titles: bool
    tables: frozenset[str]

    def __call__(self, segment: Segment, _: Any) -> Segment:
        return replace(
            segment,
            title_spellings=without_slots(segment.title_spellings, self.slots),
            other_spellings=without_slots(segment.other_spellings, self.slots),
            titles=None if self.titles else segment.titles,
            embeddings={n: each for n, each in segment.embeddings.items() if n not in self.tables},
        )


def hiding(index: Index, slots: Collection[int], titles: bool, tables: Collection[str]) -> Index:
    """Without these slots, and the `titles` and `tables` of dense vectors that are made of them."""
    hide = _Hide(sum(1 << slot for slot in slots), titles, frozenset(tables))
    vocabulary = copy(index.vocabulary)
    is_shown = ~np.isin(slot_of(vocabulary.groups), list(slots))
    vocabulary.idf = index.vocabulary.idf * is_shown
    vocabulary.frequency = index.vocabulary.frequency * is_shown
    return index.seen_as([derived(each, _Hide, hide) for each in index.segments], vocabulary)
