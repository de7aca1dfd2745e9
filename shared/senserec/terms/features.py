"""What the index counts, and the 63-bit keys that name it in every segment and model.

A *term* is a stem, a synset, a word of a title, a tag or a label. A *group* is one kind of term in
one slot. A *feature* is a term in a group: the stem "shark" in `summary`.

    feature key = | family: 3 bits | hash of the text: 52 bits | slot: 5 bits | kind: 3 bits |
                  |<------------------ term key ------------->|<---------- group ---------->|

So in the order of their keys, the features of one term stand side by side.
"""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from itertools import repeat
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

KIND_BITS, GROUP_BITS, HASH_BITS = 3, 8, 52
GROUPS = 1 << GROUP_BITS


class Kind(IntEnum):
    WORD = 0  # the stem of a word, in a slot of any kind
    SENSE = 1  # a synset in a text slot, by name
    UNSENSED = 2  # in a text slot, the stem of a word as far as it has no sure synset
    TOKEN = 3  # a word of a title slot, as it is written
    TAG = 4  # a whole value of a tags slot
    LABEL = 5  # the document's category, which is in no bag; its slot number is 0


# For each kind of slot, the weight of each kind of feature. What is left out weighs nothing.
View = Mapping[str, Mapping[Kind, float]]

# The two bags of Semeraro et al. (2007), which share their titles and tags.
BAG_OF_WORDS: View = {"text": {Kind.WORD: 1}, "title": {Kind.TOKEN: 1}, "tags": {Kind.TAG: 1}}
BAG_OF_SYNSETS: View = {**BAG_OF_WORDS, "text": {Kind.SENSE: 1, Kind.UNSENSED: 1}}


def group_of(slot: int, kind: Kind) -> int:
    return slot << KIND_BITS | kind


def slot_of(group: np.ndarray) -> np.ndarray:
    return group >> KIND_BITS


def kind_of(group: np.ndarray) -> np.ndarray:
    return group & (1 << KIND_BITS) - 1


def group_weights(slots: Mapping[str, str], view: View) -> np.ndarray:
    """(GROUPS,) float32: the view, laid over a collection's slots."""
    weights = np.zeros(GROUPS, np.float32)
    for slot, slot_kind in enumerate(slots.values()):
        for kind, weight in view.get(slot_kind, {}).items():
            weights[group_of(slot, kind)] = weight
    return weights


_FAMILIES = [(0 if kind == Kind.UNSENSED else kind) << HASH_BITS for kind in Kind]


def _key(kind: Kind, hashed: Any) -> Any:
    return (_FAMILIES[kind] | hashed >> 64 - HASH_BITS) << GROUP_BITS


def term_key(kind: Kind, text: str) -> int:
    """A feature's key with a group of 0. A stem is one term, whether WORD or UNSENSED."""
    return _key(kind, xxh3_64_intdigest(text.encode("utf-8", "replace")))


def term_keys(kind: Kind, texts: Sequence[str]) -> np.ndarray:
    encoded = map(str.encode, texts, repeat("utf-8"), repeat("replace"))
    return _key(kind, np.fromiter(map(xxh3_64_intdigest, encoded), np.uint64)).view(np.int64)


def without_group(keys: np.ndarray) -> np.ndarray:
    """The term keys of features."""
    return keys & -GROUPS
