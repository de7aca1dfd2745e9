"""What the text of a concept names, and exactly which documents have it."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from senserec.explain.concepts import describe_synset
from senserec.index.index import Index
from senserec.index.postings import add_postings
from senserec.index.spellings import Spellings
from senserec.lexicon import NOUN, load_pack
from senserec.lexicon.nouns import forms, plurals, singulars, synsets_of
from senserec.terms.bags import COUNTS
from senserec.terms.entries import sense_keys, synset_name
from senserec.terms.features import Kind, group_of, kind_of, slot_of, term_keys
from senserec.terms.glossary import Entry, Glossary, Phrase
from senserec.terms.languages import CODES, ENGLISH
from senserec.terms.words import split_words, stem, tag_term

Json = dict[str, Any]

WORD_PREFIX = "word:"  # names the word where a tag is spelled alike
NARROWER_SENSES = 500  # a synset with more below it is too broad to stand for them
SHORTEST_STEM = 3  # letters; a shorter one is a whole word


class Mentions(NamedTuple):
    shown: Json  # the concept's `kind`, `label` and `concept`
    counts: dict[int, np.ndarray]  # by slot, for those that have it: each row's count (float32)


def _living(index: Index, keys: np.ndarray) -> np.ndarray:
    features, _ = index.vocabulary.of_terms(keys)
    return features[index.vocabulary.frequency[features] > 0]


def _counts(index: Index, keys: np.ndarray) -> np.ndarray:
    """Each row's count of these features."""
    counts = np.zeros(len(index), np.float32)
    add_postings(index.postings, keys, np.ones(len(keys), np.float32), COUNTS, False, counts)
    return counts * index.alive


def _by_slot(index: Index, features: np.ndarray) -> dict[int, np.ndarray]:
    keys, slots = index.vocabulary.keys[features], slot_of(index.vocabulary.groups[features])
    return {slot: _counts(index, keys[slots == slot]) for slot in np.unique(slots).tolist()}


def _sense_keys(synsets: Iterable[int]) -> np.ndarray:
    return sense_keys([*set(synsets)])


@lru_cache(maxsize=4096)
def _narrower(synset: int) -> list[int]:
    """With itself, so that `dog.n.01` covers poodles."""
    below = load_pack().descendants(synset)
    return below.tolist() if len(below) <= NARROWER_SENSES else [synset]


@lru_cache(maxsize=1 << 14)
def stem_is_exact(noun: str) -> bool:
    """Whether WordNet has no other word with its stem, but as "shipping" is to "ship"."""
    own, root = forms(noun), stem(noun)
    lemmas = load_pack().lemmas_containing(root[:-1]) if len(root) >= SHORTEST_STEM else ()
    parts = {part for lemma in lemmas for part in split_words(lemma)} - own
    rivals = (part for part in parts if part.startswith(root[:-1]) and stem(part) == root)
    return all(part.endswith(("ing", "ed")) for part in rivals)


def _spelling(spellings: Spellings, word: bytes) -> np.ndarray:
    """The segment's rows that have the word."""
    text, starts = spellings.text, spellings.starts

    def word_at(place: int) -> bytes:
        return text[starts[place] : starts[place + 1] - 1].tobytes()

    at = bisect_left(range(len(starts) - 1), word, key=word_at)
    is_there = at < len(starts) - 1 and word_at(at) == word
    return spellings.rows[spellings.bounds[at] : spellings.bounds[at + is_there]]


def _spelled(index: Index, words: set[str], in_titles: bool) -> np.ndarray:
    """The mask of the rows that have one of the words, or whose language has other endings."""
    masks = [segment.languages != CODES.index(ENGLISH) for segment in index.segments]
    for mask, segment in zip(masks, index.segments, strict=True):
        spellings = segment.title_spellings if in_titles else segment.other_spellings
        for word in words:
            mask[_spelling(spellings, word.encode(errors="replace"))] = True
    return np.concatenate(masks)


def languages_of(index: Index) -> list[str]:
    """The commonest first."""
    numbers = np.concatenate([np.zeros(0, np.uint8), *(s.languages for s in index.segments)])
    counts = np.bincount(numbers[index.alive], minlength=len(CODES))
    return [
        CODES[n] for n in np.argsort(-counts, kind="stable")[: max(np.count_nonzero(counts), 1)]
    ]


def of_word(index: Index, slots: Mapping[str, str], word: str) -> Mentions:
    """In English, as a singular or a plural, and never through another word with the same stem."""
    spellings, kinds = forms(word), list(slots.values())
    stems = {stem(word, language) for language in languages_of(index)} | {*map(stem, spellings)}
    features = _living(index, term_keys(Kind.WORD, list(stems)))
    counts = _by_slot(index, features[kind_of(index.vocabulary.groups[features]) == Kind.WORD])
    for slot, count in counts.items():
        count *= _spelled(index, spellings, kinds[slot] == "title")
    shown = {"kind": "word", "label": word, "concept": concept_of_word(index, word)}
    return Mentions(shown, counts)


