"""Making and checking tokens. A token is signed and not stored, so any gateway can check it."""

import secrets
import time
from functools import lru_cache
from hashlib import sha256
from typing import Any, NamedTuple

import orjson
from itsdangerous import BadData, Signer, base64_decode, base64_encode
from sqlalchemy import Row

from senserec import limits
from senserec.api.tokens import NewToken, Scope, read_scope
from senserec.errors import Problem, not_found
from senserec.index.titles import title_slot
from senserec_gateway.backend import backend

PREFIX = "srt_"
KEPT_TOKENS = 8_192  # a page sends the same one again and again


class Visitor(NamedTuple):
    name: str  # of the token or the public key, for its rate limit
    user: str | None
    scope: Scope
    packed_scope: bytes  # as it travels with each read

    @classmethod
    def of(cls, name: str, user: str | None, scope: dict[str, Any]) -> "Visitor":
        packed = orjson.dumps(scope)
        return cls(name, user, read_scope(packed), packed)

    def _job_signer(self) -> Signer:
        return Signer(backend().signing_key(), f"job {self.user or ''}", digest_method=sha256)

    def name_job(self, job: str) -> str:
        """A job does not record who sent it, so a visitor's is known by a signature on its id."""
        return self._job_signer().sign(job).decode()

    def own_job(self, name: str) -> str:
        try:
            return self._job_signer().unsign(name).decode()
        except BadData:
            raise not_found("job", name) from None

    def idempotency_key(self, given: str) -> str:
        """So that a visitor cannot use up another caller's."""
        return sha256(orjson.dumps(["visitor", self.user, given])).hexdigest()


class Claims(NamedTuple):
    maker: str | None  # the id of the key that made it; None for the admin key
    collection: str
    collection_id: int  # so that it does not pass to a later collection of the same name
    expires: float
    visitor: Visitor


def scope_in(collection: Row, asked: Scope) -> dict[str, Any]:
    """With no `fields`, a page is shown titles alone, so that no text is public by oversight. It
    still finds documents by all their slots, as a search box must."""
    slots = collection.settings["slots"]
    titles = [name for name, kind in slots.items() if kind == "title" or name == title_slot(slots)]
    scope = {"filter": asked.filter, "fields": titles if asked.fields is None else asked.fields}
    searchable = ["*"] if asked.fields is None and asked.searchable is None else asked.searchable
    return scope | ({"searchable": searchable} if searchable else {})


@lru_cache(maxsize=4)
def _signer(key: str) -> Signer:
    return Signer(key, key_derivation="none", digest_method=sha256)


def issue(maker: str | None, collection: Row, asked: NewToken) -> dict[str, Any]:
    scope = scope_in(collection, asked)
    expires, name = round(time.time() + asked.expires_in, 3), secrets.token_urlsafe(9)
    # senserec.js reads `expires` by its place.
    claims = maker, collection.name, collection.id, expires, name, asked.user, scope
    signed = _signer(backend().signing_key()).sign(base64_encode(orjson.dumps(claims)))
    if len(token := PREFIX + signed.decode()) > limits.TOKEN_CHARACTERS:
        detail = f"A token may have {limits.TOKEN_CHARACTERS} characters. Shorten its filter."
        raise Problem("token_too_large", detail)
    searched = [*filter(Scope(**scope).searches, collection.settings["slots"])]
    granted = {"fields": scope["fields"], "searchable": searched}
    return {"token": token, "expires_in": asked.expires_in} | granted


@lru_cache(maxsize=KEPT_TOKENS)
def _verified(key: str, token: str) -> Claims:
    payload = _signer(key).unsign(token.removeprefix(PREFIX))
    maker, collection, number, expires, *about = orjson.loads(base64_decode(payload))
    return Claims(maker, collection, number, expires, Visitor.of(*about))


def read(token: str, key: str) -> Claims | None:
    """None unless it was signed with `key`. The caller checks that its maker still lives."""
    try:
        claims = _verified(key, token)
    except BadData:
        return None
    if time.time() >= claims.expires:
        raise Problem("token_expired", "This token has expired. Ask the site for a new one.", 401)
    return claims
