"""Where in a result its matching words are.

The index keeps no positions, and disambiguating results anew would cost more than the search. So
a sense is found through its synonyms, and only in a document whose bag has that sense.
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import accumulate, islice
from typing import Any, NamedTuple

import numpy as np

from senserec.explain.concepts import describe_synset
from senserec.explain.marking import Pattern, folded_with_offsets, match_end, pattern_of, spaced
from senserec.index.index import Index
from senserec.index.keys import find_sorted
from senserec.lexicon import load_pack
from senserec.terms.features import Kind, kind_of
from senserec.terms.slots import Document, values_at
from senserec.terms.words import content_words

MOST_MATCHES = 50  # in one document
MOST_TERMS = 32  # senses and tags, likewise
MOST_WORDS = 100  # of a query
LONGEST_INITIALS = 8  # letters of a word that a text may write as "U.N.C.L.E."
DOCUMENT_CHARACTERS, MOST_TEXTS = 100_000, 2_000  # how far into a document matches are looked for
PAGE_CELLS, PAGE_BYTES = 1_000_000, 4 << 20  # of the bags and documents that are read for a page
PAGE_STEPS = 50_000  # places that are tried in a whole page; 1,000 characters scanned count as one
_BREAK = "\n\n\n"  # wider than a gap within a phrase may be


class Marked(NamedTuple):
    """What to highlight."""

    words: Sequence[str]  # and phrases; marked anywhere, in any inflection
    terms: np.ndarray  # keys of senses and tags; marked in the rows that have them
    prefix: str  # marked in the results that were guessed


@lru_cache(maxsize=1 << 16)
def _word_patterns(word: str, language: str) -> list[Pattern]:
    may_be_initials = 3 <= len(word) <= LONGEST_INITIALS and word.isalpha()
    return [pattern_of(word, language), *[Pattern(".".join(word))] * may_be_initials]


@cache
def _irregular_forms() -> dict[str, list[str]]:
    pack, forms = load_pack(), defaultdict(list)
    for form, _, lemma in zip(*pack.exceptions, strict=True):
        forms[pack.lemma_name(lemma).replace("_", " ")].append(form.replace("_", " "))
    return dict(forms)


@lru_cache(maxsize=1 << 15)
def _sense_patterns(synset: str) -> list[Pattern]:
    words = [word.lower() for word in describe_synset(synset)["synonyms"]]
    words += [form for word in words for form in _irregular_forms().get(word, ())]
    return [pattern_of(word) for word in words if content_words(word)]


class Highlighter:
    """For one page, whose results are asked for in order."""

    def __init__(
        self,
        index: Index,
        slots: Mapping[str, str],
        marked: Marked,
        rows: np.ndarray,
        languages: Sequence[str],
        is_guessed: Sequence[bool],
    ) -> None:
        """The last three are by result."""
        self._fields, self._vocabulary = list(slots), index.vocabulary
        self._steps, self._bytes = PAGE_STEPS, PAGE_BYTES
        self._languages, self._is_guessed, self._prefix = languages, is_guessed, marked.prefix
        words = list(dict.fromkeys(marked.words))[:MOST_WORDS]
        self._typed = {
            language: {each: None for word in words for each in _word_patterns(word, language)}
            for language in set(languages)
        }
        _, features, bounds = index.counts(index.within(rows, PAGE_CELLS))
        wanted = np.sort(index.vocabulary.of_terms(marked.terms)[0])
        at = np.flatnonzero(find_sorted(wanted, features) >= 0)
        self._features, self._bounds = features[at].tolist(), at.searchsorted(bounds).tolist()
        self._patterns: dict[int, list[Pattern]] = {}

    def reaches(self, place: int) -> bool:
        """Whether the page's bounds leave room for this result."""
        return place < len(self._bounds) - 1 and self._steps > 0 and self._bytes > 0

    def matches(self, place: int, document: Document, size: int) -> list[dict[str, Any]]:
        """Of the result at `place`, given its stored document and that one's size in bytes."""
        self._bytes -= size
        patterns = dict(self._typed[self._languages[place]])
        if self._prefix and self._is_guessed[place]:
            patterns[Pattern(self._prefix)] = None
        for feature in self._features[self._bounds[place] : self._bounds[place + 1]][:MOST_TERMS]:
            if feature not in self._patterns:
                term = self._vocabulary.term(feature)
                is_tag = kind_of(self._vocabulary.groups[feature]) == Kind.TAG
                found = [pattern_of.__wrapped__(term)] if is_tag else _sense_patterns(term)
                self._patterns[feature] = found
            patterns |= dict.fromkeys(self._patterns[feature])
        return list(islice(self._in_document(document, patterns), MOST_MATCHES))

    def _in_document(self, document: Document, patterns: Mapping[Pattern, None]) -> Iterator[dict]:
        # One scan of all the texts costs far less than one of each.
        texts: list[Any] = []
        firsts = [0]
        for field in self._fields:
            value: Any = document.get(field)
            listed = [value] if type(value) is str else value
            texts += listed if type(listed) is list else values_at(document, field)
            firsts.append(len(texts))
        if {*map(type, texts := texts[:MOST_TEXTS])} != {str}:
            texts = ["" if text is None else str(text) for text in texts]
        spans = self._spans(_BREAK.join(texts)[:DOCUMENT_CHARACTERS], patterns)
        starts = [0, *accumulate([len(text) + len(_BREAK) for text in texts])]
        for start, end in spans:
            text = bisect(starts, start) - 1
            slot = bisect(firsts, text) - 1
            field, values = self._fields[slot], firsts[slot + 1] - firsts[slot]
            is_list = values > 1 or type(document.get(field)) is list
            yield {
                "field": field,
                "index": text - firsts[slot] if is_list else None,
                "start": start - starts[text],
                "end": end - starts[text],
            }

    def _spans(self, text: str, patterns: Mapping[Pattern, None]) -> Iterator[tuple[int, int]]:
        folded, source = folded_with_offsets(text)
        words = spaced(folded)
        spans: list[tuple[int, int, bool]] = []
        self._steps -= len(patterns) * len(folded) // 1000
        for pattern in patterns if self._steps > 0 else ():
            if (at := folded.find(pattern.start)) < 0:
                continue
            enough = len(spans) + MOST_MATCHES
            while at >= 0 and self._steps > 0 and len(spans) < enough:
                self._steps -= 1
                if end := match_end(words, at, pattern):
                    spans.append((at, -end, pattern.is_bare))
                at = folded.find(pattern.start, at + 1)
        joined: list[list[int]] = []
        for at, negated, is_bare in sorted(spans):
            if not joined or at >= joined[-1][1]:
                joined.append([at, -negated])
            elif is_bare:  # overlapping pairs of characters are one match
                joined[-1][1] = max(joined[-1][1], -negated)
        return ((source(start), source(end)) for start, end in joined)
