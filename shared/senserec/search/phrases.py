"""Keeping to the rows that a query's phrases and `-word` let through.

The index keeps no positions. It gives the rows that have a phrase's words, and those are read.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from senserec.index.filters import mask_of
from senserec.index.index import Index
from senserec.search.coverage import TYPED, covering, pack_variant, pack_word
from senserec.search.found import Found
from senserec.search.matching import Hits, rows_with_terms
from senserec.search.query import Query, stem_keys
from senserec.search.searcher import Searcher
from senserec.search.tiers import Tier
from senserec.terms.characters import fold
from senserec.terms.languages import is_stop_word
from senserec.terms.slots import Document, values_of
from senserec.terms.synonyms import Phrase
from senserec.terms.words import split_words

MOST_READ = 2_000  # documents
# With this many other words, the query is a pasted sentence. What that or a question quotes may be
# inexact.
SENTENCE_WORDS = 3
_TAG = re.compile(r"</?[a-zA-Z][^<>]{0,500}>")

# Gives the rows' documents in order, as far as one request may read.
Reader = Callable[[np.ndarray], Iterator[Document]]


class Passing(NamedTuple):
    allowed: np.ndarray
    is_whole: bool = True  # or else some rows were left out unread
    is_required: bool = False  # every row has a quoted phrase, and so is a result


def _with_words(searcher: Searcher, phrase: Phrase, allowed: np.ndarray) -> np.ndarray:
    """Running text is indexed without its stop words, so they rule out nothing."""
    words = [word for word in set(phrase) if not is_stop_word(word, *searcher.languages.every)]
    if not words:
        return allowed
    variant = pack_variant(pack_word([(word, TYPED)]) for word in words)
    return mask_of(len(allowed), covering(searcher.spellings, variant, int(Tier.NONE), allowed)[0])


def _held(document: Document, fields: Sequence[str], phrases: Sequence[Phrase]) -> set[Phrase]:
    found: set[Phrase] = set()
    for value in (value for field in fields for value in values_of(document, field)):
        folded = fold(value)
        # Initials lose their full stops, and a word that is not there at all is quick to miss.
        bare = folded.replace(".", "")
        if likely := [phrase for phrase in phrases if all(word in bare for word in phrase)]:
            text = f" {' '.join(split_words(_TAG.sub(' ', value)))} "
            found.update(phrase for phrase in likely if f" {' '.join(phrase)} " in text)
    return found


def _passing(
    searcher: Searcher,
    required: Sequence[Phrase],
    banned: Sequence[Phrase],
    allowed: np.ndarray,
    find: Callable[[np.ndarray], Found],
    read: Reader,
) -> Passing:
    languages, allowed = searcher.languages.every, allowed.copy()
    words = [key for phrase in banned if len(phrase) == 1 for key in stem_keys(*phrase, languages)]
    allowed[rows_with_terms(searcher.index, searcher.group_weights, words)] = False
    for phrase in required:
        allowed = _with_words(searcher, phrase, allowed)
    unsure = np.zeros(len(allowed), bool)
    if any(len(phrase) > 1 or is_stop_word(phrase[0], *languages) for phrase in required):
        unsure |= allowed
    for phrase in (banned := [phrase for phrase in banned if len(phrase) > 1]):
        unsure |= _with_words(searcher, phrase, allowed)
    if not unsure.any():
        return Passing(allowed, True, bool(required))
    rows = find(unsure).hits.best(searcher.index, MOST_READ + 1).rows  # the best are read first
    if required and len(rows) <= MOST_READ:  # a phrase of stop words has no other way to its rows
        rest = np.flatnonzero(unsure & ~mask_of(len(unsure), rows))
        rows = np.append(rows, rest[np.argsort(searcher.index.id_keys[rest])])
    allowed, done = allowed & ~unsure, 0
    for row, document in zip(rows, read(rows[:MOST_READ]), strict=False):
        held = _held(document, list(searcher.slots), [*required, *banned])
        allowed[row], done = held.issuperset(required) and held.isdisjoint(banned), done + 1
    return Passing(allowed, done == len(rows), bool(required))


def passing(
    searcher: Searcher,
    query: Query,
    allowed: np.ndarray,
    find: Callable[[np.ndarray], Found],
    read: Reader,
) -> Passing:
    """`find` searches for the query within a mask."""
    _, required, banned = query.operators
    found = _passing(searcher, required, banned, allowed, find, read)
    quoted = {word for phrase in required for word in phrase}
    others = sum(quoted.isdisjoint(word.reading.parts) for word in query.words)
    if required and (others >= SENTENCE_WORDS or query.is_question) and not found.allowed.any():
        return _passing(searcher, (), banned, allowed, find, read)
    return found


def with_rows(index: Index, found: Found, mask: np.ndarray) -> Found:
    """Every row of the mask is a hit, even one that has a phrase only in its stop words."""
    rest = np.flatnonzero(mask & ~mask_of(len(mask), found.hits.rows)).astype(np.int32)
    if not len(rest):
        return found
    hits = Hits(np.append(found.hits.rows, rest), np.append(found.hits.scores, np.zeros(len(rest))))
    return found._replace(hits=hits, best=partial(hits.best, index))
