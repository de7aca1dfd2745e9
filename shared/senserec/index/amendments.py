"""New stored fields for documents whose bags stay as they are, such as after a change of price."""

from collections.abc import Collection, Sequence
from functools import cache

import numpy as np

from senserec.index.fields import Fields, Placed, join_fields, read_fields
from senserec.index.keys import last_of_each, text_keys
from senserec.runtime.records import record
from senserec.terms.slots import Document


@record
class Amendments:
    """Each replaces all the `fields` of the row that its id has in the older segments."""

    id_keys: np.ndarray  # int64, ascending
    fields: Fields

    def __len__(self) -> int:
        return len(self.id_keys)


def read_amendments(documents: Sequence[Document], slots: Collection[str]) -> Amendments:
    keys, order = last_of_each(text_keys(document["id"] for document in documents))
    return Amendments(
        keys, read_fields([documents[place] for place in order.tolist()], slots, of_slots=False)
    )


@cache
def no_amendments() -> Amendments:
    return read_amendments([], ())


def join_amendments(parts: Sequence[Amendments], kept: Sequence[np.ndarray]) -> Amendments:
    """`kept` has a mask for each part. They keep at most one amendment of each id."""
    pairs = list(zip(parts, kept, strict=True))
    keys = np.sort(np.concatenate([part.id_keys[mask] for part, mask in pairs]))
    placed = [
        Placed(part.fields, np.where(mask, keys.searchsorted(part.id_keys), -1))
        for part, mask in pairs
    ]
    return Amendments(keys, join_fields(placed))
