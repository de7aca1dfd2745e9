"""The tokenizer: how written text becomes words, and words become stems."""

import re
import threading
from collections.abc import Iterator
from functools import cache, lru_cache

import regex
import Stemmer

from senserec.terms.characters import fold
from senserec.terms.languages import ENGLISH, LANGUAGES, stop_words

_LETTER = "[a-z0-9\x80-\U0010ffff]"
# In folded text. "c++", "c#" and "a+" keep their signs.
WORD = re.compile(rf"{_LETTER}+(?:(?<=[a-z])(?:\+\+|(?<!{_LETTER}{{2}})[+#](?![a-z+#])))?")
INITIALS = re.compile(r"\b(?:[a-z]\.){2,}[a-z]\b")
# Scripts that put no space between words, and Korean, which puts none before endings.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
UNSPACED = regex.compile(f"[{_UNSPACED}]")
IDEOGRAPH = regex.compile(r"\p{Han}")
_RUN = regex.compile(f"([{_UNSPACED}]+)|[^{_UNSPACED}]+")
_GRAPHEME = regex.compile(r"\X")
_POSSESSIVE = re.compile(r"(?<=\w)'s\b")
_LOOSE_MARKS = re.compile(r"""[\s.,;:!?&'"()/_-]+""")
LONGEST_WORD = 64  # longer runs are encoded data, not words
# Words are folded, since people type them without accents, but Snowball knows endings such as
# "-ções" only with theirs. So a word has the shortest stem that these letters can give it. Each
# line regains more of Snowball's conflations than it adds wrong ones, on translated program texts
# and, for Spanish, Wikipedia paragraphs. A longer ending or a third accent regains no more.
ENDING_ACCENTS = {
    "cs": "áčéěíůý",
    "es": "áéíó",
    "fr": "âèéî",
    "ga": "áéíóú",
    "hu": "áéóöőüű",
    "it": "àèìò",
    "pl": "ąćęłńóśż",
    "pt": "áâãçéêíóõ",
    "ro": "ăâîșț",
    "tr": "çğıöşü",
}
ENDING, MOST_ACCENTS = 6, 2

_stemming = threading.Lock()


def is_unspaced(text: str) -> bool:
    return not text.isascii() and UNSPACED.search(text) is not None


def _pairs(word: str) -> Iterator[str]:
    """An unspaced script's words are its pairs of characters, and each ideograph alone."""
    for run in _RUN.finditer(word):
        characters = _GRAPHEME.findall(run[0]) if run[1] else [run[0]]
        for at, character in enumerate(characters):
            if len(characters) == 1 or IDEOGRAPH.match(character):
                yield character
            if at + 1 < len(characters):
                yield character + characters[at + 1]


def split_words(text: str) -> list[str]:
    text = fold(text)
    if "'" in text:
        text = _POSSESSIVE.sub("", text)
    if "." in text:
        text = INITIALS.sub(lambda initials: initials[0].replace(".", ""), text)
    words = WORD.findall(text)
    if is_unspaced(text):
        words = [pair for word in words for pair in _pairs(word)]
    return words if len(text) <= LONGEST_WORD else [word[:LONGEST_WORD] for word in words]


def tag_term(value: str) -> str:
    """A whole tag, however it is punctuated: "H.G. Wells" is "H. G. Wells", but C# is not C."""
    return _LOOSE_MARKS.sub(" ", fold(value)).strip() or value.strip()


@cache
def _stemmer(language: str) -> Stemmer.Stemmer | None:
    name = LANGUAGES[language]
    return Stemmer.Stemmer(name, 0) if name in Stemmer.algorithms() else None


@cache
def _accented(language: str) -> dict[str, list[str]]:
    letters: dict[str, list[str]] = {}
    for letter in ENDING_ACCENTS[language]:
        letters.setdefault(fold(letter), []).append(letter)
    return letters


def _with_accents(word: str, language: str) -> list[str]:
    """The word, and the ways in which its ending may be written with accents."""
    letters, ending = _accented(language), range(max(len(word) - ENDING, 1), len(word))
    spellings = [(word, 0)]
    for at in ending:
        spellings += [
            (each[:at] + letter + each[at + 1 :], accents + 1)
            for letter in letters.get(word[at], ())
            for each, accents in spellings
            if accents < MOST_ACCENTS
        ]
    return [each for each, _ in spellings]


@lru_cache(maxsize=1 << 16)
def stem(word: str, language: str = ENGLISH) -> str:
    """Of one of `split_words`. A stop word stays as it is."""
    if word in stop_words(language) or (stemmer := _stemmer(language)) is None:
        return word
    if language not in ENDING_ACCENTS:
        with _stemming:
            return stemmer.stemWord(word) or word
    spellings = _with_accents(word, language)
    with _stemming:
        return fold(min(stemmer.stemWords(spellings), key=len)) or word


def content_words(text: str, language: str = ENGLISH) -> list[str]:
    """The words that running text is indexed by."""
    stops = stop_words(language)
    return [] if text in stops else [word for word in split_words(text) if word not in stops]


def name_words(words: list[str], language: str) -> list[str]:
    """Those of a title's or a tag's words that are terms. English ones keep their stop words."""
    stops = () if language == ENGLISH else stop_words(language)
    return ([word for word in words if word not in stops] or words) if stops else words
