"""Requests for search, categories and topics."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, model_validator

from senserec import limits
from senserec.api.fields import Id, Limit, Offset, Strict
from senserec.api.selection import Selection, WithFields
from senserec.api.vectors import Vector

FeatureSet = Literal["terms", "senses", "both"]
ShortText = Annotated[str, Field(max_length=200)]


def sort_field(text: str) -> tuple[str, bool]:
    """The field of `price:desc`, and whether it descends."""
    field, colon, direction = text.rpartition(":")
    if colon and direction.lower() not in ("asc", "desc"):
        raise ValueError(f"{text[:100]!r} must end in `:asc` or `:desc`")
    return field if colon else text, bool(colon) and direction.lower() == "desc"


def _check_sort(text: str) -> str:
    sort_field(text)
    return text


Sort = Annotated[
    list[Annotated[Id, AfterValidator(_check_sort)]], Field(max_length=limits.SORT_FIELDS)
]


class WithFeatures(Strict):
    method: str | None = None
    features: FeatureSet = "both"
    sense_weight: float | None = Field(
        None, ge=0, le=1, description="With `both`, the senses' share; terms have the rest."
    )

    def sense_share(self, default: float) -> float:
        """From 0, for terms alone, to 1, for senses alone."""
        both = default if self.sense_weight is None else self.sense_weight
        return {"terms": 0.0, "senses": 1.0, "both": both}[self.features]


class SearchRequest(Selection, WithFeatures):
    query: str = Field("", max_length=limits.QUERY_CHARACTERS)
    vector: Vector | None = Field(None, description="To compare with the `vector` slot.")
    user: Id | None = Field(None, description="Lean the results to this user's profile.")
    senses: dict[ShortText, ShortText] = Field(
        default_factory=dict,
        max_length=100,
        description="The synset to read a word of the query as.",
        examples=[{"bank": "bank.n.01"}],
    )
    narrower: bool | None = Field(
        None, description="Take in everything under a concept. Left out, short queries do."
    )
    highlight: bool = Field(True, description="Give the offsets of the matching words.")
    facets: list[Id] | None = Field(
        None, max_length=limits.FACETS, description="Fields whose values to count over all results."
    )
    facet_limit: int = Field(
        20, ge=1, le=limits.FACET_VALUES, description="How many of each facet's values to give."
    )
    sort: Sort | None = Field(None, examples=[["price:desc"]])

    @model_validator(mode="after")
    def _asks_something(self) -> "SearchRequest":
        if self.vector is None and "query" not in self.model_fields_set:
            raise ValueError("needs `query` or `vector`")
        return self


class CategorizeRequest(WithFeatures):
    documents: list[dict[str, Any]] = Field(max_length=limits.PAGE)
    k: int = Field(30, ge=1, le=1_000, description="How many neighbours vote.")
    vocabulary: int | None = Field(
        None, ge=1, le=2**31 - 1, description="Use only this many features, the most informative."
    )


class TopicsRequest(Strict):
    limit: Limit = 20
    documents: int = Field(5, ge=0, le=100, description="How many documents to list for each.")


class TopicRequest(WithFields):
    topic: Offset
    limit: Limit = 10
    offset: Offset = 0
