"""A collection's own synonyms. They widen queries, so the index does not depend on them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from senserec.terms.languages import ENGLISH
from senserec.terms.words import split_words, stem

Phrase = tuple[str, ...]  # of `split_words`


class Synonyms:
    def __init__(self, groups: Sequence[Sequence[str]], language: str = ENGLISH) -> None:
        self._language = language
        self._groups: dict[Phrase, list[list[Phrase]]] = {}
        for group in groups:
            phrases = [phrase for text in group if (phrase := tuple(split_words(text)))]
            for stems in dict.fromkeys(map(self._stems, phrases)):
                self._groups.setdefault(stems, []).append(phrases)
        self._sizes = sorted({len(stems) for stems in self._groups})

    def _stems(self, words: Sequence[str]) -> Phrase:
        return tuple(stem(word, self._language) for word in words)

    def __bool__(self) -> bool:
        return bool(self._sizes)

    def within(self, words: Sequence[str]) -> Iterator[tuple[int, int, Phrase]]:
        """Each `words[start:end]` that has synonyms, in any inflection, with each of them."""
        stems = self._stems(words) if self._sizes else ()
        for size in self._sizes:
            for start in range(len(words) - size + 1):
                own = stems[start : start + size]
                others = (other for group in self._groups.get(own, ()) for other in group)
                for other in dict.fromkeys(others):
                    if self._stems(other) != own:
                        yield start, start + size, other


_synonyms = lru_cache(maxsize=64)(Synonyms)


def synonyms_of(groups: Sequence[Sequence[str]], language: str = ENGLISH) -> Synonyms:
    """Kept, since they outlast many versions of an index."""
    return _synonyms(tuple(map(tuple, groups)), language)