def _tags(index: Index, text: str) -> np.ndarray:
    """The tag's features, as it is written or else in the singular or the plural."""
    exact = _living(index, term_keys(Kind.TAG, [term := tag_term(text)]))
    return exact if len(exact) else _living(index, term_keys(Kind.TAG, sorted(forms(term))))


def of_tag(index: Index, text: str) -> Mentions | None:
    if not len(tags := _tags(index, text)):
        return None
    label = index.vocabulary.label(int(tags[0])).strip()
    return Mentions({"kind": "tag", "label": label, "concept": label}, _by_slot(index, tags))


def of_senses(index: Index, synsets: Iterable[int], shown: Json) -> Mentions:
    keys = _sense_keys(below for synset in synsets for below in _narrower(synset))
    return Mentions(shown, _by_slot(index, _living(index, keys)))


def of_synset(index: Index, synset: int) -> Mentions:
    about = describe_synset(name := synset_name(synset))
    own = _living(index, _sense_keys([synset]))
    written = singulars(index.vocabulary.label(int(own[0]))) if len(own) else ()
    label = next((w for w in about["synonyms"] if w.lower() in written), about["synonyms"][0])
    return of_senses(index, [synset], {"kind": "sense", "label": label, "concept": name, **about})


def concept_of_word(index: Index, word: str) -> str:
    """The text that names the word, and not a tag."""
    return WORD_PREFIX + word if len(_tags(index, word)) else word


def _together(shown: Json, parts: Iterable[dict[int, np.ndarray]]) -> Mentions:
    counts: dict[int, np.ndarray] = {}
    for part in parts:
        for slot, count in part.items():
            counts[slot] = np.maximum(count, counts[slot]) if slot in counts else count
    return Mentions(shown, dict(sorted(counts.items())))


def _in_titles(index: Index, slots: Mapping[str, str], words: Phrase) -> dict[int, np.ndarray]:
    """Titles have no senses, so one must have all the words."""
    found = {}
    for slot in (number for number, kind in enumerate(slots.values()) if kind == "title"):
        keys = [term_keys(Kind.TOKEN, [word, *plurals(word)]) for word in words]
        if all(len(_living(index, each)) for each in keys):
            found[slot] = np.min([_counts(index, k | group_of(slot, Kind.TOKEN)) for k in keys], 0)
    return found


def _of_entries(
    index: Index, slots: Mapping[str, str], entries: list[Entry]
) -> Iterator[dict[int, np.ndarray]]:
    yield _by_slot(index, _living(index, term_keys(Kind.SENSE, [*{e.term for e in entries}])))
    texts = {tag_term(text) for entry in entries for text in (entry.name, *entry.synonyms)}
    texts = texts.union(*map(plurals, texts))
    yield _by_slot(index, _living(index, term_keys(Kind.TAG, list(texts))))
    for words in {phrase for entry in entries for phrase in entry.phrases}:
        yield _in_titles(index, slots, words)


def of_entry(index: Index, slots: Mapping[str, str], glossary: Glossary, entry: Entry) -> Mentions:
    """One of the team's concepts by any of its terms, with those that are narrower."""
    found = _of_entries(index, slots, glossary.with_narrower(entry))
    return _together(glossary.describe(entry), found)


def of_noun(index: Index, text: str) -> Mentions:
    """A noun of several words, in any of its senses."""
    nouns = [*singulars(text.lower()), *singulars(" ".join(split_words(text)))]
    synsets = {synset for noun in nouns for synset in synsets_of(noun, NOUN).tolist()}
    return of_senses(index, synsets, {"kind": "word", "label": text, "concept": text})


def of_concept(
    index: Index, slots: Mapping[str, str], glossary: Glossary, concept: str
) -> Mentions:
    """The first that it can be: one of the team's, a tag, a synset, a word, a longer noun."""
    if entry := glossary.named(concept):
        return of_entry(index, slots, glossary, entry)
    if tag := of_tag(index, concept):
        return tag
    if concept.count(".") >= 2 and (synset := load_pack().synset_id(concept)) >= 0:
        shown, counts = of_synset(index, synset)
        theirs = glossary.under(set(_narrower(synset))) if glossary else []
        return _together(shown, [counts, *_of_entries(index, slots, theirs)])
    text = concept.removeprefix(WORD_PREFIX)
    if len(words := split_words(text)) != 1:
        return of_noun(index, text)
    found = of_word(index, slots, words[0])
    return found._replace(shown=found.shown | {"label": text})
