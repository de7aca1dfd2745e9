"""Placements: options stored under a name, so that a page only names them."""

from typing import Any

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

from senserec.api.fields import Id, Strict
from senserec.api.ranking import Days, Hours, Recency
from senserec.api.retrieval import Sort
from senserec.api.selection import Boosts, Cap, Filter, Pins

PLACEMENTS = 100
# A recommender reads a collection's settings with each batch of requests, so they must stay small.
PLACEMENT_BYTES = 64 << 10


class Options(Strict):
    """A list ignores those that it does not take. What an answer reveals is not among them."""

    filter: Filter | None = None
    pin: Pins | None = None
    boosts: Boosts | None = None
    cap: Cap | None = None
    method: Id | None = None
    diversity: float | None = Field(None, ge=0, le=1)
    novelty: float | None = Field(None, ge=0, le=1)
    repeats: bool | None = None
    recency: Recency | None = None
    fade_days: Days | None = None
    sort: Sort | None = None
    half_life_hours: Hours | None = None

    @model_serializer(mode="wrap")
    def _as_given(self, dump: SerializerFunctionWrapHandler) -> Any:
        return {name: value for name, value in dump(self).items() if value is not None}


class Split(Options):
    """Group `b` gets these in place of the placement's own options of the same names."""

    share: float = Field(0.5, gt=0, lt=1, description="Of the users, those in group `b`.")


class Placement(Options):
    split: Split | None = None


def check_size(placements: dict[str, Placement | None]) -> dict[str, Placement | None]:
    if sum(len(each.model_dump_json()) for each in placements.values() if each) > PLACEMENT_BYTES:
        raise ValueError(f"they pass the limit of {PLACEMENT_BYTES >> 10} KB in all")
    return placements
