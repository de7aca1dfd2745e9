"""The kernels that look words up in the segments' spellings.

They see a word only if an allowed row has it, so what a filter hides is never offered. Words come
and go as packed text, and a word is `text[start:end]`.
"""

from typing import Any, NamedTuple

import numba
import numpy as np

from senserec.index.index import Index
from senserec.index.keys import lower_bound
from senserec.index.postings import for_kernels
from senserec.index.spellings import END, HEAD_BYTES, Spellings, head, signature, word_starts

FEW = 10  # rows; a word with fewer does not fill a page, and they are counted no further
MOST_FOUND = 1_000  # candidates for one word, from one table
COMPLETIONS, TYPOS, ANY_TYPOS, HOLDERS = range(4)  # what `similar` looks for


class Table(NamedTuple):
    """`Spellings`, as kernels take them."""

    first: int  # the segment's first row in the index
    is_title: bool
    text: np.ndarray
    starts: np.ndarray
    heads: np.ndarray
    signatures: np.ndarray
    bounds: np.ndarray
    rows: np.ndarray

    @classmethod
    def of(cls, first: int, is_title: bool, own: Spellings) -> "Table":
        return cls(
            first, is_title, own.text, own.starts, own.heads, own.signatures, own.bounds, own.rows
        )


def tables_of(index: Index) -> Any:
    """Two for each segment: its titles' and then the rest."""
    return for_kernels(
        [
            Table.of(first, own is segment.title_spellings, own)
            for segment, first in zip(index.segments, index.starts.tolist(), strict=False)
            for own in (segment.title_spellings, segment.other_spellings)
        ]
    )


@numba.njit(cache=True, nogil=True, inline="always")
def _order(known: np.ndarray, at: int, text: np.ndarray, start: int, end: int) -> int:
    """0 if the known word at `at` begins with this one, and below 0 if it comes before it."""
    step = difference = 0
    while not difference and start + step < end:
        difference = np.int64(known[np.uint64(at + step)]) - text[np.uint64(start + step)]
        step += 1
    return difference


@numba.njit(cache=True, nogil=True, inline="always")
def _first_from(
    table: Table, low: int, high: int, text: np.ndarray, start: int, end: int, order: int
) -> int:
    """The first of these words whose `_order` is at least the given one."""
    while low < high:
        middle = (low + high) >> 1
        if _order(table.text, table.starts[middle], text, start, end) < order:
            low = middle + 1
        else:
            high = middle
    return low


@numba.njit(cache=True, nogil=True, inline="always")
def word_span(table: Table, text: np.ndarray, start: int, end: int, is_prefix: bool) -> tuple:
    """The span of a table's words that are this one, or that begin with it."""
    heads, own, size = table.heads, head(text, start, end), end - start
    low = past = lower_bound(heads, 0, len(heads), own)
    if size < HEAD_BYTES and not is_prefix:
        return low, low + (low < len(heads) and heads[low] == own)
    if low < len(heads):
        past = len(heads)
        if size:
            following = own + (np.uint64(1) << np.uint64(8 * max(HEAD_BYTES - size, 0)))
            past = lower_bound(heads, low, past, following) if heads[low] < following else low
    if size > HEAD_BYTES:
        low = _first_from(table, low, past, text, start, end, 0)
        past = _first_from(table, low, past, text, start, end, 1)
    if is_prefix:
        return low, past
    return low, low + (low < past and table.starts[low + 1] - table.starts[low] == size + 1)


@numba.njit(cache=True, nogil=True, inline="always")
def _having(table: Table, word: int, allowed: np.ndarray, enough: int) -> int:
    found, at = 0, table.bounds[word]
    while found < enough and at < table.bounds[word + 1]:
        found += allowed[table.first + table.rows[at]]
        at += 1
    return found


@numba.njit(cache=True, nogil=True)
def _count(
    tables: Any, step: int, text: np.ndarray, start: int, end: int, allowed: np.ndarray, enough: int
) -> int:
    """A `step` of 2 reads only the titles' tables."""
    found = 0
    for number in range(0, len(tables), step):
        table = tables[number]
        word, past = word_span(table, text, start, end, False)
        if word < past:
            found += _having(table, word, allowed, enough - found)
            if found == enough:
                break
    return found


@numba.njit(cache=True, nogil=True)
def survey(tables: Any, packed: bytes, splittable: int, allowed: np.ndarray) -> list:
    """For each word, its rows up to FEW, and the byte at which it is two words, or 0.

    Only the first `splittable` are split. A common word is taken apart only as a title has it.
    """
    text = np.frombuffer(packed, np.uint8)
    starts, found = word_starts(text), []
    for word in range(len(starts) - 1):
        start, end = np.int64(starts[word]), np.int64(starts[word + 1] - 1)
        count, cut, merit = _count(tables, 1, text, start, end, allowed, FEW), 0, 0
        for at in range(start + 1, end if word < splittable else 0):
            digits = np.int64(48 <= text[at - 1] <= 57) + np.int64(48 <= text[at] <= 57)
            if digits == 2 or (count and not digits and end - at < 3):
                continue
            # Between a letter and a digit is best, and then the middle.
            own, step = 100 * digits + min(at - start, end - at), 1 + (count == FEW and not digits)
            if (
                own > merit
                and _count(tables, step, text, at, end, allowed, 1)
                and _count(tables, step, text, start, at, allowed, 1)
            ):
                cut, merit = int(at - start), int(own)
        found.append((count, cut))
    return found


@numba.njit(cache=True, nogil=True, inline="always")
def _has_at_most(bits: np.uint64, most: int) -> bool:
    for _ in range(most):
        bits &= bits - np.uint64(1)
    return not bits


@numba.njit(cache=True, nogil=True)
def similar(tables: Any, word: bytes, sought: int, edits: int, allowed: np.ndarray) -> np.ndarray:
    """Packed words, with repeats: those that begin with this one, that may be within `edits` of
    it with the same first byte or with any, or that hold it."""
    text, size = np.frombuffer(word, np.uint8), len(word)
    own = signature(text, 0, size, sought != HOLDERS)
    shared = size if sought == COMPLETIONS else 1 if sought == TYPOS else 0
    found = [np.uint8(0) for _ in range(0)]
    for table in tables:
        known, starts, signatures, room = table.text, table.starts, table.signatures, MOST_FOUND
        first, past = word_span(table, text, 0, shared, True)
        for other in range(np.uint64(first), np.uint64(past)):
            theirs = signatures[other]
            if sought != COMPLETIONS and not _has_at_most(own & ~theirs, 2 * edits):
                continue
            start, end = starts[other], starts[other + np.uint64(1)] - 1
            if sought == HOLDERS:
                is_like = False
                for at in range(start + 1, end - size + 1):
                    is_like |= not _order(known, at, text, 0, size)
            else:
                is_near = abs(end - start - size) <= 4 * edits  # a letter has up to four bytes
                is_like = not edits or (is_near and _has_at_most(theirs & ~own, 2 * edits))
            if is_like and _having(table, np.int64(other), allowed, 1):
                for at in range(start, end):
                    found.append(known[at])
                found.append(np.uint8(END))
                room -= 1
                if not room:
                    break
    return np.array(found)


def is_in_titles(tables: Any, allowed: np.ndarray, words: str) -> bool:
    """Whether each of these words is in some allowed row's title."""
    encoded = [np.frombuffer(word.encode(), np.uint8) for word in words.split()]
    return all(_count(tables, 2, word, 0, len(word), allowed, 1) for word in encoded)
