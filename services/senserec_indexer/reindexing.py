"""Building a new index from the stored documents, while the old one serves and takes writes.

A scan goes through the documents in the order of their ids, and then through those written since.
Each round sends some through the stages and is held until they are done. The last few are
analyzed under the collection's lock, so that steady writes cannot put off the swap. Before the swap
the trainer fits the new index's models, unless the old index cannot serve meanwhile.
"""

from itertools import accumulate

import orjson
from sqlalchemy import Connection, Row

from senserec.api.settings import Settings
from senserec.encoding.network import require_model
from senserec.engine.indexing import segment_of
from senserec.index.segment import make_tombstones
from senserec.ledger import steps
from senserec.ledger.intake import take_in
from senserec.ledger.steps import Commit, Next, Step
from senserec.runtime.warming import warm_language
from senserec.storage import collections, documents, models, reindexing, segments

ROUND_ROWS, ROUND_BYTES = 5_000, 5_000_000
LAST_ROWS, LAST_BYTES = 200, 1_500_000
LAST_ENCODED_BYTES = 20_000  # the network reads about as much in a quarter of a second
# In place of the last id that the scan has reached: before the models are fitted, and after.
SCANNED, FITTED = False, True


def scan(step: Step) -> Commit:
    index = step.row.index_id
    warm_language()
    with step.database.read() as connection:
        settings = Settings(**collections.index_row(connection, index).settings)
    require_model(settings)
    last_bytes = LAST_ENCODED_BYTES if settings.needs_network else LAST_BYTES
    cursor = step.payload("work", missing="")

    def commit(connection: Connection, collection: Row) -> Next:
        scanning = isinstance(cursor, str)
        if scanning:
            due = reindexing.unscanned(connection, collection.id, cursor, ROUND_ROWS)
        else:
            due = reindexing.backlog(connection, collection.id, index, ROUND_ROWS)
        before = list(accumulate((row.size for row in due), initial=0))
        is_last = not scanning and len(due) <= LAST_ROWS and before[-1] <= last_bytes
        ids = [row.id for row, size in zip(due, before, strict=False) if size < ROUND_BYTES]
        bodies = documents.bodies(connection, collection.id, ids)
        reindexing.strike(connection, index, ids)
        segments.append(connection, index, make_tombstones([n for n in ids if n not in bodies]))
        if not is_last:
            intake = take_in(
                "tag", enumerate(bodies.items(), 1), for_network=settings.needs_network
            )
            steps.add(connection, collection.id, step.row.job, intake, bulk=True, index_id=index)
            return Next("scan", ids[-1] if scanning and ids else cursor is FITTED)
        if parsed := [orjson.loads(body) for body in bodies.values()]:
            segments.append(connection, index, segment_of(parsed, settings))
        if cursor is SCANNED and collections.is_readable(connection, collection.index_id):
            models.carry_over(connection, collection.index_id, index)
            return Next("fit", FITTED)
        collections.change(connection, collection.id, index_id=index, next_index_id=None)
        return Next("fit")

    return commit
