"""Look-ups in WordNet by integer id: lemmas, their senses, and the synsets those belong to."""

import re
from bisect import bisect_left
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from senserec.lexicon.arrays import Arrays, fingerprints, read_strings
from senserec.lexicon.parts import ENGLISH, read_part, read_version
from senserec.ragged import Strings, bounds_of, spans

NOUN, VERB, ADJECTIVE, ADVERB = range(4)
POS_NAMES = ("noun", "verb", "adjective", "adverb")
# WordNet's synset types, in the order in which sense keys number them from 1.
SYNSET_TYPES = "nvars"
POS_OF_TYPE = dict(zip(SYNSET_TYPES, (NOUN, VERB, ADJECTIVE, ADVERB, ADJECTIVE), strict=True))


class Pack:
    """A pack folder. Nothing is read before it is needed.

    Lemmas are numbered alphabetically, and senses by lemma, part of speech and WordNet's rank.
    Threads may share a pack: a race at first use only computes an equal value twice.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._parts: dict[str, Arrays] = {}

    @cached_property
    def version(self) -> str:
        """Changes whenever any array does. Ids are comparable only within one version."""
        return read_version(self.folder)

    def part(self, name: str) -> Arrays:
        """The read-only arrays of one part, by name."""
        if name not in self._parts:
            self._parts.setdefault(name, read_part(self.folder, name))
        return self._parts[name]

    # Lemmas

    @property
    def lemma_count(self) -> int:
        return len(self._wordnet["lemma_hash"])

    def lemma_ids(self, lemmas: list[str]) -> NDArray[np.int32]:
        """The id of each lemma (lower case, with underscores), or -1."""
        known, wanted = self._wordnet["lemma_hash"], fingerprints(lemmas)
        at = np.minimum(known.searchsorted(wanted), len(known) - 1)
        return np.where(known[at] == wanted, self._wordnet["lemma_by_hash"][at], np.int32(-1))

    def lemma_name(self, lemma: int) -> str:
        return self._lemma_names[lemma]

    def lemmas_containing(self, part: str) -> list[str]:
        """Those that have `part` anywhere in them."""
        names = self._lemma_names
        starts = [found.start() for found in re.finditer(re.escape(part.encode()), names.text.data)]
        lemmas = np.unique(names.bounds.searchsorted(starts, "right") - 1)
        return [name for lemma in lemmas.tolist() if part in (name := names[lemma])]

    @property
    def exceptions(self) -> tuple[list[str], NDArray[np.int8], NDArray[np.int32]]:
        """WordNet's irregular inflections as parallel columns: form, part of speech, lemma id."""
        forms = read_strings(self._wordnet, "exception_form")
        pos, lemma = self._wordnet["exception_pos"], self._wordnet["exception_lemma"]
        return [forms[row] for row in range(len(forms))], pos, lemma

    # Senses

    @property
    def polysemy(self) -> NDArray[np.uint8]:
        """(lemmas, 4): how many senses a lemma has in each part of speech."""
        return self._wordnet["polysemy"]

    @cached_property
    def sense_bounds(self) -> NDArray[np.int32]:
        """(4 * lemmas + 1,): with `r = 4 * lemma + pos`, senses `bounds[r]:bounds[r + 1]`."""
        return bounds_of(self.polysemy)

    def senses(self, lemma: int, pos: int) -> range:
        """The lemma's senses in one part of speech, in WordNet's order."""
        row = 4 * int(lemma) + int(pos)
        return range(*self.sense_bounds[row : row + 2]) if lemma >= 0 and pos >= 0 else range(0)

    @cached_property
    def sense_lemma(self) -> NDArray[np.int32]:
        """(senses,)"""
        return np.repeat(np.arange(self.lemma_count, dtype=np.int32), self.polysemy.sum(1, int))

    @property
    def sense_synset(self) -> NDArray[np.int32]:
        """(senses,)"""
        return self._wordnet["sense_synset"]

    @property
    def sense_count(self) -> NDArray[np.uint16]:
        """(senses,): how often WordNet's concordances tag the sense."""
        return self._wordnet["sense_count"]

    @cached_property
    def sense_rank(self) -> NDArray[np.uint8]:
        """(senses,): the place in WordNet's order, from 0."""
        sizes = self.polysemy.ravel()
        return spans(np.zeros(len(sizes), np.int32), sizes).astype(np.uint8)

    @cached_property
    def sense_file(self) -> NDArray[np.uint8]:
        """(senses,): the lexicographer file, such as that of verbs of motion."""
        return self._wordnet["synset_lex_file"][self.sense_synset]

    @cached_property
    def sense_capitalized(self) -> NDArray[np.bool_]:
        """(senses,): whether WordNet writes the sense with a capital, and only so."""
        capitalized = np.zeros(len(self.sense_synset), np.bool_)
        capitalized[self._wordnet["capital_sense"]] = True
        return capitalized

    @cached_property
    def sense_instance(self) -> NDArray[np.bool_]:
        """(senses,): whether the sense is one named thing, such as a person or a city."""
        return self._wordnet["synset_instance"][self.sense_synset]

    def sense_key(self, sense: int) -> str:
        """WordNet's key, such as `bank%1:17:01::`."""
        wordnet, synset = self._wordnet, self.sense_synset[sense]
        kind, head = int(wordnet["synset_type"][synset]), ":"
        if SYNSET_TYPES[kind] == "s":
            first = wordnet["satellite_head"][wordnet["satellite"].searchsorted(synset)]
            head = f"{self._lemma_of(first)}:{wordnet['sense_lex_id'][first]:02}"
        lex_file, lex_id = wordnet["synset_lex_file"][synset], wordnet["sense_lex_id"][sense]
        return f"{self._lemma_of(sense)}%{kind + 1}:{lex_file:02}:{lex_id:02}:{head}"

    # Synsets

    @property
    def synset_count(self) -> int:
        return len(self._wordnet["synset_type"])

    def synset_name(self, synset: int) -> str:
        """NLTK's name, such as `bank.n.01`."""
        lemmas, kinds, numbers = self._name_parts
        lemma, kind = self._lemma_names[lemmas[synset]], SYNSET_TYPES[kinds[synset]]
        return f"{lemma}.{kind}.{numbers[synset]:02}"

    def synset_lemma(self, synsets: NDArray[np.int32]) -> NDArray[np.int32]:
        """The lemma that each is named after."""
        return self.sense_lemma[self._wordnet["members"][self._member_bounds[synsets]]]

    def synset_id(self, name: str) -> int:
        """The synset that `synset_name` calls `name`, or -1."""
        lemma, _, kind = name.rpartition(".")[0].rpartition(".")
        senses = self.senses(self.lemma_ids([lemma])[0], POS_OF_TYPE.get(kind, -1))
        synsets = self.sense_synset[senses.start : senses.stop].tolist()
        return next((synset for synset in synsets if self.synset_name(synset) == name), -1)

    def synonyms(self, synset: int, most: int | None = None) -> list[str]:
        """The synset's words as they are written: with spaces and capitals."""
        return [self._written(sense).replace("_", " ") for sense in self._members(synset)[:most]]

    def defining_nouns(self, synset: int) -> list[str]:
        """The nouns of the synset's definition."""
        glosses = self.part("glosses")
        first, size = (
            int(glosses["definition_sizes"][:synset].sum()),
            glosses["definition_sizes"][synset],
        )
        terms = glosses["definition"][first : first + int(size)]
        return list(map(self.lemma_name, glosses["term_lemma"][terms[glosses["term_noun"][terms]]]))

    @cached_property
    def synset_pos(self) -> NDArray[np.int8]:
        """(synsets,), ascending."""
        return np.array(list(POS_OF_TYPE.values()), np.int8)[self._wordnet["synset_type"]]

    @cached_property
    def noun_synset_count(self) -> int:
        """Noun synsets have the lowest ids."""
        return int(np.count_nonzero(self.synset_pos == NOUN))

    @cached_property
    def hypernyms(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """(bounds, parents): what synset `s` is a kind or instance of, at `bounds[s]` onwards."""
        return bounds_of(self._wordnet["hypernyms_sizes"]), self._wordnet["hypernyms"]

    def broader(self, synset: int) -> int:
        """The synset's most specific hypernym, or -1."""
        bounds, parents = self.hypernyms
        first = bounds.item(synset)
        return parents.item(first) if first < bounds.item(synset + 1) else -1

    def descendants(self, synset: int) -> NDArray[np.int32]:
        """The synset with all its hyponyms and instances, at any depth, in ascending order."""
        bounds, children = (array.data for array in self._hyponyms)
        # A synset with several hypernyms can be reached twice.
        found, pending = {synset}, [synset]
        while pending:
            parent = pending.pop()
            if bounds[parent] < bounds[parent + 1]:
                below = set(children[bounds[parent] : bounds[parent + 1]]) - found
                found |= below
                pending += below
        return np.array(sorted(found), np.int32)

    @cached_property
    def _wordnet(self) -> Arrays:
        return self.part("wordnet")

    @cached_property
    def _lemma_names(self) -> Strings:
        return read_strings(self._wordnet, "lemma_name")

    @cached_property
    def _capital_names(self) -> Strings:
        return read_strings(self._wordnet, "capital_name")

    @cached_property
    def _member_bounds(self) -> NDArray[np.int32]:
        return bounds_of(self._wordnet["members_sizes"])

    @cached_property
    def _hyponyms(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        bounds, parents = self.hypernyms
        children = np.repeat(np.arange(self.synset_count, dtype=np.int32), np.diff(bounds))
        sizes = np.bincount(parents, minlength=self.synset_count)
        return bounds_of(sizes), children[np.argsort(parents, kind="stable")]

    @cached_property
    def _name_parts(self) -> tuple[memoryview, memoryview, memoryview]:
        """By synset. One item is read from a view far sooner than from an array."""
        lemmas = self.synset_lemma(np.arange(self.synset_count, dtype=np.int32))
        return lemmas.data, self._wordnet["synset_type"].data, self._wordnet["synset_number"].data

    def _members(self, synset: int) -> list[int]:
        bounds = self._member_bounds
        return self._wordnet["members"][bounds.item(synset) : bounds.item(synset + 1)].tolist()

    def _lemma_of(self, sense: int) -> str:
        return self._lemma_names[self.sense_lemma.item(sense)]

    def _written(self, sense: int) -> str:
        if not self.sense_capitalized.item(sense):
            return self._lemma_of(sense)
        return self._capital_names[bisect_left(self._wordnet["capital_sense"].data, sense)]


_ENGLISH = Pack(ENGLISH)


def load_pack() -> Pack:
    """The English pack that ships with senserec; the same object on every call."""
    return _ENGLISH
