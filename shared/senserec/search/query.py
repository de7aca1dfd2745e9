"""How the words of a query are read."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from senserec.errors import Problem
from senserec.explain.concepts import describe_synset_id
from senserec.lexicon import load_pack
from senserec.lexicon.pack import NOUN
from senserec.search.operators import Operators, read_operators
from senserec.tagging import tag_texts
from senserec.terms.entries import sense_keys, synset_name
from senserec.terms.features import Kind, term_key
from senserec.terms.glossary import NO_GLOSSARY, Glossary
from senserec.terms.languages import ENGLISH, ONLY_ENGLISH, Languages, detect_language
from senserec.terms.sensed import joined_tokens
from senserec.terms.words import (
    IDEOGRAPH,
    LONGEST_WORD,
    content_words,
    is_unspaced,
    split_words,
    stem,
    tag_term,
)
from senserec.wsd import disambiguate

_SYNSET_NAME = re.compile(r"(?<![\w.'-])(\w[\w.'-]{0,80}?)\.[nvasr]\.\d\d\b")
# These are judgments of what a searcher expects, and are not tuned.
# By default a word takes in what is under it only in a query of this many words or fewer,
# since a longer one says for itself what it is after.
SHORT_QUERY = 3
# And among other words only if it covers this many synsets or fewer: "dog" does, "person" not.
NARROW_CONCEPT = 300
# With `narrower`, how many synsets a query takes in; "entity" alone covers 82,115.
MOST_CONCEPTS = 100_000
LONGEST_TAG = 4  # in words, of a tag that is looked for inside a longer query
DETECTED_WORDS = 3  # a shorter query is taken to be in the collection's commonest language

_NO_SENSE: dict[str, Any] = {"synset": None, "synonyms": [], "broader": None}


class Reading(NamedTuple):
    """What a word means to the index, wherever in a query it stands."""

    stems: tuple[int, ...]  # term keys; a compound has several
    synset: int  # WordNet's id, or -1
    sense: int | None  # the synset's term key
    pos: int  # the synset's part of speech, or -1
    pinned: bool
    is_stop_word: bool
    shown: dict[str, Any]
    parts: tuple[str, ...]  # the words that `stems` are of
    lemma: int  # WordNet's id, or -1


class Word(NamedTuple):
    start: int
    end: int
    reading: Reading


class Draft(NamedTuple):
    """A query whose pins are checked, and whose other words are not yet tagged."""

    text: str
    operators: Operators
    untagged: str  # the text, with blanks for the synset names in it and for what it rules out
    named: list[Word]  # those names
    pins: dict[str, int]
    narrower: bool | None


class Query(NamedTuple):
    text: str
    words: list[Word]
    narrower: dict[int, np.ndarray]  # for a word's synset, the term keys of those under it
    is_literal: bool  # without a pin, so that its text may be a title or hold a tag
    operators: Operators
    language: str
    typed: list[str]  # a literal query's words with its stop words, or its pairs of characters
    size: int  # in words, of which an unspaced script has one for about every two characters

    @property
    def in_dictionary(self) -> set[str]:
        return {part for _, _, word in self.words if word.lemma >= 0 for part in word.parts}

    @property
    def is_question(self) -> bool:
        return self.text.rstrip().endswith(("?", "？", "؟"))

    def is_in_pair(self, word: str) -> bool:
        """Whether it is an ideograph that was typed only beside others."""
        return len(word) == 1 and is_unspaced(word) and word not in self.typed

    def shown(self) -> list[dict[str, Any]]:
        return [
            {"text": self.text[start:end], "start": start, "end": end, **reading.shown}
            for start, end, reading in self.words
        ]

    def tags(self) -> list[int]:
        """The term keys of its runs of several words, any of which may be a tag. The whole text
        comes first."""
        words = tag_term(self.operators.text).split() if self.is_literal else []
        runs = [words] if len(words) > 1 else []
        for size in range(2, min(LONGEST_TAG + 1, len(words))):
            runs += [words[start : start + size] for start in range(len(words) - size + 1)]
        return [term_key(Kind.TAG, " ".join(run)) for run in runs]

    def marked(self, share: float) -> tuple[list[str], np.ndarray]:
        """What to highlight when senses have this share: words and quoted phrases, and the term
        keys of senses and tags."""
        phrases = [" ".join(phrase) for phrase in self.operators.required]
        typed, terms, below = [each for each in phrases if not is_unspaced(each)], self.tags(), []
        for _, _, word in self.words:
            if not word.pinned and (share < 1 or word.sense is None):
                typed += (part for part in word.parts if not self.is_in_pair(part))
            if word.sense is not None and (share or word.pinned):
                terms.append(word.sense)
                below.append(word.synset)
        narrower = [keys for synset, keys in self.narrower.items() if synset in below]
        return typed, np.concatenate([np.array(terms, np.int64), *narrower])


@lru_cache(maxsize=1 << 16)
def stem_keys(word: str, languages: tuple[str, ...]) -> tuple[int, ...]:
    """The term keys of a word's stems. Any one document is in one of the languages."""
    return tuple(dict.fromkeys(term_key(Kind.WORD, stem(word, each)) for each in languages))


