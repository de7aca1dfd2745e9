"""Merging segments in the background. Nothing is lost if it stops: the old ones stay in use."""

import logging
from dataclasses import dataclass, field
from time import monotonic, time

import sqlalchemy as sa
from sqlalchemy import Row

from senserec.index.index import Index
from senserec.index.merging import choose_merge, merge
from senserec.runtime import records
from senserec.runtime.logs import describe_failure
from senserec.runtime.processes import release_memory
from senserec.storage import collections, files, schema, segments
from senserec.storage.database import UNAVAILABLE, Database
from senserec.storage.mirror import Mirror
from senserec.terms.entries import forget_texts

log = logging.getLogger(__name__)

QUIET_SECONDS = 2  # longer than the pauses within an import
TURN_SECONDS = 30  # for which other indexers leave an index to the one that merges it

_c, _i = schema.collections.c, schema.indexes.c
_LIVING = sa.select(_i.id, _i.collection_id, _i.version).where(
    _i.collection_id == _c.id,
    _c.name.is_not(None),
    (_i.id == _c.index_id) | (_i.id == _c.next_index_id),
    _i.format == collections.INDEX_FORMAT,
)


@dataclass
class _Watch:
    version: int
    since: float = field(default_factory=monotonic)
    settled: bool | None = None  # with no merge due: while busy (False), or also when quiet (True)
    index: Index | None = None


class Merger:
    def __init__(self, database: Database, mirror: Mirror) -> None:
        self.database, self.mirror = database, mirror
        self._watches: dict[int, _Watch] = {}

    def tend(self) -> None:
        """Do at most one merge for each index, so that none holds up the others."""
        with self.database.read() as connection:
            living = connection.execute(_LIVING).all()
            self.mirror.tidy(connection)
        self._watches = {row.id: self._watch(row) for row in living}
        for row in living:
            watch = self._watches[row.id]
            quiet = monotonic() - watch.since >= QUIET_SECONDS
            if watch.settled is not quiet and not self._try_merge(row, watch, quiet):
                watch.settled = quiet
                if quiet:
                    watch.index = None
                    forget_texts()
                    release_memory()

    def _watch(self, row: Row) -> _Watch:
        old = self._watches.get(row.id)
        if old and old.version == row.version:
            return old
        return _Watch(row.version, index=old.index if old else None)

    def _take_turn(self, row: Row) -> bool:
        free = schema.indexes.update().where(_i.id == row.id, _i.merging_until < time())
        taken = free.values(merging_until=time() + TURN_SECONDS)
        with self.database.write() as connection:
            collections.lock(connection, row.collection_id)
            return bool(connection.execute(taken).rowcount)

    def _try_merge(self, row: Row, watch: _Watch, quiet: bool) -> bool:
        """An index that cannot be merged waits for its next write, and the others go on."""
        try:
            return self._merge_next(row, watch, quiet)
        except UNAVAILABLE:
            raise
        except Exception as error:
            log.error("a merge failed: %s", describe_failure(error))
            return False

    def _merge_next(self, row: Row, watch: _Watch, quiet: bool) -> bool:
        """Whether a merge was due."""
        with self.database.read() as connection:
            stored, watch.index = segments.open_index(connection, self.mirror, row.id, watch.index)
        if (run := choose_merge(watch.index, quiet)) is None:
            return False
        if stored.merging_until < time() and self._take_turn(row):
            merged = merge(watch.index, run)
            drafts = [files.write_draft(self.database, row.id, records.dump(s)) for s in merged]
            with self.database.write() as connection:
                collection = collections.lock(connection, row.collection_id)
                if collection and row.id in (collection.index_id, collection.next_index_id):
                    segments.replace(connection, row.id, stored.segments[run], drafts)
                    collections.change_index(connection, row.id, merging_until=0)
        return True
