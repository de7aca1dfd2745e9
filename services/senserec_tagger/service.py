"""The first stage of a document."""

from senserec.api.settings import Settings
from senserec.encoding.passages import reading_of
from senserec.ledger.revising import changes_in, foresee, outline
from senserec.ledger.steps import Commit, Step, hand_on
from senserec.lexicon import load_pack
from senserec.messaging.worker import Duties, Worker
from senserec.runtime.warming import warm_language
from senserec.storage import collections
from senserec.tagging import tag_texts
from senserec.terms.slots import slot_texts


def tag(step: Step) -> Commit:
    with step.database.read() as connection:
        index = step.row.index_id or collections.by_id(connection, step.row.collection_id).index_id
        settings = Settings(**collections.index_row(connection, index).settings)
        outcome = foresee(connection, step)
    if not (documents := changes_in(outcome, settings).to_analyze):
        return hand_on("index")
    texts, owners, _ = slot_texts([*documents.values()], settings.slots)
    seen = {name: outline(document, settings) for name, document in documents.items()}
    made_for = {"index": index, "pack": load_pack().version, "wsd": settings.wsd, "seen": seen}
    if settings.encoder:
        made_for["readings"] = [reading_of(each, settings) for each in documents.values()]
    return hand_on("disambiguate", made_for | {"tokens": vars(tag_texts(texts, owners))})


def duties(worker: Worker) -> Duties:
    warm_language(methods=())
    return Duties({"tag": tag, "tag_later": tag})
