"""A segment's words as they are spelt, each with its rows: for prefixes, typos and exact forms."""

from collections.abc import Sequence
from dataclasses import replace

import numba
import numpy as np

from senserec.ragged import Strings, bounds_of, owners, run_bounds
from senserec.runtime.records import record
from senserec.terms.bags import Spelt

END = ord("\n")  # follows each word
HEAD_BYTES = 8
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@record
class Spellings:
    """Words ascend by their bytes, so those with one prefix stand together, as do their rows."""

    text: np.ndarray  # uint8: UTF-8
    starts: np.ndarray  # int32: word `w` and its END are `text[starts[w]:starts[w + 1]]`
    heads: np.ndarray  # uint64, by word: its first 8 bytes, which settle most comparisons
    signatures: np.ndarray  # uint64, by word
    bounds: np.ndarray  # int32: word `w` is in `rows[bounds[w]:bounds[w + 1]]`
    rows: np.ndarray  # uint16, ascending within a word
    slots: np.ndarray  # beside `rows`: a bit for each slot in which that row has the word

    @property
    def words(self) -> list[str]:
        return unpack_words(self.text)


def pack_words(words: Sequence[str]) -> bytes:
    return "\n".join([*words, ""]).encode()


def unpack_words(text: np.ndarray) -> list[str]:
    return text.tobytes().decode().split("\n")[:-1]


@numba.njit(cache=True, nogil=True)
def word_starts(text: np.ndarray) -> np.ndarray:
    starts, size = np.zeros(len(text) + 1, np.int32), 1
    for at in range(len(text)):
        starts[size] = at + 1
        size += text[at] == END
    return starts[:size].copy()


@numba.njit(cache=True, nogil=True)
def signature(text: np.ndarray, start: int, end: int, with_edges: bool) -> np.uint64:
    """A bit for each pair of neighbouring letters, in either order. A typo takes away at most two,
    and a word has all the bits of any part of it, so most words are ruled out at a glance."""
    bits, before, at = np.uint64(0), np.uint64(0), np.int64(start)
    while at <= end:
        is_edge, letter = not start < at < end, np.uint64(text[at] if at < end else 0)
        at += 1
        while at < end and text[at] >> 6 == 2:  # the further bytes of a character
            letter = letter << np.uint64(8) | np.uint64(text[at])
            at += 1
        if with_edges or not is_edge:
            pair = (min(before, letter) << np.uint64(32) | max(before, letter)) * _MIXER
            bits |= np.uint64(1) << ((pair ^ pair >> np.uint64(29)) * _MIXER >> np.uint64(58))
        before = letter
    return bits


@numba.njit(cache=True, nogil=True, inline="always")
def head(text: np.ndarray, start: int, end: int) -> np.uint64:
    """The first 8 bytes as a number that orders as they do. No word has a byte of 0."""
    number = np.uint64(0)
    for step in range(min(end - start, HEAD_BYTES)):
        number |= np.uint64(text[np.uint64(start + step)]) << np.uint64(56 - 8 * step)
    return number


@numba.njit(cache=True, nogil=True)
def _describe(text: np.ndarray, starts: np.ndarray) -> tuple:
    heads, signatures = np.empty(len(starts) - 1, np.uint64), np.empty(len(starts) - 1, np.uint64)
    for word in range(len(signatures)):
        heads[word] = head(text, starts[word], starts[word + 1] - 1)
        signatures[word] = signature(text, starts[word], starts[word + 1] - 1, True)
    return heads, signatures


