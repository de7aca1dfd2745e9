"""Paths and queries that routes share, and the answers' shapes for the OpenAPI document."""

from typing import Any, Literal

from flask_openapi import APIBlueprint
from pydantic import BaseModel, ConfigDict, Field

from senserec.api.fields import Id, Limit, Name, Offset, Strict
from senserec.api.settings import Settings

COLLECTION = "/v1/collections/<collection>"


class InCollection(BaseModel):
    collection: Name


class OneInCollection(InCollection):
    id: Id


class Paging(Strict):
    limit: Limit = 100
    offset: Offset = 0


class Listing(Paging):
    after: Id | None = Field(None, description="Start after this id; faster than a deep offset.")


class Open(BaseModel):
    model_config = ConfigDict(extra="allow")


class ProblemDocument(BaseModel):
    type: str
    title: str
    status: int
    code: str
    detail: str


class RefusedRow(Open):
    row: int
    reason: str


class Stage(BaseModel):
    name: str
    done: int
    total: int


class Job(BaseModel):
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
    notes: list[str]
    error: dict[str, str] | None
    stages: list[Stage]
    created: str
    finished: str | None


class Collection(Settings):
    name: str
    counts: dict[str, int]
    reindexing: bool


class Scored(Open):
    id: str
    score: float


class Ranking(Open):
    items: list[Scored]
    answer: str | None = Field(None, description="A list's id, for events to carry.")


class SearchResults(Ranking):
    total: int = Field(description="How many documents match, on all pages.")
    corrections: list[dict[str, Any]] = Field(description="What was found in a word's place.")
    facets: dict[str, list[dict[str, Any]]] | None = None
    ranges: dict[str, dict[str, float]] | None = None


class Items(Open):
    items: list[dict[str, Any]]


def blueprint(name: str, prefix: str = COLLECTION) -> APIBlueprint:
    problem = {"schema": ProblemDocument.model_json_schema()}
    refusal = {"description": "A problem", "content": {"application/problem+json": problem}}
    return APIBlueprint(
        name,
        __name__,
        url_prefix=prefix,
        abp_tags=[{"name": name}],
        abp_security=[{"key": []}],
        abp_responses={"422": refusal, "default": refusal},
    )


def rows_body(row: dict[str, Any]) -> dict[str, Any]:
    listed = {"schema": {"type": "array", "items": {"type": "object", **row}}}
    lines = {"schema": {"type": "string"}}
    return {
        "required": True,
        "content": {"application/json": listed, "application/x-ndjson": lines},
    }
