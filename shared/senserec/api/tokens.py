"""What a page may see, and the request for a token that says so."""

from collections.abc import Sequence
from functools import lru_cache

from pydantic import Field

from senserec import limits
from senserec.api.fields import Id, Ids, Strict
from senserec.api.selection import Filter


def _covers(names: Sequence[str], field: str) -> bool:
    """A field includes those within it: `author` covers `author.name`."""
    return field in names or any(n == "*" or field.startswith(f"{n}.") for n in names)


class Scope(Strict):
    """The documents and the fields that a token or a public key is confined to."""

    filter: Filter | None = Field(None, examples=[{"published": True}])
    fields: list[Id] | None = Field(
        None, max_length=100, description="`*` is all. Left out, the slots of the kind `title`."
    )
    searchable: list[Id] | None = Field(
        None,
        max_length=100,
        description="Slots to search but not show; `*` is all, and the default without `fields`.",
    )

    def shows(self, field: str) -> bool:
        return _covers(self.fields or (), field)

    def searches(self, slot: str) -> bool:
        return self.shows(slot) or _covers(self.searchable or (), slot)


@lru_cache(maxsize=256)
def read_scope(packed: bytes) -> Scope:
    """A site has few scopes for its many tokens. Callers share the result."""
    return Scope.model_validate_json(packed)


class NewToken(Scope):
    user: Id | None = Field(None, description="Left out, the visitor is anonymous.")
    expires_in: int = Field(3600, ge=1, le=limits.TOKEN_SECONDS, description="In seconds.")


class VisibleRequest(Strict):
    """Asks which of these documents are within the scope."""

    ids: Ids
