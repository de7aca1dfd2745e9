"""How well each document fits a wish, such as "cartoons for my little kids".

A document meets each of the wish's terms by having it, as a tag, a word or a synonym, and by having
the tag that goes with it in this collection: most films that say "cartoon" are tagged Animation.
It meets a term more fully with the words that go with it: a film about boxing has a boxer and a
champion, and one that only mentions a match has not.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from senserec.explain.telling import EMPTY_NOUNS, GENERIC
from senserec.index.index import Index
from senserec.index.postings import add_postings
from senserec.index.topk import top_k
from senserec.index.vocabulary import idf
from senserec.index.weights import DAMPED_COUNTS
from senserec.lexicon import ADJECTIVE, NOUN, load_pack
from senserec.lexicon.nouns import singulars, synsets_of
from senserec.lexicon.stopwords import STOP_WORDS
from senserec.recommend import mentions
from senserec.recommend.mentions import Mentions
from senserec.terms.features import Kind, kind_of, slot_of
from senserec.terms.glossary import Glossary
from senserec.terms.languages import stop_words
from senserec.terms.words import split_words

Json = dict[str, Any]

# All of these are judgments, made by reading the results for thirty wishes on films and books.
LONGEST_TERM, MOST_WORDS, MOST_TERMS = 4, 30, 6  # words in a term; words and terms in a wish
# How far a term is met by one mention, by several, and through a synonym alone; and by its mere
# word, where it is also a tag.
ONCE, OFTEN, SYNONYM, UNTAGGED = 0.7, 1.0, 0.5, 0.35
IN_TITLE = 0.5  # a title alone says less: "Office Space" is not about space
# A tag goes with a term if this many of the term's documents have it, and if their share is this
# much more than the tag's share of the collection, and this many times it.
LEAST_HAVING, TAG_EXCESS, TAG_LIFT = 3, 0.2, 1.6
# What those tags count together: for a thing, and for a quality, which texts seldom spell out.
BY_TAGS, QUALITY_BY_TAGS = 0.5, 5.0
# Likewise for words. A mention with none of them keeps IN_PASSING of its worth, and one with as
# many as the documents at the TYPICAL quantile keeps all.
WORDS, WORD_EXCESS, WORD_LIFT = 12, 0.07, 5.0
IN_PASSING, TYPICAL = 0.5, 0.8
BEST_FITS = 50  # the documents that tell which words go with a whole wish
FEW = 20  # documents, which tell too little of a quality's tags
SAMPLED = 500  # of a term's documents, to find what goes with it
_FILLERS = (GENERIC | STOP_WORDS).union(
    """like likes liked enjoy enjoys want wants prefer please really interested looking find
    give get see watch read recommend mostly especially lots nice big small young rather instead
    stand ll ve re set based something anything everything m d""".split()  # noqa: SIM905
)
_LIKING = frozenset({"love", "loves", "adore"})  # a subject too, unless a pronoun comes before


class Match(NamedTuple):
    """One way in which some documents fit a wish."""

    concept: Json  # with its slot
    said: str | None  # the user's words for it; None if it only goes with them
    rows: np.ndarray
    shares: np.ndarray  # float32; a row's shares over all matches add up to its fit, at most 1


def _written(text: str) -> tuple[list[str], list[str]]:
    """The words, and each as the user spelled it."""
    pairs = [(word, each) for each in text.split() for word in split_words(each)][:MOST_WORDS]
    return [word for word, _ in pairs], [each.strip(".,:()“”\"'") for _, each in pairs]


def _terms(
    index: Index, slots: Mapping[str, str], glossary: Glossary, text: str
) -> Iterator[tuple[str, list[tuple[Mentions, bool]]]]:
    """The longest tags, compounds and words of a wish, each with what stands for it, and whether
    that is the very term or a synonym."""
    words, spelled = _written(text)
    start, fillers = 0, _FILLERS | stop_words(mentions.languages_of(index)[0])
    while start < len(words):
        for end in range(min(start + LONGEST_TERM, len(words)), start, -1):
            term, is_word = " ".join(words[start:end]), end == start + 1
            said = " ".join(dict.fromkeys(spelled[start:end]))
            if entry := glossary.named(term):
                yield said, [(mentions.of_entry(index, slots, glossary, entry), True)]
                break
            tag = mentions.of_tag(index, term) or mentions.of_tag(index, said)
            is_verb = term in _LIKING and (words[start - 1] in ("i", "we", "really", "also"))
            if not tag and (is_verb or not fillers.isdisjoint((term, *singulars(term)))):
                continue
            own = mentions.of_word(index, slots, term) if is_word else None
            if not is_word and singulars(term):
                own = mentions.of_noun(index, term)
            found = [(each, True) for each in (tag, own) if each and each.counts]
            if found or is_word:
                yield said, found + list(_synonyms(index, term, bool(tag)) if is_word else ())
                break
        start = end


def _is_quality(word: str) -> bool:
    return len(synsets_of(word, ADJECTIVE)) > len(synsets_of(word, NOUN))


def _defined_by(index: Index, slots: Mapping[str, str], word: str) -> np.ndarray:
    """The rows with a noun of an adjective's definition: "fear" or "terror", for "scary"."""
    nouns = load_pack().defining_nouns(int(synsets_of(word, ADJECTIVE)[0]))
    found = [mentions.of_word(index, slots, noun) for noun in nouns if noun not in EMPTY_NOUNS]
    counts = (count for each in found for count in each.counts.values())
    return np.flatnonzero(sum(counts, np.zeros(len(index), np.float32)))


