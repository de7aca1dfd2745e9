"""API keys. They are long and random, so a plain hash keeps them safe."""

import secrets
import time
from hashlib import sha256
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, Row

from senserec.errors import not_found
from senserec.storage import schema
from senserec.storage.schema import keys

_SHOWN = [keys.c.id, keys.c.name, keys.c.role, keys.c.collections, keys.c.scope, keys.c.created]
_BY_DIGEST = sa.select(*_SHOWN).where(keys.c.digest == sa.bindparam("digest"))
_ROLE = sa.select(keys.c.role).where(keys.c.id == sa.bindparam("id"))
_SECRET = sa.select(schema.secrets.c.value).where(schema.secrets.c.name == sa.bindparam("name"))


def _digest(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()


def create(
    connection: Connection,
    name: str,
    role: str,
    collections: list[str],
    scope: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """The answer is the only place where the key itself appears."""
    secret = f"{'srp' if role == 'public' else 'sr'}_{secrets.token_hex(24)}"
    shown: dict[str, Any] = {
        "id": secrets.token_hex(6),
        "name": name,
        "role": role,
        "collections": collections,
        "scope": scope,
    }
    shown["created"] = time.time()
    connection.execute(keys.insert(), shown | {"digest": _digest(secret)})
    return shown | {"key": secret}


def find(connection: Connection, secret: str) -> Row | None:
    return connection.execute(_BY_DIGEST, {"digest": _digest(secret)}).first()


def role_of(connection: Connection, key: str) -> str | None:
    """None once the key with this id is revoked."""
    return connection.scalar(_ROLE, {"id": key})


def secret(connection: Connection, name: str) -> str:
    return connection.execute(_SECRET, {"name": name}).scalar_one()


def listing(connection: Connection) -> list[dict[str, Any]]:
    rows = connection.execute(sa.select(*_SHOWN).order_by(keys.c.created))
    return [dict(row) for row in rows.mappings()]


def revoke(connection: Connection, key: str) -> None:
    if not connection.execute(keys.delete().where(keys.c.id == key)).rowcount:
        raise not_found("key", key)


def withdraw_from(connection: Connection, name: str) -> bool:
    """Take a collection out of every key, and revoke those left with none. False if none had it."""
    every = connection.execute(sa.select(*keys.c["id", "collections"]).with_for_update())
    concerned = [(key, names) for key, names in every if name in names]
    for key, names in concerned:
        if others := [other for other in names if other != name]:
            connection.execute(keys.update().where(keys.c.id == key).values(collections=others))
        else:
            revoke(connection, key)
    return bool(concerned)
