"""The collections that a recommender holds: each from its first read until it has been idle."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from time import monotonic
from typing import NamedTuple

from sqlalchemy import Connection, Row

from senserec.engine.catalogue import Catalogue
from senserec.engine.reads import PREPARERS
from senserec.feedback import History
from senserec.recommend.trends import Activity
from senserec.runtime.processes import release_memory
from senserec.storage import collections, documents
from senserec.storage.database import Database
from senserec.storage.mirror import Mirror
from senserec.storage.replica import Replica
from senserec_recommender.activity import RecentActivity
from senserec_recommender.counting import Tallies
from senserec_recommender.histories import Histories


class SqlStore(NamedTuple):
    connection: Connection
    head: Row
    histories: Histories
    recent: RecentActivity

    @property
    def collection(self) -> int:
        return self.head.id

    def activity(self, seconds: float) -> Activity:
        return self.recent.of(self.connection, self.head, seconds)

    def history(self, user: str) -> History:
        return self.histories.of(self.connection, self.collection, user)

    def bodies(self, ids: Sequence[str]) -> Mapping[str, bytes]:
        return documents.bodies(self.connection, self.collection, ids)


@dataclass
class _Loaded:
    replica: Replica
    histories: Histories = field(default_factory=Histories)
    recent: RecentActivity = field(default_factory=RecentActivity)
    used: float = field(default_factory=monotonic)
    prepared: Catalogue | None = None

    def prepare(self, catalogue: Catalogue) -> None:
        if catalogue is not self.prepared:
            for prepare in PREPARERS:
                prepare(catalogue)
            self.prepared = catalogue


class Loader:
    def __init__(
        self,
        database: Database,
        mirror: Mirror,
        idle_seconds: float,
        on_load: Callable[[str], None] = lambda name: None,
        tallies: Tallies | None = None,
    ) -> None:
        """`on_load` is told a collection's name as its first read begins."""
        self._on_load = on_load
        self.database, self._mirror, self._idle_seconds = database, mirror, idle_seconds
        self._loaded: dict[int, _Loaded] = {}  # by index
        self.tallies = tallies or Tallies(database)

    def open(self, connection: Connection, head: Row) -> tuple[Catalogue, SqlStore]:
        """With every write that `head` counts."""
        if (loaded := self._loaded.get(head.index_id)) is None:
            new = _Loaded(Replica(connection, self._mirror, head.index_id))
            if (loaded := self._loaded.setdefault(head.index_id, new)) is new:
                self._on_load(head.name)
        loaded.used = monotonic()
        loaded.histories.catch_up(connection, head)
        store = SqlStore(connection, head, loaded.histories, loaded.recent)
        return loaded.replica.catalogue(connection, head), store

    def _follow(self, connection: Connection, index: int, head: Row | None) -> bool:
        """Whether memory may have been freed."""
        loaded = self._loaded[index]
        if head is None or monotonic() - loaded.used > self._idle_seconds:
            del self._loaded[index]
            return True
        before = loaded.prepared
        try:
            loaded.replica.refresh(connection, head, loaded.prepare)
            loaded.histories.catch_up(connection, head)
        except Exception:
            del self._loaded[index]  # or it would keep the collections after it from their turn
            raise
        return loaded.prepared is not before

    def keep_up(self) -> None:
        """Follow writes between reads, so that a read seldom has any to catch up with."""
        with self.database.read() as connection:
            held = list(self._loaded)
            heads = {head.index_id: head for head in collections.listing(connection)}
            freed = [self._follow(connection, index, heads.get(index)) for index in held]
            self._mirror.tidy(connection)
        if any(freed):
            release_memory()
