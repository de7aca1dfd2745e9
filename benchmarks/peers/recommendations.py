"""TF-IDF centroids, implicit's ALS, LightFM and Surprise's SVD."""

from functools import partial

import numpy as np
import surprise
from implicit.als import AlternatingLeastSquares
from lightfm import LightFM
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.peers import read_folder, texts_of
from senserec.engine.indexing import catalogue_of
from senserec.evaluation.contestants import MostLiked, Verdict, shows_interest
from senserec.evaluation.inputs import load_ratings
from senserec.evaluation.recommendations import NDCG, Plan, run_scenario, scores

SCENARIOS = "warm", "new-items", "new-users", "sparse"


class Peer(MostLiked):
    """It has one score for each user and row, where `MostLiked` has one for each row."""

    def __init__(self, content, catalogue, split):
        super().__init__(catalogue, split)
        self.content, self.scale = content, catalogue.settings.scale
        self.users = {user: n for n, user in enumerate(dict.fromkeys(r[0] for r in split.known))}
        users = np.array([self.users[row[0]] for row in split.known], np.int32)
        rows = self.index.rows(row[1] for row in split.known)
        liked = np.array([shows_interest(row, self.scale) for row in split.known])
        cells = np.ones(liked.sum(), np.float32), (users[liked], rows[liked])
        self.likes = sparse.csr_matrix(cells, (len(self.users), len(self.index)))
        self.fit(users, rows, np.array([row[2] for row in split.known], float))

    def judge(self, user, history, documents):
        return Verdict(self.scores(self.users[user], history)[self.index.rows(documents)])

    def top(self, user, history):
        self.counts = self.scores(self.users[user], history).astype(float)
        return super().top(user, history)


class Centroid(Peer):
    """The rated documents' vectors, each times its rating's distance from the scale's middle."""

    def fit(self, users, rows, ratings):
        self.middle = (self.scale.min + self.scale.max) / 2

    def scores(self, user, history):
        rated = self.content[self.index.rows(history.documents)]
        return self.content @ (rated.T @ (history.rating - self.middle))


class LikedCentroid(Peer):
    """The sum of the liked documents' vectors, with nothing taken off for a dislike."""

    def fit(self, users, rows, ratings):
        self.centroids = self.likes @ self.content

    def scores(self, user, history):
        return self.content @ self.centroids[user].toarray()[0]


class Als(Peer):
    def fit(self, users, rows, ratings):
        self.model = AlternatingLeastSquares(32, regularization=10, alpha=5, random_state=0)
        self.model.fit(self.likes, show_progress=False)

    def scores(self, user, history):
        return self.model.item_factors @ self.model.user_factors[user]


class LightFm(Peer):
    def fit(self, users, rows, ratings):
        identity = sparse.identity(len(self.index))
        features = sparse.hstack([identity, self.content], "csr", np.float32)
        self.model = LightFM(no_components=48, loss="warp", random_state=0)
        self.model.fit(self.likes, item_features=features, epochs=15)
        self.biases, self.vectors = self.model.get_item_representations(features)

    def scores(self, user, history):
        return self.vectors @ self.model.user_embeddings[user] + self.biases


class Svd(Peer):
    def fit(self, users, rows, ratings):
        reader = surprise.Reader(rating_scale=(self.scale.min, self.scale.max))
        rated = [(*each, None) for each in zip(users, rows, ratings, strict=True)]
        self.known = surprise.Dataset(reader).construct_trainset(rated)
        self.model = surprise.SVD(random_state=0).fit(self.known)
        self.rows = [*map(self.known.to_raw_iid, self.known.all_items())]

    def scores(self, user, history):
        found = np.zeros(len(self.index))
        own = self.model.pu[self.known.to_inner_uid(user)]
        found[self.rows] = self.model.qi @ own + self.model.bi
        return found


PEERS = {
    "TF-IDF centroid": Centroid,
    "TF-IDF of likes": LikedCentroid,
    "implicit's ALS": Als,
    "LightFM": LightFm,
    "Surprise's SVD": Svd,
}


def run(options):
    settings, documents = read_folder(options.folder)
    ratings = load_ratings(options.folder / "ratings.csv", settings)
    catalogue = catalogue_of(settings, documents)
    by_row = np.argsort(catalogue.index.rows(document["id"] for document in documents))
    words = TfidfVectorizer(stop_words="english", min_df=2, sublinear_tf=True, dtype=np.float32)
    content = words.fit_transform(texts_of(documents, settings))[by_row]
    peers = {name: partial(peer, content) for name, peer in PEERS.items()}
    baselines = {"most liked": MostLiked} | peers
    plan = Plan((), folds=options.folds, users=options.users, baselines=baselines)
    for scenario in options.scenario or SCENARIOS:
        for row in scores(run_scenario(catalogue, ratings, scenario, plan)):
            figures = f"NDPM {row['NDPM']:.3f}  {NDCG} {row[NDCG]:.3f}"
            print(f"{scenario:<11}{row['method']:<18}{figures}", flush=True)
