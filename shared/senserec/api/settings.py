"""A collection's settings."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from senserec import limits
from senserec.api.concepts import Concepts
from senserec.api.fields import Id, Name, Pool, Strict
from senserec.api.placements import PLACEMENTS, Placement, check_size
from senserec.api.scale import Scale
from senserec.events import DEFAULT_WEIGHTS, TYPE_NAME
from senserec.terms.languages import LANGUAGES
from senserec.wsd.methods import DEFAULT_DISAMBIGUATOR, USES_NETWORK, WSD_SETTINGS

SlotKind = Literal["text", "title", "tags", "vector"]
EventType = Annotated[str, Field(pattern=TYPE_NAME)]
EventWeight = Annotated[float, Field(ge=-100, le=100, strict=True)]
Synonym = Annotated[str, Field(max_length=100, pattern=r"\w")]
SynonymGroup = Annotated[list[Synonym], Field(min_length=2, max_length=limits.SYNONYMS_IN_GROUP)]

# An index is built for these settings. The others count as soon as they change.
INDEXED = ("slots", "label", "wsd", "concepts", "language", "encoder")


def check_disambiguator(name: str) -> str:
    if name not in WSD_SETTINGS:
        raise ValueError(f"must be one of {', '.join(WSD_SETTINGS)}")
    return name


DEFAULT_SCALE = Scale(min=0, max=5, like=4)


class Settings(Strict):
    cleared_by_null = ("label", "language", "pool", "encoder", "dimensions", "event_days")

    slots: dict[Id, SlotKind] = Field(
        default_factory=dict,
        max_length=limits.SLOTS,
        description="The fields to index. Left out, they are inferred from the first documents.",
    )
    ratings: Scale | None = Field(None, description="Left out, inferred from the first ratings.")
    label: Id | None = Field(None, description="The field that categories are learned from.")
    wsd: str = Field(DEFAULT_DISAMBIGUATOR, json_schema_extra={"enum": [*WSD_SETTINGS]})
    concepts: Concepts = Field(
        default_factory=dict,
        description="The team's own terms, by name.",
        examples=[{"docker": {"synonyms": ["moby"], "broader": "software.n.01"}}],
    )
    language: str | None = Field(
        None, description="Of every document and query, such as `de`. Left out, it is detected."
    )
    encoder: Literal["minilm"] | None = Field(None, description="Also read texts as vectors.")
    dimensions: int | None = Field(
        None,
        ge=2,
        le=limits.DIMENSIONS,
        description="The length of the `vector` slot. Left out, that of the first vectors.",
    )
    synonyms: list[SynonymGroup] = Field(
        default_factory=list,
        max_length=limits.SYNONYM_GROUPS,
        description="Groups of words or phrases, each of which finds the others in a search.",
        examples=[[["k8s", "kubernetes"]]],
    )
    pool: Pool | None = Field(None, description="The pool of recommenders that serves it.")
    events: dict[EventType, EventWeight] = Field(
        default_factory=dict,
        max_length=limits.EVENT_TYPES,
        description="More types of event, or other weights. A view weighs 1; below 0 repels.",
    )
    placements: dict[Name, Placement | None] = Field(
        default_factory=dict,
        max_length=PLACEMENTS,
        description="Each replaces the stored one of its name, and null removes that.",
    )
    event_days: float | None = Field(
        None, gt=0, le=1e6, description="Events older than this are deleted. Left out, all stay."
    )

    _known_wsd = field_validator("wsd")(check_disambiguator)
    _small_placements = field_validator("placements")(check_size)

    @field_validator("language")
    @classmethod
    def _known_language(cls, given: str | None) -> str | None:
        """A code, a locale such as `pt-BR`, or an English name."""
        if given is None:
            return None
        asked = given.lower().replace("_", "-").partition("-")[0]
        for code, name in LANGUAGES.items():
            if asked in (code, name):
                return code
        raise ValueError(f"must be one of {', '.join(LANGUAGES)}")

    @field_validator("slots")
    @classmethod
    def _one_vector(cls, slots: dict[str, str]) -> dict[str, str]:
        if [*slots.values()].count("vector") > 1:
            raise ValueError("only one slot can be a vector")
        return slots

    @property
    def vector_slot(self) -> str | None:
        return next((name for name, kind in self.slots.items() if kind == "vector"), None)

    @property
    def needs_network(self) -> bool:
        return self.encoder is not None or self.wsd == USES_NETWORK

    @property
    def scale(self) -> Scale:
        return self.ratings or DEFAULT_SCALE

    @property
    def event_weights(self) -> dict[str, float]:
        """Of every type that the collection knows."""
        return event_weights_in(vars(self))

    def indexes_like(self, other: "Settings") -> bool:
        return all(getattr(self, name) == getattr(other, name) for name in INDEXED)

    def given(self) -> dict[str, Any]:
        """The settings that a request names."""
        named = self.model_dump(include=self.model_fields_set)
        return {name: value for name, value in named.items() if value or name != "slots"}

    def changed(self, given: dict[str, Any]) -> "Settings":
        old = self.model_dump()
        placements = old["placements"] | given.get("placements", {})
        placements = {name: each for name, each in placements.items() if each is not None}
        new = Settings(**old | given | {"placements": placements})
        if self.vector_slot not in (None, new.vector_slot) and "dimensions" not in given:
            new.dimensions = None
        if new.indexes_like(self):
            new.slots = self.slots  # in their order, which the index numbers them by
        return new


def event_weights_in(stored: dict[str, Any]) -> dict[str, float]:
    """`Settings.event_weights` from stored settings, without the cost of checking them again."""
    return DEFAULT_WEIGHTS | stored.get("events", {})
