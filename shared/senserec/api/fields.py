"""Field types that requests share."""

from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from senserec import limits
from senserec.errors import NAMED_FAULTS
from senserec.ledger.lanes import POOL_NAME


def clean_id(value: Any) -> str:
    if type(value) is int:
        value = str(value)
    if type(value) is not str or not value:
        raise ValueError("must be non-empty text")
    try:
        size = len(value.encode())
    except UnicodeEncodeError:
        raise ValueError("holds half of a surrogate pair") from None
    if size > limits.ID_BYTES:
        raise ValueError(f"is longer than the limit of {limits.ID_BYTES} bytes")
    if "\0" in value:
        raise ValueError("holds a NUL character")
    return value


def are_clean_ids(values: Sequence[Any]) -> bool:
    """True only if `clean_id` would leave them all as they are, which a glance tells of most."""
    if {*map(type, values)} != {str} or not (joined := "".join(values)).isascii():
        return False
    return "\0" not in joined and "" not in values and max(map(len, values)) <= limits.ID_BYTES


Id = Annotated[str, BeforeValidator(clean_id)]
Ids = Annotated[list[Id], Field(max_length=limits.LISTED_IDS, fail_fast=True)]
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$")]
Pool = Annotated[str, Field(pattern=POOL_NAME)]
Limit = Annotated[int, Field(ge=1, le=limits.PAGE)]
Offset = Annotated[int, Field(ge=0, le=2**31 - 1)]


class Strict(BaseModel):
    """A misspelt option is an error, and a null one is absent."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)
    cleared_by_null: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        # pydantic makes an error of a kilobyte for each bad member of an object, however many.
        # So an object is cut short, past the point where it is sure to be refused.
        most, caps = _most_members(cls)
        present = ((k, v) for k, v in given.items() if v is not None or k in cls.cleared_by_null)
        options = dict(islice(present, most + NAMED_FAULTS))
        for name in caps.keys() & options.keys():
            if isinstance(members := options[name], dict) and len(members) > caps[name]:
                options[name] = dict(islice(members.items(), caps[name] + 1))
        return options

    @classmethod
    def model_json_schema(cls, *given: Any, **named: Any) -> dict[str, Any]:
        """flask-openapi asks for a query's plain one at each request, at a millisecond each."""
        return super().model_json_schema(*given, **named) if given or named else _plain_schema(cls)


@cache
def _most_members(model: type[BaseModel]) -> tuple[int, dict[str, int]]:
    """How many options the model has, and the `max_length` of each that has one."""
    fields = model.model_fields
    rules = ((name, rule) for name, field in fields.items() for rule in field.metadata)
    return len(fields), {name: r.max_length for name, r in rules if hasattr(r, "max_length")}


@cache
def _plain_schema(model: Any) -> dict[str, Any]:
    return model.model_json_schema(by_alias=True)
