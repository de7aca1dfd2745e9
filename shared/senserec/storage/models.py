"""Fitted models."""

import time

import sqlalchemy as sa
from sqlalchemy import Connection, Row

from senserec.engine.fitting import CONTINUED, FITTERS
from senserec.storage import collections, files
from senserec.storage.schema import models
from senserec.storage.statements import replacing, upsert

_c = models.c


def about(connection: Connection, index: int) -> dict[str, Row]:
    """The stored models that this release can read."""
    rows = connection.execute(sa.select(models).where(_c.index_id == index))
    return {r.name: r for r in rows if r.name in FITTERS and r.format == FITTERS[r.name].format}


def stale(connection: Connection, head: Row) -> list[str]:
    stored = about(connection, head.index_id)
    return [
        name
        for name, fitter in FITTERS.items()
        if name not in stored
        or stored[name].index_version < head.version
        or (fitter.uses_feedback and stored[name].feedback_version < head.feedback_version)
    ]


def store(connection: Connection, head: Row, name: str, draft: str | None, seconds: float) -> None:
    """Keep a model fitted to the collection as it was at `head`, unless a later one is there."""
    index, drafts = head.index_id, [draft] if draft else []
    old = connection.execute(sa.select(models).where(_c.index_id == index, _c.name == name)).first()
    if old and (old.index_version > head.version or old.feedback_version > head.feedback_version):
        files.retire(connection, index, drafts)
        return
    if draft:
        files.adopt(connection, index, draft)
    if old and old.file:
        files.retire(connection, index, [old.file])
    version = collections.index_row(connection, index).models_version + 1
    versions = version, head.version, head.feedback_version
    row = index, name, FITTERS[name].format, *versions, time.time(), seconds, draft
    upsert(connection, models, [row], replacing(*_c.keys()[2:]))
    collections.change_index(connection, index, models_version=version)


def carry_over(connection: Connection, old_index: int, new_index: int) -> None:
    """Give a new index the model that its first fit goes on from. It counts as stale."""
    if (stored := about(connection, old_index).get(CONTINUED)) and stored.file:
        content = bytearray().join(files.read(connection, old_index, stored.file))
        copy = {"index_id": new_index, "file": files.write(connection, new_index, content)}
        connection.execute(
            models.insert(), stored._asdict() | copy | {"version": 0, "index_version": -1}
        )
