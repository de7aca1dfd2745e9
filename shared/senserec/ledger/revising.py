"""What a step's rows would do to the stored documents, as the tagger and the indexer see it."""

from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection
from xxhash import xxh3_64_intdigest

from senserec.api.settings import Settings
from senserec.encoding.passages import reading_of
from senserec.ledger import steps
from senserec.ledger.steps import Step
from senserec.storage import documents
from senserec.storage.revisions import Outcome, outcome_of
from senserec.terms.slots import Document, values_of


def _prose_slots(settings: Settings) -> list[str]:
    return [slot for slot, kind in settings.slots.items() if kind == "text"]


def outline(document: Document, settings: Settings) -> list[int]:
    """A digest of what the tagger and the encoder see, and then how many texts each slot has."""
    prose = [values_of(document, slot) for slot in _prose_slots(settings)]
    read = reading_of(document, settings) if settings.encoder else None
    return [xxh3_64_intdigest(orjson.dumps([prose, read] if read else prose)), *map(len, prose)]


def stand_in(name: str, outlined: list[int], settings: Settings) -> Document:
    """A document with as many texts as the outlined one, so that its tokens have an owner."""
    counts = zip(_prose_slots(settings), outlined[1:], strict=True)
    return {slot: [""] * count for slot, count in counts} | {"id": name}


class Changes(NamedTuple):
    """The documents that are added or changed, by their ids."""

    to_analyze: dict[str, Any]
    same_text: dict[str, Any]  # these keep their bags


def foresee(connection: Connection, step: Step) -> Outcome:
    """A reindex copies documents that are stored already, so it takes them all as new."""
    writes, collection = step.writes(), step.row.collection_id
    if step.row.index_id:
        return outcome_of(writes, {}, 0)
    horizon = steps.lowest_write(connection, collection) if len(writes[0]) > 3 else 0
    stored = documents.revisions(connection, collection, [write[1] for write in writes])
    return outcome_of(writes, stored, horizon)


def _indexed(document: Document, fields: list[str], nested: list[str]) -> bytes:
    """All that a document's bags are made from. As JSON, 1 differs from 1.0 and from true."""
    within = [values_of(document, field) for field in nested] if nested else None
    return orjson.dumps([within, *map(document.get, fields)])


def changes_in(outcome: Outcome, settings: Settings) -> Changes:
    changes, fields = Changes({}, {}), [*settings.slots, *filter(None, [settings.label])]
    nested = [field for field in fields if "." in field]
    for name, body in outcome.changed().items():
        new, old = orjson.loads(body), outcome.old(name).body
        same = old and _indexed(orjson.loads(old), fields, nested) == _indexed(new, fields, nested)
        (changes.same_text if same else changes.to_analyze)[name] = new
    return changes
