"""A bag of words and a bag of synsets for each slot (Semeraro et al. 2007, section 3.2)."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress, count
from typing import NamedTuple

import numpy as np
from scipy import sparse

from senserec.ragged import Strings, bounds_of, gather, owners
from senserec.runtime.records import record
from senserec.terms import entries
from senserec.terms.entries import Entries, entries_of
from senserec.terms.features import KIND_BITS, Kind, slot_of
from senserec.terms.glossary import NO_GLOSSARY, Glossary
from senserec.terms.languages import CODES, ENGLISH, SAMPLE, detect_language
from senserec.terms.sensed import SensedWords
from senserec.terms.slots import Document, slot_texts, values_of
from senserec.wsd import DOUBTFUL

# A count is stored in a byte, as its place here. A sense counts as much as it is certain, so small
# counts are in sixteenths; whole numbers are exact up to 71, and the rest within 4%.
COUNTS = np.concatenate(
    [np.arange(0, 8, 1 / 16), np.arange(8, 72), np.geomspace(72, 8192, 64)], dtype=np.float32
)
_MIDWAY = (COUNTS[1:] + COUNTS[:-1]) / 2


@record
class Features:
    """Distinct features, in the order of their keys."""

    keys: np.ndarray  # int64
    terms: Strings  # what is matched
    labels: Strings  # what is shown: the term as it was first written

    def take(self, places: np.ndarray) -> "Features":
        return Features(self.keys[places], self.terms.take(places), self.labels.take(places))


class Spelt(NamedTuple):
    """Occurrences of words, before stemming. `words` may repeat."""

    words: Strings
    word: np.ndarray
    document: np.ndarray
    slots: np.ndarray  # uint32, with a bit for each slot that it stands in


class Written(NamedTuple):
    """How documents are written, which their terms do not tell."""

    languages: np.ndarray  # uint8, by document: places in CODES
    in_titles: Spelt
    elsewhere: Spelt


class Bags(NamedTuple):
    counts: sparse.csr_array  # (documents, features) uint8, as places in COUNTS; rows are sorted
    features: Features
    written: Written | None = None


class Analysis(NamedTuple):
    """The settings that bags depend on."""

    slots: Mapping[str, str]
    label: str | None
    wsd: str
    language: str | None = None  # of every document; None detects each one's
    glossary: Glossary = NO_GLOSSARY


class _Texts(NamedTuple):
    """Occurrences of some distinct texts: values of a slot, or the tagger's tokens."""

    distinct: Sequence[str]
    which: np.ndarray
    document: np.ndarray
    slot: np.ndarray

    def only(self, kept: np.ndarray) -> "_Texts":
        return _Texts(self.distinct, self.which[kept], self.document[kept], self.slot[kept])

    def by_language(self, languages: np.ndarray) -> Iterator[tuple[str, np.ndarray, "_Texts"]]:
        """Each language, the mask of its occurrences, and those, with only their own texts."""
        for number in np.unique(languages).tolist() or [0]:
            kept = languages[self.document] == number
            texts = self.only(kept)
            used = np.bincount(texts.which, minlength=len(self.distinct)) > 0
            distinct = list(compress(self.distinct, used.tolist()))
            own = texts._replace(distinct=distinct, which=bounds_of(used)[texts.which])
            yield CODES[number], kept, own


class _Occurrences(NamedTuple):
    document: np.ndarray
    key: np.ndarray
    weight: np.ndarray
    spelling: np.ndarray  # into `terms` and `labels`
    terms: Strings
    labels: Strings

    @property
    def spelt(self) -> Spelt:
        slots = np.uint32(1) << slot_of(self.key.astype(np.uint8))
        return Spelt(self.labels, self.spelling, self.document, slots)


def _number(texts: Sequence[str]) -> tuple[list[str], np.ndarray]:
    numbers = dict(zip(dict.fromkeys(texts), count()))
    return list(numbers), np.fromiter(map(numbers.__getitem__, texts), np.int32, len(texts))


