"""Keeping a broad word from the narrower senses that a collection's documents only seem to have.

The disambiguator leans to a word's first sense. So where it often chooses another, as it does the
computer's mouse in a shop, many of the rodents that it finds there are devices too.
"""

from functools import lru_cache

import numpy as np

from senserec.lexicon import load_pack
from senserec.ragged import gather
from senserec.search.query import synsets_below
from senserec.search.searcher import Searcher
from senserec.terms.entries import sense_keys

RIVAL_SHARE = 0.25  # of a sense's documents; a judgment


@lru_cache(maxsize=1 << 14)
def _namesakes(synset: int) -> np.ndarray:
    """(2, pairs) term keys: a sense under the synset, and one of the same name that is not."""
    pack, below = load_pack(), synsets_below(synset)
    names = pack.synset_lemma(below)
    senses, owner = gather(pack.sense_bounds, 4 * names + pack.synset_pos[synset])
    others = pack.sense_synset[senses]
    is_rival = (pack.synset_lemma(others) == names[owner]) & (others != synset)
    is_rival &= below.take(below.searchsorted(others), mode="clip") != others
    return sense_keys(np.stack([below[owner[is_rival]], others[is_rival]]))


def _having(searcher: Searcher, keys: np.ndarray) -> np.ndarray:
    vocabulary = searcher.index.vocabulary
    features, places = vocabulary.of_terms(keys)
    return np.bincount(places, vocabulary.frequency[features], len(keys))


def trusted(searcher: Searcher, synset: int, below: np.ndarray) -> np.ndarray:
    """Those of the term keys `below` the synset that documents have, with no common namesake."""
    if (kept := searcher.narrower.get(synset)) is None:
        kept = below[_having(searcher, below) > 0]
        if len(kept) and len((pairs := _namesakes(synset))[0]):
            own, rival = _having(searcher, pairs.ravel()).reshape(2, -1)
            doubtful = set(pairs[0, (own > 0) & (rival >= RIVAL_SHARE * own)].tolist())
            kept = np.array([key for key in kept.tolist() if key not in doubtful], np.int64)
        searcher.narrower[synset] = kept
    return kept
