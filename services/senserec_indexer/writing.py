"""The last stage of a document: its bags are made, and it is stored with a segment of them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row

from senserec.api.settings import Settings
from senserec.encoding.documents import TEXT
from senserec.engine.catalogue import analysis_of
from senserec.engine.indexing import segment_of
from senserec.index.amendments import join_amendments, read_amendments
from senserec.index.embeddings import Embeddings
from senserec.index.keys import text_keys
from senserec.index.segment import Segment, make_tombstones, merge_segments
from senserec.ledger import jobs, steps
from senserec.ledger.revising import Changes, changes_in, foresee, outline, stand_in
from senserec.ledger.steps import Commit, Next, Step, hand_on
from senserec.lexicon import load_pack
from senserec.storage import collections, documents, reindexing, segments
from senserec.storage.revisions import MISSING, Outcome, outcome_of
from senserec.terms.bags import make_bags
from senserec.terms.sensed import SensedWords


def _append(connection: Connection, index: int, segment: Segment, ids: Sequence[str]) -> None:
    """Only the rows and amendments of these ids."""
    keys, amendments = text_keys(ids), segment.amendments
    if not (kept := np.isin(segment.id_keys, keys)).all():
        segment = merge_segments([segment], kept)
    if not (kept := np.isin(amendments.id_keys, keys)).all():
        amendments = join_amendments([amendments], [kept])
    segments.append(connection, index, replace(segment, amendments=amendments))


def _store(
    connection: Connection,
    step: Step,
    collection: Row,
    outcome: Outcome,
    segment: Segment,
    left: set[str],
) -> None:
    """All of the outcome but the ids that are `left`."""
    jobs.tally(connection, step.row.job, outcome.counts(left))
    if ids := documents.store(connection, collection.id, outcome, left):
        _append(connection, collection.index_id, segment, ids)
        if collection.next_index_id:
            reindexing.note(connection, collection.next_index_id, ids)
        collections.change(connection, collection.id)


def _analyzed(
    changes: Changes, work: dict[str, Any], settings: Settings
) -> tuple[Segment, set[str]]:
    """Of the documents that the tagger saw, and that no other write has changed since."""
    seen, changed = work["seen"], changes.to_analyze | changes.same_text
    fresh = {n for n in seen if n in changed and outline(changed[n], settings) == seen[n]}
    parsed = [changed[n] if n in fresh else stand_in(n, seen[n], settings) for n in seen]
    bags = make_bags(parsed, analysis_of(settings), SensedWords(**work["words"]))
    encoded = {TEXT: Embeddings(**work["encoded"])} if settings.encoder else {}
    segment = segment_of(parsed, settings, bags, encoded)
    if len(fresh) < len(seen):
        segment = merge_segments([segment], np.isin(segment.id_keys, text_keys(fresh)))
    return segment, fresh


def index_documents(step: Step) -> Commit:
    work = step.payload("work", missing={})
    with step.database.read() as connection:
        index = step.row.index_id or collections.by_id(connection, step.row.collection_id).index_id
        if work and (work["index"], work["pack"]) != (index, load_pack().version):
            return hand_on("tag")
        settings = Settings(**collections.index_row(connection, index).settings)
        changes = changes_in(outcome := foresee(connection, step), settings)
    if "seen" not in work and changes.to_analyze:
        return hand_on("tag")
    segment, analyzed = make_tombstones([]), set[str]()
    if "seen" in work:
        segment, analyzed = _analyzed(changes, work, settings)
    if amended := [new for name, new in changes.same_text.items() if name not in analyzed]:
        segment = replace(segment, amendments=read_amendments(amended, settings.slots))

    def commit(connection: Connection, collection: Row) -> Next | None:
        if step.row.index_id:
            if index in (collection.index_id, collection.next_index_id):
                # A reindex copies stored documents. One that has changed since is in its backlog.
                stored = documents.bodies(connection, collection.id, [*outcome.revisions])
                same = [
                    name for name, body in stored.items() if body == outcome.revisions[name].body
                ]
                _append(connection, index, segment, same)
            return None
        if collection.index_id != index:
            return Next("tag")
        again = documents.overtaken(connection, collection.id, outcome)
        again |= changes.to_analyze.keys() - analyzed
        # A patch to a missing document waits for the earlier jobs, which may add it.
        later = {name for name, _, reason in outcome.refusals if reason == MISSING} - again
        if later and not jobs.is_open(connection, collection.id, "documents", before=step.row.job):
            later = set()
        left = again | later
        jobs.refuse(
            connection, step.row.job, {w: why for n, w, why in outcome.refusals if n not in left}
        )
        _store(connection, step, collection, outcome, segment, left)
        if not left:
            return None
        steps.narrow(connection, step.row, [row for row in step.rows if row[1] in left])
        return Next("tag" if again else "tag_later")

    return commit


def remove_documents(step: Step) -> Commit:
    writes = [(write, name, None) for write, name in step.writes()]
    segment = make_tombstones(ids := [name for _, name, _ in writes])

    def commit(connection: Connection, collection: Row) -> None:
        outcome = outcome_of(writes, documents.revisions(connection, collection.id, ids), 0)
        _store(connection, step, collection, outcome, segment, set())

    return commit
