"""The languages that have a stemmer or stop words, and which of them a text is in."""

import re
from collections import Counter
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import pycld2

from senserec.lexicon import load_pack
from senserec.lexicon.arrays import read_strings
from senserec.lexicon.stopwords import STOP_WORDS
from senserec.terms.characters import fold

ENGLISH, OTHER = "en", "other"
# ISO 639-1 codes, with the names that Snowball and NLTK use. Segments store a language as its
# place here, so a new one goes last.
LANGUAGES = dict(
    pair.split(":")
    for pair in """
    en:english other:other ar:arabic az:azerbaijani bn:bengali ca:catalan cs:czech da:danish
    de:german el:greek eo:esperanto es:spanish et:estonian eu:basque fa:persian fi:finnish fr:french
    ga:irish hi:hindi hu:hungarian hy:armenian id:indonesian it:italian ja:japanese kk:kazakh
    ko:korean lt:lithuanian ne:nepali nl:dutch no:norwegian pl:polish pt:portuguese ro:romanian
    ru:russian sl:slovene sr:serbian sv:swedish ta:tamil tg:tajik th:thai tr:turkish yi:yiddish
    zh:chinese
    """.split()  # noqa: SIM905
)
CODES = list(LANGUAGES)
_ALIASES = {"zh-Hant": "zh", "nn": "no", "hr": "sr", "bs": "sr", "ms": "id", "gl": "pt"}
_UNKNOWN = "un"
_LETTERS = re.compile(r"[^\W\d_]+")
SAMPLE = 240  # characters; more cost time, and change 1 verdict in 1,000 on films and products
# In fewer words than this, names and model numbers pass for any language.
TELLING_WORDS = 20
# CLD2 gives 19 English summaries in 20 this much, and Spanish that it takes for English less.
SURE_PERCENT, SURE_SCORE = 90, 600
OVERRULING_WORDS = 3  # so many more stop words of another language overrule CLD2; a judgment
COMMON_SHARE = 0.05  # of a collection's documents


class Languages(NamedTuple):
    """A collection's, from the commonest down."""

    common: tuple[str, ...] = (ENGLISH,)
    every: tuple[str, ...] = (ENGLISH,)

    @classmethod
    def of(cls, documents: np.ndarray) -> "Languages":
        """From the number of documents in each of CODES."""
        order = np.argsort(-documents, kind="stable")[: np.count_nonzero(documents) or 1]
        every = tuple(CODES[number] for number in order)
        return cls(every[: np.sum(documents[order] >= COMMON_SHARE * documents.sum()) or 1], every)

    @property
    def main(self) -> str:
        return self.every[0]


ONLY_ENGLISH = Languages()


@cache
def _stop_words() -> dict[str, frozenset[str]]:
    part, lists = load_pack().part("stopwords"), dict[str, set[str]]()
    for code, word in zip(read_strings(part, "language"), read_strings(part, "word"), strict=True):
        lists.setdefault(code, set()).add(fold(word))
    return {ENGLISH: STOP_WORDS} | {code: frozenset(words) for code, words in lists.items()}


@cache
def stop_words(language: str) -> frozenset[str]:
    """Folded."""
    return _stop_words().get(language, frozenset())


def is_stop_word(word: str, *languages: str) -> bool:
    """In any of these languages, or in any at all: "die", "war" and "hat" are German ones."""
    return any(word in stop_words(language) for language in languages or LANGUAGES)


@cache
def _languages_by_stop_word() -> dict[str, list[str]]:
    languages: dict[str, list[str]] = {}
    for code, words in _stop_words().items():
        for word in words:
            languages.setdefault(word, []).append(code)
    return languages


def detect_language(text: str, default: str = ENGLISH) -> str:
    """One of `CODES`. A text that says too little to tell is in the `default` language.

    Names and model numbers mislead CLD2, so a verdict must agree with the text's stop words.
    """
    text = text[:SAMPLE]
    if not text.isprintable():  # CLD2 refuses control characters
        text = " ".join(filter(str.isprintable, text.split()))
    first, second, _ = pycld2.detect(text, bestEffort=True, isPlainText=True)[2]
    _, code, percent, score = second if first[1] == _UNKNOWN else first
    is_sure = percent >= SURE_PERCENT and score >= SURE_SCORE
    if code == default and is_sure:
        return default
    code = default if code == _UNKNOWN else _ALIASES.get(code, code if code in LANGUAGES else OTHER)
    words, having = fold(text).split(), _languages_by_stop_word()
    votes = Counter(chain.from_iterable(having.get(word, ()) for word in words))
    with_own_letters = sum(not word.isascii() for word in _LETTERS.findall(text))
    if not stop_words(code):
        # Words as short as "a", "i" and "do" are in many languages.
        against = sum(len(word) > 2 and word in stop_words(default) for word in words)
        is_prose = sum(map(str.isalpha, words)) >= TELLING_WORDS and not against
        return code if is_prose or with_own_letters > against else default
    if (rival := max(votes, key=votes.__getitem__, default=code)) != code and not is_sure:
        ahead = stop_words(rival).intersection(words) - stop_words(code)
        if min(len(ahead), votes[rival] - votes[code]) >= OVERRULING_WORDS:
            return rival
    is_borne_out = votes[code] > votes[default] or (with_own_letters and not votes[default])
    return code if is_borne_out else default
