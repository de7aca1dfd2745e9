"""Two classic baselines for the next item: a Markov chain, and neighbours in the sequence."""

import numpy as np
from scipy import sparse

from benchmarks.peers import read_folder
from senserec.engine.indexing import catalogue_of
from senserec.evaluation.contestants import MostLiked
from senserec.evaluation.inputs import load_ratings
from senserec.evaluation.recommendations import NDCG, Plan, run_scenario, scores
from senserec.evaluation.splits import per_user

# Conventions: neither is tuned.
WINDOW, FADE = 5, 0.7
TIE_BREAK = 1e-9  # times a document's likes, which is less than any link


class MarkovChain(MostLiked):
    """What most often came straight after the user's latest document, and then the most liked."""

    def __init__(self, catalogue, split):
        super().__init__(catalogue, split)
        self.ties = TIE_BREAK * self.counts
        self.sequences = [
            self.index.rows(row[1] for row in sorted(own, key=lambda row: row[3] or 0))
            for own in per_user(split.known).values()
        ]
        self.links = self.fit()

    def pairs(self, gap):
        """(documents, documents): how often the second came `gap` steps after the first."""
        first = np.concatenate([rows[:-gap] for rows in self.sequences])
        second = np.concatenate([rows[gap:] for rows in self.sequences])
        return sparse.csr_matrix((np.ones(len(first)), (first, second)), (len(self.index),) * 2)

    def fit(self):
        return self.pairs(1)

    def weights(self, ages):
        return (ages == 0).astype(float)

    def top(self, user, history):
        rows = self.index.rows(history.documents)[np.argsort(history.timestamp, kind="stable")]
        self.counts = self.weights(np.arange(len(rows))[::-1]) @ self.links[rows] + self.ties
        return super().top(user, history)


class SequenceNeighbours(MarkovChain):
    """Item k-NN on what was taken a few steps apart, for a history that fades with each step."""

    def fit(self):
        after = sum(self.pairs(gap) / gap for gap in range(1, WINDOW + 1))
        near = after + after.T
        damping = sparse.diags(1 / np.sqrt(1 + near.sum(axis=1).A1))
        return (damping @ near @ damping).tocsr()

    def weights(self, ages):
        return FADE**ages


PEERS = {
    "most liked": MostLiked,
    "Markov chain": MarkovChain,
    "sequence neighbours": SequenceNeighbours,
}


def run(options):
    settings, documents = read_folder(options.folder)
    ratings = load_ratings(options.folder / "ratings.csv", settings)
    plan = Plan((), users=options.users, baselines=PEERS)
    for row in scores(run_scenario(catalogue_of(settings, documents), ratings, "next", plan)):
        print(f"{row['method']:<21}{NDCG} {row[NDCG]:.3f}")
