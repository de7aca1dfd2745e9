"""A collection's scale of ratings."""

from typing import Any

from pydantic import Field, model_validator

from senserec.api.fields import Strict
from senserec.errors import Problem

# Where liking starts when a scale does not say: 4 of 1 to 5, 4 of 0.5 to 5, 7 of 0 to 10.
LIKE_SHARE = 0.7


class Scale(Strict):
    min: float = Field(ge=-1e9)
    max: float = Field(le=1e9)
    like: float = Field(0, description="The lowest rating that counts as liking.")

    @model_validator(mode="after")
    def _ordered(self) -> "Scale":
        if "like" not in self.model_fields_set:
            self.like = round(self.min + LIKE_SHARE * (self.max - self.min), 6)
        if not self.min < self.like <= self.max:
            raise ValueError("needs min < like <= max")
        return self

    def share(self, ratings: Any) -> Any:
        """Ratings as numbers from 0 to 1: equation 5 of Semeraro et al. (2007)."""
        return (ratings - self.min) / (self.max - self.min)

    def require(self, low: float, high: float) -> None:
        """Raise Problem unless the scale holds stored ratings with these extremes."""
        if low < self.min or high > self.max:
            detail = f"The stored ratings run from {low:g} to {high:g}; the scale must hold them."
            raise Problem("scale_in_use", detail, 409)
