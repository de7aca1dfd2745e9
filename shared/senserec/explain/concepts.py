"""Features, as people are shown them."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from senserec.index.index import Index
from senserec.index.segment import Segment
from senserec.lexicon import load_pack
from senserec.lexicon.stopwords import STOP_WORDS
from senserec.terms.features import GROUPS, KIND_BITS, Kind
from senserec.terms.glossary import OWN_PREFIX
from senserec.terms.words import content_words, stem

Json = dict[str, Any]

# A tag says more than a sense, and a sense more than a word.
_WORD, _SENSE, _TAG = range(3)
_RICHNESS = {Kind.SENSE: _SENSE, Kind.TAG: _TAG}
_KIND_NAMES = "word", "sense", "tag"
KEPT_CONCEPTS = 50_000


@lru_cache(maxsize=1 << 16)
def describe_synset(name: str) -> Json:
    return describe_synset_id(load_pack().synset_id(name))


@lru_cache(maxsize=1 << 16)
def describe_synset_id(synset: int) -> Json:
    """A sense is shown by its synonyms and its broader term. Callers share the result."""
    pack = load_pack()
    broader = pack.broader(synset)
    return {
        "synset": pack.synset_name(synset),
        "synonyms": pack.synonyms(synset),
        "broader": pack.synonyms(broader, 1)[0] if broader >= 0 else None,
    }


class _Concept(NamedTuple):
    shown: Json
    stems: frozenset[str]  # empty if it is not worth showing
    richness: int


def _describe(segment: Segment, feature: int, slots: list[str]) -> _Concept:
    slot, kind = divmod(int(segment.features.keys[feature]) % GROUPS, 1 << KIND_BITS)
    label, richness = segment.features.labels[feature], _RICHNESS.get(Kind(kind), _WORD)
    shown = {"slot": slots[slot], "kind": _KIND_NAMES[richness], "label": label, "concept": label}
    if richness == _SENSE and (name := segment.features.terms[feature]).startswith(OWN_PREFIX):
        shown["kind"] = "concept"
    elif richness == _SENSE:
        shown |= describe_synset(name) | {"concept": name}
    if richness != _TAG and (label in STOP_WORDS or (len(label) < 2 and label.isascii())):
        return _Concept(shown, frozenset(), richness)
    return _Concept(shown, frozenset([*map(stem, content_words(label))] or [label]), richness)


def _same(one: _Concept, others: list[_Concept]) -> int | None:
    for place, other in enumerate(others):
        if one.richness == other.richness == _TAG:
            if one.stems == other.stems:
                return place
        elif one.stems <= other.stems or other.stems <= one.stems:
            return place
    return None


class Concepts:
    def __init__(self, index: Index, slots: Mapping[str, str]) -> None:
        self._vocabulary, self._slots = index.vocabulary, list(slots)
        self._known: dict[int, _Concept] = {}

    def _describe(self, feature: int) -> _Concept:
        if len(self._known) > KEPT_CONCEPTS:
            self._known = {}
        concept = self._known[feature] = _describe(*self._vocabulary.home(feature), self._slots)
        return concept

    def distinct(self, weighted: Iterable[tuple[int, float]], limit: int) -> list[Json]:
        """The first `limit` features worth showing, as concepts with weights, the heaviest first.

        A word's weight goes to a sense or a tag that spells it.
        """
        known, seen = self._known.get, set[str]()
        chosen: list[_Concept] = []
        totals: list[float] = []
        for feature, weight in weighted:
            concept = known(feature) or self._describe(feature)
            stems = concept.stems
            place = None if seen.isdisjoint(stems) else _same(concept, chosen)
            if place is not None:
                totals[place] += weight
                if concept.richness > chosen[place].richness:
                    chosen[place] = concept
            elif len(chosen) == limit:
                break
            elif stems:
                chosen.append(concept)
                totals.append(weight)
            seen |= stems
        sizes = list(map(abs, totals))
        order = sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True)
        return [{**chosen[place].shown, "weight": totals[place]} for place in order]
