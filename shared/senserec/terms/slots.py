"""What documents hold in their slots."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

Document = Mapping[str, Any]

_TEXT = frozenset([str])


def values_at(holder: Any, path: str) -> list[Any]:
    """The values of a field, flattened. `a.b` names one within an object or a list of objects."""
    if isinstance(holder, list):
        return [value for part in holder for value in values_at(part, path)]
    if not isinstance(holder, Mapping):
        return []
    if path in holder:
        return holder[path] if isinstance(holder[path], list) else [holder[path]]
    outer = [name for name in holder if path.startswith(f"{name}.")] if "." in path else []
    return [value for name in outer for value in values_at(holder[name], path[len(name) + 1 :])]


def values_of(document: Document, field: str) -> list[str]:
    """A slot holds one value or a list of them, and null is absent. The list may be its own."""
    value = document.get(field)
    if type(value) is str:
        return [value]
    values = value if type(value) is list else values_at(document, field)
    if _TEXT.issuperset(map(type, values)):
        return values
    return [str(part) for part in values if part is not None]


def slot_texts(
    documents: Sequence[Document], slots: Mapping[str, str], kind: str = "text"
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Every value in the slots of one kind, with the number of its document and of its slot."""
    chosen = [(number, name) for number, name in enumerate(slots) if slots[name] == kind]
    texts: list[str] = []
    counts = []
    for document in documents:
        for _, name in chosen:
            values = values_of(document, name)
            texts += values
            counts.append(len(values))
    owners = np.repeat(np.arange(len(documents), dtype=np.int32), len(chosen))
    places = np.tile(np.array([number for number, _ in chosen], np.uint8), len(documents))
    return texts, np.repeat(owners, counts), np.repeat(places, counts)