@lru_cache(maxsize=1 << 16)
def _reading(form: str, lemma: int, synset: int, pinned: bool, language: str = ENGLISH) -> Reading:
    pack, content = load_pack(), content_words(form, language)
    is_stop_word = not content and not pinned
    name = pack.lemma_name(lemma).replace("_", " ") if lemma >= 0 else form
    if is_stop_word:
        lemma = synset = -1
    bound = pack.sense_bounds.item
    senses = slice(bound(4 * lemma), bound(4 * lemma + 4)) if lemma >= 0 else slice(0)
    others = [other for other in pack.sense_synset[senses].tolist() if other != synset]
    shown = {
        "lemma": name,
        **(describe_synset_id(synset) if synset >= 0 else _NO_SENSE),
        "pinned": pinned,
        "other_senses": list(map(describe_synset_id, others)),
    }
    parts = tuple(content or split_words(form))
    stems = tuple(term_key(Kind.WORD, stem(word, language)) for word in parts)
    if synset < 0:
        return Reading(stems, -1, None, -1, pinned, is_stop_word, shown, parts, lemma)
    sense = term_key(Kind.SENSE, synset_name(synset))
    pos = pack.synset_pos.item(synset)
    return Reading(stems, synset, sense, pos, pinned, False, shown, parts, lemma)


def _pinned(lemma: str, synset: int) -> Reading:
    return _reading(lemma, int(load_pack().lemma_ids([lemma.replace(" ", "_")])[0]), synset, True)


def _known(name: str) -> int:
    if (synset := load_pack().synset_id(name.lower())) < 0:
        raise Problem(
            "unknown_sense",
            f"WordNet has no synset {name[:100]!r}. Take a name from `other_senses` in an answer.",
        )
    return synset


def draft_query(text: str, senses: Mapping[str, str], narrower: bool | None) -> Draft:
    """The part of reading that can refuse a query."""
    named = []

    def set_aside(match: re.Match[str]) -> str:
        if load_pack().lemma_ids([match[1].lower()])[0] < 0:
            return match[0]
        reading = _pinned(match[1].lower().replace("_", " "), _known(match[0]))
        named.append(Word(*match.span(), reading))
        return " " * len(match[0])

    pins = {" ".join(word.lower().split()): _known(name) for word, name in senses.items()}
    operators = read_operators(text)
    untagged = _SYNSET_NAME.sub(set_aside, operators.text) if "." in text else operators.text
    return Draft(text, operators, untagged, named, pins, narrower)


@lru_cache(maxsize=1 << 14)
def synsets_below(synset: int) -> np.ndarray:
    below = load_pack().descendants(synset)
    return below[below != synset]


