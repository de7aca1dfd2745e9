"""Finding the rows that have every word of a query, in one form or another.

A *probe* is one form of a word. A *variant* is one way to cut the query into words. The kernel
takes them as packed text, in which each probe starts with a byte of flags.
"""

from collections.abc import Iterable
from typing import Any

import numba
import numpy as np

from senserec.index.segment import MOST_ROWS
from senserec.index.spellings import word_starts
from senserec.search.lookup import word_span
from senserec.search.tiers import Tier

# How close a form is to what was typed. Each has the bits of those below it, so that the AND of a
# row's words is the least of them. A row's marks have these for any slot, and then for its titles.
NEAR, RESPELT, TYPED = 0b001, 0b011, 0b111
_IN_TITLES = 3
PREFIX, TITLES_ONLY = 8, 16
OPTIONAL = 32  # of a word that only a title must have
_NEW_WORD, _NEW_VARIANT = 64, 128


def _tier(marks: int) -> Tier:
    title, anywhere = marks >> _IN_TITLES, marks & TYPED
    by_title = {TYPED: Tier.IN_TITLE, RESPELT: Tier.RESPELT_TITLE, NEAR: Tier.NEAR_TITLE}
    by_any = {TYPED: Tier.ALL_TYPED, RESPELT: Tier.ALL_RESPELT, NEAR: Tier.ALL_NEAR}
    return max(by_title.get(title, Tier.NONE), by_any.get(anywhere, Tier.NONE))


_TIERS = np.array([_tier(marks) for marks in range(64)], np.uint8)


def pack_word(probes: Iterable[tuple[str, int]]) -> bytes:
    """From each form and its flags."""
    return b"".join(
        bytes([flags | (0 if number else _NEW_WORD)]) + form.encode() + b"\n"
        for number, (form, flags) in enumerate(probes)
    )


def pack_variant(words: Iterable[bytes]) -> bytes:
    packed = b"".join(words)
    return packed and bytes([packed[0] | _NEW_VARIANT]) + packed[1:]


@numba.njit(cache=True, nogil=True, inline="always")
def _runs(flags: np.ndarray, first: int, end: int, flag: int) -> list:
    return [at for at in range(first, end + 1) if at == end or flags[at] & flag]


@numba.njit(cache=True, nogil=True)
def covering(tables: Any, packed: bytes, near: int, allowed: np.ndarray) -> tuple:
    """The allowed rows that have all the words of a variant, by segment, and their tiers.

    `near` takes the place of ALL_NEAR. The rarest word goes first, and most queries end early.
    """
    text = np.frombuffer(packed, np.uint8)
    starts = word_starts(text)
    flags = text[starts[:-1]]
    variants = _runs(flags, 0, len(flags), _NEW_VARIANT)
    size = min(MOST_ROWS, len(allowed)) if len(flags) else 0
    held, marks, rows = np.zeros(size, np.uint8), np.zeros(size, np.uint8), np.empty(size, np.int32)
    spans = np.zeros((len(flags), 2, 2), np.int64)  # of each probe's rows, in each table
    found, tiers = [np.int32(0) for _ in range(0)], [np.uint8(0) for _ in range(0)]
    for number in range(0, len(tables), 2):
        first, postings = tables[number].first, (tables[number].rows, tables[number + 1].rows)
        for side in range(2):
            table = tables[number + side]
            for probe in range(len(flags)):
                if not (side and flags[probe] & TITLES_ONLY):
                    start, end = np.int64(starts[probe] + 1), np.int64(starts[probe + 1] - 1)
                    is_prefix = flags[probe] & PREFIX != 0
                    low, high = word_span(table, text, start, end, is_prefix)
                    spans[probe, side, 0], spans[probe, side, 1] = (
                        table.bounds[low],
                        table.bounds[high],
                    )
        for variant in range(len(variants) - 1):
            words = _runs(flags, variants[variant], variants[variant + 1], _NEW_WORD)
            costs, size = np.zeros(len(words) - 1, np.int64), 0
            for word in range(len(costs)):
                costs[word] = 1 << 40 if flags[words[word]] & OPTIONAL else 0
                for probe in range(words[word], words[word + 1]):
                    for side in range(2):
                        costs[word] += spans[probe, side, 1] - spans[probe, side, 0]
            for turn in range(len(costs)):
                word = int(costs.argmin())
                costs[word] = 1 << 60
                for probe in range(words[word], words[word + 1]):
                    for side in range(2):
                        mark, posted = flags[probe] & TYPED, postings[side]
                        mark |= 0 if side else mark << _IN_TITLES
                        start, end = spans[probe, side, 0], spans[probe, side, 1]
                        for at in range(np.uint64(start), np.uint64(end)):
                            row = posted[at]
                            if not turn and not held[row] and allowed[first + row]:
                                held[row], rows[size] = 255, row
                                size += 1
                            if held[row]:
                                marks[row] |= mark
                granted, earlier, size = TYPED if flags[words[word]] & OPTIONAL else 0, size, 0
                for at in range(earlier):
                    row = rows[at]
                    held[row] &= marks[row] | granted
                    marks[row], rows[size] = 0, row
                    size += held[row] != 0
                if not size:
                    break
            for row in rows[:size]:
                tier, held[row] = _TIERS[held[row]], 0
                found.append(np.int32(first + row))
                tiers.append(np.uint8(near if tier == Tier.ALL_NEAR.value else tier))
    return np.array(found), np.array(tiers)
