"""The other forms in which documents may have a query's words.

A word may be unfinished, misspelt, joined, split or a part of another, or have synonyms in the
collection's settings.
"""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from senserec.index.spellings import pack_words
from senserec.search import guesses
from senserec.search.coverage import (
    NEAR,
    OPTIONAL,
    PREFIX,
    RESPELT,
    TITLES_ONLY,
    TYPED,
    pack_variant,
    pack_word,
)
from senserec.search.lookup import FEW, survey
from senserec.search.query import Query
from senserec.search.searcher import Searcher
from senserec.search.tiers import Tier
from senserec.search.titles import ARTICLES
from senserec.terms.languages import ENGLISH, stop_words
from senserec.terms.words import LONGEST_WORD, is_unspaced, stem

# A query of more words than this, stop words aside, describes a subject and does not name a thing.
# A question may be longer, since its answer is likely to have all its words.
NAMING_WORDS, QUESTION_WORDS = 4, 6
# These bound the cost of any query.
MOST_SURVEYED, MOST_GUESSED, MOST_VARIANTS, MOST_SYNONYMS = 24, 6, 12, 64
SUSPECT_ROWS = 2  # a word in so few rows, and in no dictionary, may be a typo that they share
# Of a guess beside the word itself, for one that no document has and for any other. Judgments.
GUESS_WEIGHT, DOUBTFUL_WEIGHT = 0.7, 0.3
KIN_LETTERS, KIN_WEIGHT = 5, 0.7  # chosen on every other question of XQuAD

_PIECES = re.compile(r"\d+|\D+")


class Alternative(NamedTuple):
    """Words whose stems make one more clause."""

    words: list[str]
    weight: float
    tier: Tier


class Correction(NamedTuple):
    word: str
    meant: list[str]
    is_sure: bool  # or else it is a real word, and was only perhaps mistyped


@dataclass
class Wording:
    rare: set[str] = field(default_factory=set)  # the words that fewer than FEW rows have
    alternatives: list[Alternative] = field(default_factory=list)
    kin: list[list[str]] = field(default_factory=list)  # each makes a clause, with its own word
    corrections: list[Correction] = field(default_factory=list)
    variants: bytes = b""  # for `covering`
    prefix: str = ""
    is_one_word: bool = False


def _other_numbers(word: str) -> list[str]:
    """Its plural or singular, roughly: a form that no document has does no harm."""
    if len(word) < 3 or not word.isalpha():
        return []
    if word.endswith("ies"):
        return [word[:-3] + "y", word[:-1]]
    if word.endswith(("ses", "xes", "ches", "shes")):
        return [word[:-2], word[:-1]]
    if word.endswith(("ss", "x", "ch", "sh")):
        return [word + "es"]
    if word[-1] == "y" and word[-2] not in "aeou":
        return [word[:-1] + "ies"]
    return [word[:-1] if word[-1] == "s" and len(word) > 3 else word + "s"]


@lru_cache(maxsize=1 << 16)
def _probes(
    word: str,
    closeness: int,
    completion: int,
    is_stop: bool,
    others: tuple[tuple[str, int], ...] = (),
) -> bytes:
    """`completion` is how close a title's longer word is to it, or 0 if it is finished."""
    probes = [(word, closeness | (OPTIONAL | TITLES_ONLY) * is_stop)]
    if not is_stop:
        probes += [(other, closeness & RESPELT) for other in _other_numbers(word)]
    if completion:
        is_short = is_stop or len(word) < guesses.SHORTEST_PREFIX
        probes.append((word, NEAR | PREFIX | TITLES_ONLY * is_short))
        if completion & closeness != NEAR and not is_short:
            probes.append((word, RESPELT | PREFIX | TITLES_ONLY))
    return pack_word([*probes, *others])


