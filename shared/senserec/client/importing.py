"""An import that may take several requests: all of it is reviewed before any of it is sent."""

import pickle
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any, Self

from pydantic import ValidationError

from senserec import limits
from senserec.api.events import EVENT_FIELDS
from senserec.api.settings import Settings
from senserec.client.answers import RefusedRow, Written
from senserec.client.batches import BATCH_BYTES, BATCH_ROWS, Batch, batches, json_line
from senserec.errors import Problem, invalid
from senserec.reading.blocks import Block, blocks_of
from senserec.reading.options import ImportOptions
from senserec.review import REVIEWS, DocumentReview, EventReview, Stored
from senserec.review.events import ids_in
from senserec.sorting import SortedByUser

if TYPE_CHECKING:
    from senserec.client.collection import Collection

CHECKING_SETTINGS = "slots", "dimensions", "ratings", "events"


class Keywords(ImportOptions):
    def spell(self, option: str, value: str = "") -> str:
        if option == "column":
            return f"`ReadOptions(column=[{value!r}])`, or rename the frame's columns"
        return f"`{option}={(value or True)!r}`"


def settings_of(described: dict[str, Any]) -> dict[str, Any]:
    return {name: described[name] for name in Settings.model_fields if name in described}


def stored_in(collection: "Collection", described: dict[str, Any]) -> Stored:
    def ids() -> Iterator[str]:
        return (document["id"] for document in collection.documents(fields=["id"]))

    count = described["counts"]["documents"] if described else 0
    return Stored(count, collection.documents, ids) if count else Stored()


class Import:
    """The batches wait on disk, so the rows need come only once."""

    def __init__(
        self,
        kind: str,
        settings: Settings,
        stored: Stored | None,
        options: ImportOptions,
        from_file: bool,
    ) -> None:
        options.check_for(kind)
        self.kind, self.review = kind, REVIEWS[kind](settings, stored, options, from_file)
        self._spool, self._batches = TemporaryFile(), 0  # noqa: SIM115
        self._unsent: list[RefusedRow] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._spool.close()

    def read(self, rows: Iterable[tuple[int, Any]]) -> None:
        if isinstance(self.review, EventReview):
            self.read_events(blocks_of(rows, EVENT_FIELDS))
        else:
            self._keep(batches(self.review.watch(rows), self._unsent))

    def read_events(self, blocks: Iterable[Block]) -> None:
        """They are sent in the order of their users, in which the service stores them fastest."""
        assert isinstance(self.review, EventReview)
        with closing(SortedByUser(BATCH_ROWS, BATCH_BYTES)) as ordered:
            for block in self.review.watch_blocks(blocks):
                whole = block._replace(columns={"row": block.records()})
                sendable = {
                    "line": whole.converted("row", json_line, ()),
                    "user": ids_in(block, "user"),
                }
                numbers, columns, refused = whole.sifted(sendable)
                self._unsent += [{"row": n, "reason": str(why)} for n, why in refused.items()]
                ordered.add(columns["user"], numbers, columns["line"])
            self._keep(ordered.batches())

    def _keep(self, made: Iterable[Batch]) -> None:
        for batch in made:
            pickle.dump(batch, self._spool)
            self._batches += 1

    def _spooled(self) -> Iterator[Batch]:
        self._spool.seek(0)
        return (pickle.load(self._spool) for _ in range(self._batches))

    def foresee(self, collection: "Collection", changes: dict[str, Any]) -> Counter[str]:
        """How many rows would be new, changed and unchanged, once the settings have `changes`."""
        options, effects = self.review.options, Counter[str]()
        query = {"reviewed": True, "merge": options.merge or None, "zero": options.zero}
        # Only these bear on the rows, and others may be too long for a query.
        changes = {name: changes[name] for name in CHECKING_SETTINGS if name in changes}
        for _, body in self._spooled():
            found = collection.preview(self.kind, body, changes, "application/x-ndjson", **query)
            effects.update({name: found[name] for name in ("new", "changed", "unchanged")})
        return effects

    def send(
        self, collection: "Collection", wait: bool, progress: Callable[[int], None] | None
    ) -> Written:
        """Call it once the review has concluded."""
        options = self.review.options
        # Taken alone, a batch may look harmful where the whole is not.
        query = {"reviewed": True, "merge": options.merge or None, "zero": options.zero}
        sending = collection.sending(self.kind, query, progress)
        written = sending.run(self._spooled(), self._unsent, wait)
        if options.prune and isinstance(self.review, DocumentReview):
            stale = self.review.stale
            for at in range(0, len(stale), limits.PAGE * 10):
                some = stale[at : at + limits.PAGE * 10]
                written["jobs"].append(job := collection.delete_documents(some, wait))
                written["deleted"] += job["deleted"]
        return written


def import_rows(
    collection: "Collection",
    kind: str,
    rows: Iterable[tuple[int, Any]],
    wait: bool,
    progress: Callable[[int], None] | None,
    from_file: bool,
    **options: Any,
) -> Written:
    try:
        chosen = Keywords(**options)
    except ValidationError as error:
        raise invalid(error) from None
    try:
        described = collection.describe()
    except Problem as problem:
        if problem.code != "forbidden":
            raise
        described = {}  # a feedback key reads nothing and changes no setting
    settings = settings_of(described)
    stored = stored_in(collection, described) if described else None
    with Import(kind, Settings(**settings), stored, chosen, from_file) as work:
        work.read(rows)
        inferred = work.review.inferred() if described else {}
        work.review.settings = Settings(**settings | inferred)
        notes = work.review.conclude()
        # Another import may have settled it while the rows were read.
        if inferred and not any(map(collection.describe().get, inferred)):
            collection.configure(**inferred)
        written = work.send(collection, wait, progress)
    written["notes"][:0] = notes
    return written
