"""The terms that each of many texts adds to a bag.

Batches have most of their words and tags in common. So a text's entries are worked out once and
kept as bytes, and a batch costs one lookup for each distinct text and one pass over those bytes.
"""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple

import numba
import numpy as np

from senserec.lexicon import load_pack
from senserec.ragged import Strings, bounds_of
from senserec.terms.features import Kind, term_key, term_keys
from senserec.terms.words import content_words, name_words, split_words, stem, tag_term

KEPT_TEXTS = 1 << 17  # by each reader, for each language: about 25 MB
LONGEST_KEPT = 200  # of a text and of its entries. Longer ones seldom come again.
_KEY_BYTES = 8
_END = 0xFF  # follows a term and a label. It is in no UTF-8.

# From a text, or a synset's number, and a language, to entries end to end.
Reader = Callable[[Any, str], bytes]


class Entries(NamedTuple):
    """Text `t` has the entries `bounds[t]:bounds[t + 1]`."""

    bounds: np.ndarray
    keys: np.ndarray  # int64: term keys
    terms: Strings
    labels: Strings  # the terms as they are written


def entry(kind: Kind, term: str, label: str) -> bytes:
    key = term_key(kind, term).to_bytes(_KEY_BYTES)
    return b"%b%b%c%b%c" % (key, term.encode(), _END, label.encode(), _END)


class _Kept(dict[Any, bytes]):
    def __init__(self, read: Reader, language: str) -> None:
        self.read, self.language = read, language

    def __missing__(self, text: Any) -> bytes:
        packed = self.read(text, self.language)
        if max(len(packed), len(str(text))) <= LONGEST_KEPT:
            if len(self) >= KEPT_TEXTS:
                self.clear()
            self[text] = packed
        return packed


_kept = cache(_Kept)


def forget_texts() -> None:
    """Free what is kept, for a process that has come to rest."""
    _kept.cache_clear()
    stem.cache_clear()


@cache
def synset_name(synset: int) -> str:
    return load_pack().synset_name(synset)


@cache
def _sense_keys() -> np.ndarray:
    """By synset, or 0 until it is asked for."""
    return np.zeros(load_pack().synset_count, np.int64)


def sense_keys(synsets: Any) -> np.ndarray:
    """The term keys of these synsets, by their ids."""
    known = _sense_keys()
    if not (keys := known.take(synsets)).all():
        new = np.asarray(synsets)[keys == 0]
        known[new] = term_keys(Kind.SENSE, [*map(load_pack().synset_name, new.tolist())])
        keys = known.take(synsets)
    return keys


def _stemmed(word: str, language: str) -> bytes:
    return entry(Kind.WORD, stem(word, language), word)


def _unstemmed(word: str, _language: str) -> bytes:
    return entry(Kind.TOKEN, word, word)


def _each(read: Reader, words: Iterable[str], language: str) -> bytes:
    return b"".join(map(_kept(read, language).__getitem__, words))


def prose_stems(token: str, language: str) -> bytes:
    return _each(_stemmed, content_words(token, language), language)


def name_stems(name: str, language: str) -> bytes:
    """Of a title or a tag."""
    return _each(_stemmed, name_words(split_words(name), language), language)


def name_tokens(name: str, language: str) -> bytes:
    return _each(_unstemmed, name_words(split_words(name), language), language)


def every_token(name: str, language: str) -> bytes:
    """Stop words too."""
    return _each(_unstemmed, split_words(name), language)


def whole_tag(tag: str, _language: str) -> bytes:
    return entry(Kind.TAG, tag_term(tag), tag) if tag.strip() else b""


def whole_label(label: str, _language: str) -> bytes:
    return entry(Kind.LABEL, label, label) if label.strip() else b""


def sense(synset: int, _language: str) -> bytes:
    """It has no label."""
    return entry(Kind.SENSE, synset_name(synset), "")


def entries_of(read: Reader, texts: Iterable[Any], language: str) -> Entries:
    return unpack(list(map(_kept(read, language).__getitem__, texts)))


def unpack(packed: list[bytes]) -> Entries:
    """From each text's entries."""
    sizes = np.fromiter(map(len, packed), np.int32, len(packed))
    bounds, keys, texts, ends = _unpack(np.frombuffer(b"".join(packed), np.uint8), bounds_of(sizes))
    terms, labels = (Strings(text[: end[-1]], end) for text, end in zip(texts, ends, strict=True))
    return Entries(bounds, keys, terms, labels)


@numba.njit(cache=True, nogil=True)
def _unpack(packed: np.ndarray, starts: np.ndarray) -> tuple:
    """The last two have a row for terms and a row for labels: their bytes, and their bounds."""
    most = len(packed) // (_KEY_BYTES + 2)
    bounds, keys = np.zeros(len(starts), np.int32), np.zeros(most, np.int64)
    texts, ends = np.empty((2, len(packed)), np.uint8), np.zeros((2, most + 1), np.int32)
    at = count = 0
    for text in range(1, len(starts)):
        while at < starts[text]:
            for byte in packed[at : at + _KEY_BYTES]:
                keys[count] = keys[count] << 8 | byte
            at += _KEY_BYTES
            for row in range(2):
                end = ends[row, count]
                while packed[at] != _END:
                    texts[row, end] = packed[at]
                    at, end = at + 1, end + 1
                at, ends[row, count + 1] = at + 1, end
            count += 1
        bounds[text] = count
    return bounds, keys[:count], texts, ends[:, : count + 1]