class _Reader:
    def __init__(self, searcher: Searcher, query: Query, allowed: np.ndarray) -> None:
        self.searcher, self.query, self.allowed = searcher, query, allowed
        self.words, self.wording = query.typed, Wording()
        stops = stop_words(query.language)
        content = [word for word in self.words if word not in stops]
        self.stops = stops if content else frozenset()
        self.content = list(dict.fromkeys(content or self.words))
        most = QUESTION_WORDS if query.is_question else NAMING_WORDS
        self.is_short = len(self.content) <= most and len(self.words) <= 2 * most
        # A space after the last word says that it is finished.
        if (content and query.text[-1].isalnum()) or (not content and len(self.words) == 1):
            self.wording.prefix = self.words[-1]
        self.wording.is_one_word = len(self.content) == 1
        self.unknown: set[str] = set()  # the words that no row has
        self.others: dict[str, list[tuple[str, int]]] = {}  # more probes, by word
        self.rewritings: list[tuple[int, int, tuple[str, ...], int]] = []  # of `words[start:end]`

    def rewrite(self, start: int, end: int, words: tuple[str, ...], closeness: int) -> None:
        """Several words in the place of one count only together, unless the query is long."""
        self.rewritings.append((start, end, words, closeness))
        tier = Tier.NONE if self.is_short and len(words) > 1 else Tier.WORD
        if closeness == RESPELT or self.words[start] in self.wording.rare:
            weight = 1.0 if closeness == RESPELT else DOUBTFUL_WEIGHT
            self.wording.alternatives += [
                Alternative([word], weight, tier) for word in words if word not in self.stops
            ]

    def add_synonyms(self) -> None:
        if not any(sources := (self.searcher.synonyms, self.searcher.glossary)):
            return
        found = chain.from_iterable(source.within(self.words) for source in sources)
        for start, end, other in islice(found, MOST_SYNONYMS):
            if end - start == len(other) == 1:
                self.others.setdefault(self.words[start], []).append((other[0], RESPELT))
                self.wording.alternatives.append(Alternative([other[0]], 1.0, Tier.WORD))
            else:
                self.rewrite(start, end, other, RESPELT)

    def survey(self) -> None:
        words, content = self.words, self.content[:MOST_SURVEYED]
        ends = range(2, min(len(words), MOST_SURVEYED) + 1)
        spans = [(end - 2, end) for end in ends] + [(0, len(words))] * (2 < len(words) <= 5)
        joined = ["".join(words[start:end])[:LONGEST_WORD] for start, end in spans]
        packed = pack_words(content + joined)
        found = survey(self.searcher.spellings, packed, len(content), self.allowed)
        explained = set(self.others).union(*(words[a:b] for a, b, _, _ in self.rewritings))
        for (start, end), word, (count, _) in zip(
            spans, joined, found[len(content) :], strict=True
        ):
            is_code = end == len(words) and not (word.isalpha() or word.isdigit())
            if count and word not in self.stops and not word.isdigit():
                # "a part" is not "apart", but "spider man" may be "spiderman".
                is_plain = word.isalpha() and not self.stops.isdisjoint(words[start:end])
                self.rewrite(start, end, (word,), NEAR if is_plain else RESPELT)
            elif is_code and self.is_short:  # it may be the start of one
                self.rewritings.append((start, end, (word,), NEAR))
        guessed = 0
        for word, (count, cut) in zip(content, found, strict=False):
            if not count:
                self.unknown.add(word)
            if not self.is_short and self.query.language != ENGLISH:
                self.add_kin(word)
            if count < FEW:
                self.wording.rare.add(word)
            if word in explained or (count == FEW and not cut and self.query.language == ENGLISH):
                continue
            if guessed < MOST_GUESSED and not is_unspaced(word):
                guessed += self.guess(word, count, cut)

    def add_kin(self, word: str) -> None:
        """Words that begin alike make up for a stemmer's misses, in names and derived words."""
        if len(word) >= KIN_LETTERS and word.isalpha():
            start = word[: KIN_LETTERS - (len(word) <= KIN_LETTERS + 1)]
            if kin := guesses.completions(self.searcher.spellings, start, self.allowed):
                self.wording.kin.append([word, start, *kin])

    def guess(self, word: str, count: int, cut: int) -> bool:
        """Whether it cost a search of the spellings."""
        is_real = word in self.query.in_dictionary
        if not self.is_short and (count or is_real):
            return False
        pieces = self.split(word, count, cut)
        if count == FEW and self.query.language == ENGLISH:
            return False
        where, is_unknown = (self.searcher.spellings, word, self.allowed), not (count or is_real)
        found = guesses.completions(*where) if word == self.wording.prefix and not count else []
        misspelt = guesses.typos(*where) if count <= (0 if is_real else SUSPECT_ROWS) else []
        is_english = word.isalpha() and self.query.language == ENGLISH
        if not (is_unknown and is_english and found + misspelt):  # this reads every spelling
            found += guesses.holders(*where)
        if is_unknown and not (found or misspelt or pieces):
            misspelt = guesses.typos(*where, in_first_letter=True)
        # Another inflection of the word is found by its stem, and corrects nothing.
        own = stem(word, self.query.language)
        inflected = [other for other in misspelt if stem(other, self.query.language) == own]
        is_sure = is_unknown and not (inflected and self.query.language != ENGLISH)
        # Alone, a real word's synonyms come before the words that merely look like it.
        near = found if is_real and self.wording.is_one_word else found + misspelt
        self.others.setdefault(word, []).extend((other, NEAR) for other in near)
        if meant := list(dict.fromkeys(misspelt + found)):
            weight, tier = (GUESS_WEIGHT, Tier.WORD) if is_sure else (DOUBTFUL_WEIGHT, Tier.LOOSE)
            self.wording.alternatives.append(Alternative(meant, weight, tier))
        if not count and (meant or pieces) and (is_sure or not inflected):
            is_split = pieces and (not meant or min(map(len, pieces)) >= guesses.SHORTEST_HEAD)
            shown = [" ".join(pieces), *meant] if is_split else meant
            self.wording.corrections.append(Correction(word, shown, is_sure))
        return True

    def split(self, word: str, count: int, cut: int) -> tuple[str, ...]:
        at, encoded = self.words.index(word), word.encode()
        if not word.isalpha() and len(runs := _PIECES.findall(word)) in (3, 4):
            self.rewritings.append((at, at + 1, tuple(runs), RESPELT))
        if not cut:
            return ()
        pieces = encoded[:cut].decode(), encoded[cut:].decode()
        if not word.isalpha():
            self.rewrite(at, at + 1, pieces, RESPELT)
        elif (
            len(pieces[1]) < 3 and pieces[1] != "t"
        ):  # "dont" is "don't", but "darkm" is unfinished
            return ()
        elif not count or self.stops.isdisjoint(pieces):
            self.rewrite(at, at + 1, pieces, NEAR)
        return pieces

    def is_fragment(self, word: str) -> bool:
        if word in self.unknown:
            return True
        is_rare = self.query.language == ENGLISH and word in self.wording.rare and word.isalpha()
        return is_rare and word not in self.query.in_dictionary

    def packed(self, word: str, closeness: int, is_last: bool) -> bytes:
        if word in ARTICLES and self.stops and not is_last:  # a title need not have it
            return b""
        others = tuple(self.others[word]) if word in self.others else ()
        # Alone, a real word comes before any that it begins. After other words, or if it is no
        # word, a title that goes on from it is the likelier.
        is_likely = is_last and (len(self.words) > 1 or self.is_fragment(word))
        completion = 0 if not is_last else RESPELT if is_likely else NEAR
        return _probes(word, closeness, completion, word in self.stops, others)

    def variants(self) -> bytes:
        last = len(self.words) if self.wording.prefix else -1
        typed = [self.packed(word, TYPED, at == last) for at, word in enumerate(self.words, 1)]
        variants = [pack_variant(typed)]
        for start, end, words, closeness in self.rewritings[:MOST_VARIANTS]:
            if not self.stops.issuperset(words):
                # Only a joined word may go on: the end of a split one is a guess already.
                goes_on = end == last and len(words) == 1
                own = [self.packed(word, closeness, goes_on) for word in words]
                variants.append(pack_variant(typed[:start] + own + typed[end:]))
        return b"".join(variants)


def read_wording(searcher: Searcher, query: Query, allowed: np.ndarray) -> Wording:
    """It tells nothing of the rows that are not allowed."""
    if not query.typed:
        return Wording()
    reader = _Reader(searcher, query, allowed)
    reader.add_synonyms()
    reader.survey()
    if reader.is_short:
        reader.wording.variants = reader.variants()
    return reader.wording
