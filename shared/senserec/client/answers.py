"""The shapes of answers. docs/api.md describes their fields."""

from collections.abc import Sequence
from typing import Any, Literal, NotRequired, TypedDict

Json = dict[str, Any]


class RefusedRow(TypedDict):
    row: int
    reason: str


class Job(TypedDict):
    id: str
    collection: str
    kind: str
    filename: str | None
    status: Literal["queued", "running", "succeeded", "failed"]
    accepted: int
    rejected: int
    new: int
    changed: int
    unchanged: int
    deleted: int
    errors: list[RefusedRow]
    error: dict[str, str] | None
    stages: list[Json]
    created: str
    finished: str | None
    notes: list[str]


class Written(TypedDict):
    """The jobs of one call, summed. Rows are numbered from 1 across all of them."""

    accepted: int
    rejected: int
    new: int
    changed: int
    unchanged: int
    deleted: int
    errors: list[RefusedRow]
    notes: list[str]
    jobs: list[Job]


class Item(TypedDict):
    id: str
    score: float
    pinned: NotRequired[bool]
    users: NotRequired[int]
    like_probability: NotRequired[float]
    reasons: NotRequired[Json]
    matches: NotRequired[list[Json]]
    fields: NotRequired[Json]


SEARCH_PARTS = "total", "partial", "corrections", "facets", "ranges"


class Results(list[Item]):
    """A list of results. `answer` is its id, for events to carry."""

    answer: str | None = None
    # A search has these too.
    total: int | None = None
    partial: bool = False
    corrections: Sequence[Json] = ()
    facets: Json | None = None
    ranges: Json | None = None


class Category(TypedDict):
    label: str
    confidence: float
    runners_up: list[Json]
    concepts: list[Json]


class Topic(TypedDict):
    id: int
    name: str
    size: int
    concepts: list[Json]
    documents: list[str]
