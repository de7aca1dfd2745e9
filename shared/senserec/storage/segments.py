"""The list of an index's segments. Changing it needs the collection's lock."""

from collections.abc import Sequence

from sqlalchemy import Connection, Row

from senserec.index.index import Index
from senserec.index.segment import Segment
from senserec.runtime import records
from senserec.storage import collections, files
from senserec.storage.mirror import Mirror


def append(connection: Connection, index_id: int, segment: Segment) -> None:
    if len(segment) or len(segment.amendments):
        stored = collections.index_row(connection, index_id)
        names = [*stored.segments, files.write(connection, index_id, records.dump(segment))]
        collections.change_index(connection, index_id, segments=names, version=stored.version + 1)


def replace(
    connection: Connection, index_id: int, merged: Sequence[str], drafts: Sequence[str]
) -> None:
    """Put the drafts in place of a run of segments, if it is still there. The version stays."""
    names = collections.index_row(connection, index_id).segments
    start = names.index(merged[0]) if merged[0] in names else 0
    if names[start : start + len(merged)] != list(merged):
        files.retire(connection, index_id, drafts)
        return
    for draft in drafts:
        files.adopt(connection, index_id, draft)
    files.retire(connection, index_id, merged)
    names[start : start + len(merged)] = drafts
    collections.change_index(connection, index_id, segments=names)


def open_index(
    connection: Connection, mirror: Mirror, index_id: int, earlier: Index | None = None
) -> tuple[Row, Index]:
    """The index as it is now, with its row."""
    tried = None
    while True:
        stored = collections.index_row(connection, index_id)
        try:
            opened = [mirror.open(connection, index_id, name) for name in stored.segments]
        except files.Gone:
            if stored.segments == tried:
                raise
            tried = stored.segments
        else:
            if earlier is None or earlier.segments != opened:
                earlier = Index(opened, earlier)
            return stored, earlier