def _occurrences(
    texts: _Texts, found: Entries, kind: Kind, weight: np.ndarray | None = None
) -> _Occurrences:
    """`found` are the entries of the distinct texts."""
    spelling, text = gather(found.bounds, texts.which)
    keys = found.keys[spelling] | (texts.slot[text] << KIND_BITS | np.uint8(kind))
    weights = np.ones(len(text), np.float32) if weight is None else weight[text]
    return _Occurrences(texts.document[text], keys, weights, spelling, found.terms, found.labels)


def _read(texts: _Texts, read: entries.Reader, kind: Kind, language: str = ENGLISH) -> _Occurrences:
    return _occurrences(texts, entries_of(read, texts.distinct, language), kind)


def _languages(documents: Sequence[Document], analysis: Analysis) -> np.ndarray:
    """Told from running text, and then from titles. Tags are mostly names."""
    if analysis.language:
        return np.full(len(documents), CODES.index(analysis.language), np.uint8)
    slots = analysis.slots
    fields = [name for kind in ("text", "title") for name in slots if slots[name] == kind]
    found = []
    for document in documents:
        texts = [" ".join(values_of(document, field))[:SAMPLE] for field in fields]
        found.append(CODES.index(detect_language(" ".join(sorted(texts, key=len)[::-1]))))
    return np.array(found, np.uint8)


def _own_concepts(
    glossary: Glossary, texts: _Texts, tokens: SensedWords
) -> tuple[_Occurrences, SensedWords]:
    """The team's concepts, and the tokens without the senses that those replace."""
    found, synset = glossary.find(tokens.words, tokens.word, tokens.bounds), tokens.synset.copy()
    for first, end, _ in found:
        synset[first:end] = -1
    names, which = _number([each.entry.name for each in found])
    firsts = np.array([each.first for each in found], np.int64)
    own = _Texts(names, which, texts.document[firsts], texts.slot[firsts])
    terms = [glossary.entries[name].term for name in names]
    packed = [entries.entry(Kind.SENSE, term, glossary.by_term[term].name) for term in terms]
    return _occurrences(own, entries.unpack(packed), Kind.SENSE), replace(tokens, synset=synset)


def _in_prose(
    documents: Sequence[Document], analysis: Analysis, tokens: SensedWords, languages: np.ndarray
) -> Iterator[tuple[_Occurrences, Spelt | None]]:
    _, document, slot = slot_texts(documents, analysis.slots)
    text = owners(tokens.bounds)
    every = _Texts(tokens.words, tokens.word, document[text], slot[text])
    if analysis.glossary:
        found, tokens = _own_concepts(analysis.glossary, every, tokens)
        yield found, None
    for language, kept, words in every.by_language(languages):
        stems = entries_of(entries.prose_stems, words.distinct, language)
        synset, confidence = tokens.synset[kept], tokens.confidence[kept]
        if language != ENGLISH:  # WordNet is English, and a German "Gift" is no present
            synset = np.full_like(synset, -1)
        # In the bag of synsets, a word makes up what its doubtful sense lacks, so that it still
        # meets the same word read another way.
        doubt = np.where(confidence < DOUBTFUL, 1 - confidence, np.float32(0))
        doubt[synset < 0] = 1
        found = _occurrences(words, stems, Kind.WORD, doubt)
        yield found._replace(weight=np.ones_like(found.weight)), found.spelt
        doubted = found.weight > 0
        keys = found.key[doubted] + (Kind.UNSENSED - Kind.WORD)
        columns = found.document[doubted], keys, found.weight[doubted], found.spelling[doubted]
        yield _Occurrences(*columns, found.terms, found.labels), None

        sensed = (synset >= 0) & (np.diff(stems.bounds) > 0)[words.which]
        words = words.only(sensed)
        synsets, first, which = np.unique(synset[sensed], True, True)
        senses = entries_of(entries.sense, synsets.tolist(), ENGLISH)._replace(
            labels=Strings.of(map(words.distinct.__getitem__, words.which[first].tolist()))
        )
        weight = confidence[sensed]
        yield _occurrences(words._replace(which=which), senses, Kind.SENSE, weight), None


