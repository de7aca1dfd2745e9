"""What else to try for a word that finds little: its other senses and its broader concept."""

from functools import lru_cache
from typing import NamedTuple

from senserec.lexicon import load_pack
from senserec.lexicon.pack import NOUN
from senserec.search.query import NARROW_CONCEPT, synsets_below
from senserec.terms.entries import sense_keys
from senserec.terms.features import Kind, term_key
from senserec.terms.glossary import Glossary
from senserec.terms.words import stem


class Related(NamedTuple):
    terms: tuple[int, ...]  # keys of the senses, and of the words' stems
    words: list[str]  # for titles and tags, which have no senses

    def without(self, glossary: Glossary) -> "Related":
        """Less the words that the team has given a meaning of its own."""
        if not (theirs := set(filter(glossary.named, self.words)) if glossary else None):
            return self
        keys = {term_key(Kind.WORD, stem(word)) for word in theirs}
        terms = tuple(term for term in self.terms if term not in keys)
        return Related(terms, [word for word in self.words if word not in theirs])


def _is_first_sense(word: str, synset: int) -> bool:
    """So "sofa" stands for a couch, but "machine" not for a car."""
    pack = load_pack()
    senses = pack.senses(pack.lemma_ids([word])[0], NOUN)
    return bool(senses) and pack.sense_synset[senses[0]] == synset


@lru_cache(maxsize=1 << 14)
def related(lemma: int, synset: int) -> Related:
    """For a lemma that was read as this noun."""
    pack = load_pack()
    near, broader = [synset], pack.broader(synset)
    # A refrigerator will do for a fridge, but not any device for a lamp, nor any city for Paris.
    is_kind = not pack.sense_instance[[*pack.senses(lemma, NOUN)]].any()
    if is_kind and broader >= 0 and len(synsets_below(broader)) <= NARROW_CONCEPT:
        near.append(broader)
    words = [
        word
        for each in near
        for word in pack.synonyms(each)
        if word.isalpha() and word.islower() and _is_first_sense(word, each)
    ]
    words = [word for word in words if word != pack.lemma_name(lemma)]
    others = {*pack.sense_synset[[*pack.senses(lemma, NOUN)]].tolist(), *near} - {synset}
    terms = sense_keys(sorted(others)).tolist()
    return Related((*terms, *(term_key(Kind.WORD, stem(word)) for word in words)), words)
