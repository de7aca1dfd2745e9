"""NLTK's tagger and WordNet's first sense, from the words alone."""

from itertools import accumulate, pairwise
from statistics import fmean

from nltk import pos_tag
from nltk.corpus import wordnet

from benchmarks.analysis import CLASSES
from senserec.evaluation.senses import read_sets
from senserec.ragged import owners, run_bounds


def first_key(word, tag):
    pos = CLASSES.get(tag[:2])
    lemma = pos and wordnet.morphy(word.lower().replace(" ", "_"), pos)
    return wordnet.lemmas(lemma, pos)[0].key() if lemma else None


def outcomes(data):
    tokens = data.tokens
    spans = zip(owners(tokens.bounds), tokens.start, tokens.end, strict=True)
    words, sentences = [data.texts[n][a:b] for n, a, b in spans], run_bounds(tokens.sentence)
    tagged = []
    for first, end in pairwise(sentences):
        # The files join the words of a compound, which a tagger is not told of.
        parts = [word.split() or [word] for word in words[first:end]]
        own = pos_tag([part for word in parts for part in word])
        tagged += [own[at] for at in accumulate(map(len, parts[:-1]), initial=0)]
    return [first_key(*tagged[each.token]) in each.keys for each in data.instances]


def run(options):
    right = [outcome for data in read_sets(options.folder) for outcome in outcomes(data)]
    print(f"NLTK's tagger and first sense  accuracy {fmean(right):.3f}")
