"""bm25s, on Snowball's stems, or on pairs of characters for Chinese."""

from itertools import pairwise
from statistics import fmean

import bm25s
import Stemmer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from benchmarks.peers import read_folder, texts_of
from senserec import limits
from senserec.evaluation.search import load_queries, precisions


def tokens_of(texts, language):
    if language == "chinese":
        return [[*map("".join, pairwise(filter(str.isalnum, text.lower())))] for text in texts]
    words = {
        "stemmer": Stemmer.Stemmer(language),
        "stopwords": [*ENGLISH_STOP_WORDS] if language == "english" else [],
    }
    return bm25s.tokenize(texts, return_ids=False, show_progress=False, **words)


def run(options):
    settings, documents = read_folder(options.folder)
    queries, engine = load_queries(options.folder / "queries.jsonl"), bm25s.BM25()
    engine.index(tokens_of(texts_of(documents, settings), options.language), show_progress=False)
    asked = tokens_of([query for query, _ in queries], options.language)
    found, _ = engine.retrieve(asked, k=min(limits.PAGE, len(documents)), show_progress=False)
    rankings = ([documents[place]["id"] for place in places] for places in found)
    pairs = zip(rankings, queries, strict=True)
    print(f"bm25s  MAP {fmean(precisions(ids, query.relevant)[0] for ids, query in pairs):.3f}")