@numba.njit(cache=True, nogil=True)
def _ranks(text: np.ndarray, bounds: np.ndarray, words: np.ndarray) -> np.ndarray:
    """Sorts `words` in place by their bytes, and gives each its place among the distinct ones."""
    is_new = np.zeros(len(words), np.int32)
    runs = [(0, len(words), 0)]  # of words that agree in so many bytes
    while runs:
        first, end, depth = runs.pop()
        chunks = np.empty(end - first, np.uint64)
        for place, word in enumerate(words[first:end]):
            chunks[place] = head(text, bounds[word] + depth, bounds[word + 1])
        order, start = np.argsort(chunks, kind="mergesort"), 0
        words[first:end] = words[first:end][order]
        for place in range(1, len(order) + 1):
            if place < len(order) and chunks[order[place]] == chunks[order[start]]:
                continue
            if place - start > 1 and np.uint8(chunks[order[start]]):
                runs.append((first + start, first + place, depth + HEAD_BYTES))
            is_new[first + start], start = 1, place
    return np.cumsum(is_new) - 1


def _as_strings(spellings: Spellings) -> Strings:
    """Without their ENDs."""
    ends = np.arange(len(spellings.starts), dtype=np.int32)
    return Strings(spellings.text[spellings.text != END], spellings.starts - ends)


@numba.njit(cache=True, nogil=True)
def _invert(word: np.ndarray, row: np.ndarray, slots: np.ndarray, words: int) -> tuple:
    """The `bounds`, `rows` and `slots` of occurrences that are in the order of their rows."""
    bounds, last = np.zeros(words + 1, np.int32), np.full(words, -1, np.int32)
    for at in range(len(word)):
        bounds[word[at] + 1] += last[word[at]] != row[at]
        last[word[at]] = row[at]
    for number in range(words):
        bounds[number + 1] += bounds[number]
        last[number] = -1
    ends, rows = bounds[:-1].copy(), np.empty(bounds[-1], np.uint16)
    bits = np.zeros(len(rows), np.uint32)
    for at in range(len(word)):
        own = word[at]
        ends[own] += last[own] != row[at]
        last[own] = rows[ends[own] - 1] = row[at]
        bits[ends[own] - 1] |= slots[at]
    return bounds, rows, bits


def make_spellings(spelt: Spelt) -> Spellings:
    """Its documents are rows, and one of -1 is left out."""
    words, word, row, slots = spelt
    if len(row) and row.min() < 0:
        word, row, slots = word[row >= 0], row[row >= 0], slots[row >= 0]
    used = np.flatnonzero(np.bincount(word, minlength=len(words)))
    places = np.zeros(len(words), np.int32)
    places[used] = ranks = _ranks(np.array(words.text), words.bounds, used)
    distinct = words.take(used[run_bounds(ranks)[:-1]])
    order = np.argsort(row := row.astype(np.uint16), kind="stable")
    ordered = places[word[order]], row[order], slots[order].astype(np.uint32)
    bounds, rows, bits = _invert(*ordered, len(distinct))
    bits = bits.astype(np.min_scalar_type(bits.max(initial=0)))
    text = np.insert(distinct.text, distinct.bounds[1:], END)
    text.flags.writeable = False  # so that kernels are compiled for one kind of text only
    starts = word_starts(text)
    heads, signatures = _describe(text, starts)
    return Spellings(text, starts, heads, signatures, bounds, rows, bits)


def without_slots(spellings: Spellings, slots: int) -> Spellings:
    """`slots` has a bit for each. A word that was only in those stays, with no rows."""
    others = ~slots & np.iinfo(spellings.slots.dtype).max
    if (kept := spellings.slots & others != 0).all():
        return spellings
    bounds = bounds_of(kept)[spellings.bounds].astype(np.int32)
    return replace(spellings, bounds=bounds, rows=spellings.rows[kept], slots=spellings.slots[kept])


def join_spellings(parts: Sequence[Spellings], new_rows: Sequence[np.ndarray]) -> Spellings:
    """`new_rows` says, for each part, where each of its rows goes; -1 drops it."""
    firsts = bounds_of([len(part.signatures) for part in parts])
    word = np.concatenate([owners(part.bounds) + firsts[n] for n, part in enumerate(parts)])
    row = np.concatenate([rows[part.rows] for part, rows in zip(parts, new_rows, strict=True)])
    words = Strings.join([*map(_as_strings, parts)])
    return make_spellings(Spelt(words, word, row, np.concatenate([part.slots for part in parts])))
