"""scikit-learn's linear SVM and k-NN, on TF-IDF."""

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.peers import read_folder, texts_of


def labelled(folder, name):
    settings, documents = read_folder(folder, name)
    return texts_of(documents, settings), [document[settings.label] for document in documents]


def run(options):
    known, hidden = (labelled(options.folder, name) for name in ("documents", "test"))
    for peer in (
        LinearSVC(),
        KNeighborsClassifier(30, metric="cosine", weights=lambda far: 1.001 - far),
    ):
        model = make_pipeline(TfidfVectorizer(stop_words="english", sublinear_tf=True), peer)
        print(f"{type(peer).__name__}  accuracy {model.fit(*known).score(*hidden):.3f}")