@lru_cache(maxsize=1 << 14)
def _keys_below(synset: int) -> np.ndarray:
    return np.sort(sense_keys(synsets_below(synset)))


def _narrower(words: list[Word], asked: bool | None) -> dict[int, np.ndarray]:
    found: dict[int, np.ndarray] = {}
    room = MOST_CONCEPTS
    if asked or (asked is None and len(words) <= SHORT_QUERY):
        for _, _, word in words:
            if word.synset >= 0 and (asked or word.pos == NOUN) and word.synset not in found:
                size = len(synsets_below(word.synset)) if room > 0 else 0
                if size and (asked or len(words) == 1 or size <= NARROW_CONCEPT):
                    found[word.synset] = _keys_below(word.synset)
                    room -= size
    return found


def _language(text: str, languages: Languages) -> tuple[str, bool]:
    """The query's language, and whether to look for English senses in it."""
    if len(languages.every) == 1 or len(text.split(None, DETECTED_WORDS)) < DETECTED_WORDS:
        return languages.main, ENGLISH in languages.common
    language = detect_language(text, languages.main)
    language = language if language in languages.every else languages.main
    return language, language == ENGLISH


def _typed(text: str) -> tuple[list[str], int]:
    """Its words, and how many of them are pairs of characters. Those stand for their ideographs."""
    words = split_words(text)
    if not is_unspaced(text):
        return words, 0
    pairs = [word for word in words if len(word) > 1 and is_unspaced(word)]
    paired = set(IDEOGRAPH.findall("".join(pairs)))
    return [word for word in words if word not in paired], len(pairs)


def _query(
    draft: Draft, tokens: Sequence[tuple[int, int, str, int, int]], languages: Languages
) -> Query:
    """Stop words count only in a query that has nothing else, such as the title "It"."""
    words, stop_words, is_literal = [], [], not draft.named
    language, has_senses = _language(draft.untagged, languages)
    for start, end, form, lemma, synset in tokens:
        read = _reading if len(form) <= LONGEST_WORD else _reading.__wrapped__
        reading = read(form, *((lemma, synset) if has_senses else (-1, -1)), False, language)
        if draft.pins:
            spellings = form, reading.shown["lemma"], draft.text[start:end].lower()
            if pins := [draft.pins[each] for each in spellings if each in draft.pins]:
                reading, is_literal = _pinned(reading.shown["lemma"], pins[0]), False
        if not reading.is_stop_word:
            words.append(Word(start, end, reading))
        elif reading.stems:
            stop_words.append(Word(start, end, reading))
    words = sorted(words + draft.named) if draft.named else words or stop_words
    narrower, (typed, pairs) = _narrower(words, draft.narrower), _typed(draft.untagged)
    written = draft.operators, language, typed if is_literal else [], len(words) + pairs // 2
    return Query(draft.text, words, narrower, is_literal, *written)


def read_queries(
    drafts: Sequence[Draft],
    wsd: str,
    languages: Languages = ONLY_ENGLISH,
    glossary: Glossary = NO_GLOSSARY,
) -> list[Query]:
    """Tag and disambiguate them in one call, each in its own context."""
    tokens = tag_texts([draft.untagged for draft in drafts])
    forms = map(tokens.words.__getitem__, tokens.word.tolist())
    meanings = (
        each.tolist() for each in glossary.meanings(tokens, disambiguate(tokens, wsd).synset)
    )
    rows = list(zip(tokens.start.tolist(), tokens.end.tolist(), forms, *meanings, strict=True))
    for first, end, form in joined_tokens(tokens):
        whole = rows[first][0], rows[end - 1][1], form, -1, -1
        rows[first:end] = [whole] + [(0, 0, "", -1, -1)] * (end - first - 1)
    bounds = tokens.bounds.tolist()
    return [
        _query(draft, rows[bounds[n] : bounds[n + 1]], languages) for n, draft in enumerate(drafts)
    ]