def _in_names(
    documents: Sequence[Document], analysis: Analysis, slot_kind: str, languages: np.ndarray
) -> Iterator[tuple[_Occurrences, Spelt | None]]:
    """Titles, tags or the label, which are not tagged."""
    labelled = {analysis.label: "label"} if analysis.label else {}
    holders = labelled if slot_kind == "label" else analysis.slots
    values, document, slot = slot_texts(documents, holders, slot_kind)
    every = _Texts(*_number(values), document, slot)
    if slot_kind == "label":
        yield _read(every, entries.whole_label, Kind.LABEL), None
        return
    if slot_kind == "tags":
        yield _read(every, entries.whole_tag, Kind.TAG), None
    for language, _, texts in every.by_language(languages):
        spelt = found = _read(texts, entries.name_stems, Kind.WORD, language)
        if language != ENGLISH:  # its stop words are no terms, but they may be typed
            spelt = _read(texts, entries.every_token, Kind.TOKEN, language)
        yield found, spelt.spelt
        if slot_kind == "title":
            yield _read(texts, entries.name_tokens, Kind.TOKEN, language), None


def _together(parts: Sequence[Spelt]) -> Spelt:
    firsts = bounds_of([len(part.words) for part in parts])
    return Spelt(
        Strings.join([part.words for part in parts]),
        np.concatenate([part.word + firsts[n] for n, part in enumerate(parts)]),
        np.concatenate([part.document for part in parts]),
        np.concatenate([part.slots for part in parts]),
    )


def make_bags(documents: Sequence[Document], analysis: Analysis, tokens: SensedWords) -> Bags:
    """`tokens` is what the tagger and the disambiguator made of the documents' `slot_texts`."""
    languages = _languages(documents, analysis)
    titles, tags, label = (
        list(_in_names(documents, analysis, kind, languages)) for kind in ("title", "tags", "label")
    )
    others = [*_in_prose(documents, analysis, tokens, languages), *tags, *label]
    spelt = (_together([own for _, own in part if own]) for part in (titles, others))
    written, found = Written(languages, *spelt), [each for each, _ in (*others, *titles)]
    keys, column = np.unique(np.concatenate([each.key for each in found]), return_inverse=True)
    firsts = bounds_of([len(each.terms) for each in found])
    spellings = np.concatenate([each.spelling + firsts[n] for n, each in enumerate(found)])
    spelling = np.empty(len(keys), np.int32)
    spelling[column[::-1]] = spellings[::-1]  # the first one written is assigned last
    terms = Strings.join([each.terms for each in found])
    labels = Strings.join([each.labels for each in found])
    cells = np.concatenate([each.document for each in found]), column.astype(np.int32)
    weights = np.concatenate([each.weight for each in found])
    counts = sparse.csr_array((weights, cells), shape=(len(documents), len(keys)))
    counts.data = np.maximum(_MIDWAY.searchsorted(counts.data), 1).astype(np.uint8)
    return Bags(counts, Features(keys, terms.take(spelling), labels.take(spelling)), written)


def analyze_documents(documents: Sequence[Document], analysis: Analysis) -> Bags:
    """The tagger, the disambiguator and the indexer in one call."""
    # The indexer service seldom needs the compiled kernels, which are slow to import.
    from senserec.tagging import tag_texts
    from senserec.wsd import disambiguate

    texts, document, _ = slot_texts(documents, analysis.slots)
    tokens = tag_texts(texts, document)
    senses = disambiguate(tokens, analysis.wsd)
    return make_bags(documents, analysis, SensedWords.of(tokens, senses))


def empty_bags(documents: int) -> Bags:
    none = Features(np.empty(0, np.int64), Strings.of([]), Strings.of([]))
    return Bags(sparse.csr_array((documents, 0), dtype=np.uint8), none)
