"""The peers' scores, on the splits and by the metrics of `senserec evaluate`. None is tuned."""

from senserec.evaluation.inputs import load_documents, load_settings
from senserec.terms.slots import values_of


def read_folder(folder, name="documents"):
    """(settings, documents)"""
    settings = load_settings(folder / "collection.json")
    return settings, load_documents(next(folder.glob(f"{name}.jsonl*")), settings)


def texts_of(documents, settings):
    return [
        " ".join(value for slot in settings.slots for value in values_of(document, slot))
        for document in documents
    ]
