"""Requests for rankings and profiles."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from senserec import limits
from senserec.api.fields import Id, Ids, Limit, Strict
from senserec.api.rows import epoch_seconds
from senserec.api.selection import Selection, WithFields

SENT_RATINGS = 20_000
STATED_CONCEPTS = 100
BASKET = 1_000
TREND_HOURS = 6  # a convention: this morning outweighs yesterday

Concepts = Annotated[list[Id], Field(max_length=STATED_CONCEPTS)]
Days = Annotated[float, Field(ge=1e-4, le=1e6)]
Hours = Annotated[float, Field(ge=0.01, le=1e6)]


class Preferences(Strict):
    """A concept is a synset such as `dog.n.01`, a tag or a word."""

    interests: str = Field("", max_length=limits.QUERY_CHARACTERS, description="Free text.")
    boost: Concepts = Field(default_factory=list)
    mute: Concepts = Field(default_factory=list)


class SentRating(Strict):
    document: Id
    rating: float | None = Field(None, strict=True, description="Left out, it is a view.")
    timestamp: Annotated[float, BeforeValidator(epoch_seconds)] | None = None


class SentEvent(Strict):
    document: Id
    type: Id = "view"
    timestamp: Annotated[float, BeforeValidator(epoch_seconds)] | None = None


class Recency(Strict):
    field: Id = Field(description="A stored field with a date, an epoch time or a year.")
    half_life_days: Days
    weight: float = Field(3, ge=0, le=50, description="What the newest document's score gains.")


class Explained(WithFields):
    explain: bool = Field(True, description="Give each item its reasons.")


class Scoring(Explained):
    method: str | None = Field(None, examples=["hybrid"])
    recency: Recency | None = None
    fade_days: Days | None = Field(None, description="The half-life of a rating.")


class Person(Strict):
    """A stored user, a visitor described in the request, or a user with more said of them."""

    user: Id | None = None
    ratings: list[SentRating] | None = Field(None, max_length=SENT_RATINGS, fail_fast=True)
    events: list[SentEvent] | None = Field(None, max_length=SENT_RATINGS, fail_fast=True)
    preferences: Preferences | None = None

    @model_validator(mode="after")
    def _somebody(self) -> "Person":
        if (self.user, self.ratings, self.events, self.preferences) == (None,) * 4:
            raise ValueError("needs `user`, or a visitor's `ratings`, `events` or `preferences`")
        return self


class RecommendOptions(Selection, Scoring):
    diversity: float = Field(0, ge=0, le=1, description="How far variety outweighs the score.")
    novelty: float | None = Field(None, ge=0, le=1, description="How far fame counts against it.")
    repeats: bool = Field(False, description="Offer what the user has taken before, too.")


class RecommendRequest(RecommendOptions, Person):
    pass


class BatchRequest(RecommendOptions):
    users: Ids | None = Field(None, min_length=1, description="Left out, all who gave feedback.")

    def options(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True, exclude={"users"})


class RankRequest(Scoring, Person):
    documents: Ids


class SimilarRequest(Selection, Explained):
    document: Id


class RelatedRequest(Selection, Explained):
    document: Id | None = None
    documents: list[Id] | None = Field(
        None, min_length=1, max_length=BASKET, description="A basket."
    )

    @model_validator(mode="after")
    def _one_of_both(self) -> "RelatedRequest":
        if (self.document is None) == (self.documents is None):
            raise ValueError("needs either `document` or `documents`")
        return self


class TrendingRequest(Selection):
    half_life_hours: Hours = Field(
        TREND_HOURS, description="A user counts half as much after this long."
    )


class ProfileRequest(Strict):
    user: Id
    method: str | None = None
    limit: Limit = 10