def _synonyms(index: Index, word: str, is_tag: bool) -> Iterator[tuple[Mentions, bool]]:
    """Of the word's commonest sense: a tag that is one, and the sense itself."""
    noun = next(iter(singulars(word)), word)
    synsets = synsets_of(word, ADJECTIVE) if _is_quality(word) else synsets_of(noun, NOUN)
    if len(synsets) and len(synsets_of(word)) <= 3 * len(synsets):
        sense = mentions.of_synset(index, int(synsets[0]))
        for synonym in () if is_tag else sense.shown["synonyms"][:2]:
            if tag := mentions.of_tag(index, synonym):
                yield tag, True
                break
        yield sense, False


def _going_with(
    index: Index, rows: np.ndarray, kind: Kind, least_excess: float, least_lift: float
) -> tuple[np.ndarray, np.ndarray]:
    """The features that `rows` have far more often than others do, the most telling first, and
    the share of `rows` that has each."""
    vocabulary = index.vocabulary
    rows = rows[np.argsort(index.id_keys[rows])[:SAMPLED]]
    columns = index.counts(rows).columns
    columns = columns[kind_of(vocabulary.groups[columns]) == kind]
    features, having = np.unique(columns, return_counts=True)
    share = having / len(rows)
    lift = share * index.size / vocabulary.frequency[features]
    is_telling = (share - share / lift >= least_excess) & (lift >= least_lift)
    chosen = np.flatnonzero(is_telling & (having >= LEAST_HAVING))
    order = np.lexsort((vocabulary.keys[features[chosen]], -(share * np.log(lift))[chosen]))
    return features[chosen[order]], share[chosen[order]]


def _aboutness(index: Index, rows: np.ndarray) -> np.ndarray:
    """By row, from IN_PASSING to 1, for a term that `rows` have."""
    words = _going_with(index, rows, Kind.WORD, WORD_EXCESS, WORD_LIFT)[0][:WORDS]
    counts = np.zeros(len(index), np.float32)
    keys, rarity = index.vocabulary.keys[words], index.vocabulary.idf[words]
    add_postings(index.postings, keys, rarity, DAMPED_COUNTS, False, counts)
    if not (usual := np.float32(np.quantile(counts[rows], TYPICAL))):
        return np.ones_like(counts)
    return IN_PASSING + (1 - IN_PASSING) * np.minimum(counts / usual, 1)


def _meet(
    index: Index, slots: Mapping[str, str], said: str, found: list[tuple[Mentions, bool]]
) -> tuple[list[Match], float]:
    """The matches of one term, and how much it matters: its IDF."""
    matches, met = [], np.zeros(len(index), np.float32)
    names, kinds = list(slots), list(slots.values())
    is_tag = any(each.shown["kind"] == "tag" for each, _ in found)

    def add(concept: Json, said: str | None, shares: np.ndarray) -> None:
        if len(rows := np.flatnonzero(shares > 0)):
            matches.append(Match(concept, said, rows, shares[rows].astype(np.float32)))
            met[rows] += shares[rows]

    for (shown, counts), is_exact in found:
        for slot, count in counts.items():
            if shown["kind"] == "tag":
                level = np.float32(OFTEN) * (count > 0)
            elif is_exact:
                again = (count > 1) | (met > 0)
                first = IN_TITLE if kinds[slot] == "title" else ONCE
                level = np.where(again, OFTEN, first) * (count > 0) * (UNTAGGED if is_tag else 1)
            else:
                level = SYNONYM * (count >= 0.5) * (UNTAGGED if is_tag else 1)
            add({"slot": names[slot], **shown}, said if is_exact else None, level - met)
    having = np.flatnonzero(met >= (OFTEN if is_tag else ONCE))
    having = having if len(having) else np.flatnonzero(met)
    if len(having) and not is_tag:
        sample, most = having, BY_TAGS
        if _is_quality(word := said.lower()):
            most = QUALITY_BY_TAGS
            sample = (
                np.union1d(having, _defined_by(index, slots, word)) if len(having) < FEW else having
            )
        else:
            about = _aboutness(index, having)
            matches = [m._replace(shares=m.shares * about[m.rows]) for m in matches]
            met *= about
        features, shares = _going_with(index, sample, Kind.TAG, TAG_EXCESS, TAG_LIFT)
        tags = list(zip(features[:2].tolist(), shares[:2].tolist(), strict=True))
        each = most / max(sum(share for _, share in tags), 1)
        for feature, share in tags:
            slot = int(slot_of(index.vocabulary.groups[feature]))
            if tag := mentions.of_tag(index, index.vocabulary.label(feature)):
                add({"slot": names[slot], **tag.shown}, None, each * share * (tag.counts[slot] > 0))
    scale = float(idf(len(having), index.size)) * bool(len(having))
    return [m._replace(shares=m.shares / met.max()) for m in matches], scale


def match_wish(
    index: Index, slots: Mapping[str, str], glossary: Glossary, text: str
) -> list[Match]:
    """The documents that fit best have shares that add up to 1."""
    terms = [term for term in _terms(index, slots, glossary, text) if term[1]][:MOST_TERMS]
    matches, fit = [], np.zeros(len(index), np.float32)
    for said, found in terms:
        own, rarity = _meet(index, slots, said, found)
        for match in own:
            # The root keeps one rare word from outweighing all the others.
            matches.append(match := match._replace(shares=match.shares * np.float32(rarity**0.5)))
            fit[match.rows] += match.shares
    if len(terms) > 1 and fit.any():
        # Together, words have a subject that a document may lack though it has them all.
        about = _aboutness(index, top_k(fit, index.id_keys, BEST_FITS, None, 0.0))
        matches = [m._replace(shares=m.shares * about[m.rows]) for m in matches]
        fit *= about
    return [match._replace(shares=match.shares / fit.max()) for match in matches if fit.max() > 0]
