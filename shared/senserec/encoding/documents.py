"""Documents' dense vectors: the encoder's, and those in a `vector` slot."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np

from senserec.api.settings import Settings
from senserec.api.vectors import read_vector
from senserec.encoding.network import load_network
from senserec.encoding.passages import PASSAGE_PIECES, passages_of, reading_of
from senserec.index.embeddings import Embeddings, Tables, join_tables, make_embeddings
from senserec.index.keys import find_sorted, text_keys
from senserec.index.segment import Segment
from senserec.terms.slots import Document

TEXT = "text"  # the name of the encoder's table
# Under this cosine, MiniLM's nearest texts are as a rule on another subject.
RELATED = 0.25


def own_table(dimensions: int) -> str:
    """The name of the table of users' vectors of this length."""
    return f"own {dimensions}"


def encode_readings(readings: Sequence[list[str]]) -> Embeddings:
    """Each is the `reading_of` a document, and rows are places among them."""
    network = load_network()
    passages = [passages_of(*map(network.pieces, reading)) for reading in readings]
    rows = np.repeat(np.arange(len(readings)), [*map(len, passages)])
    return make_embeddings(rows, network.vectors([each for own in passages for each in own]))


@lru_cache(maxsize=4096)
def encode_query(text: str) -> np.ndarray:
    """A unit vector, which callers share."""
    network = load_network()
    return network.vectors([network.pieces(text)[:PASSAGE_PIECES]])[0]


def _own_vectors(documents: Sequence[Document], slot: str) -> dict[str, Embeddings]:
    """Documents that were stored before the slot was named may hold anything in it."""
    by_length: dict[int, dict[int, np.ndarray]] = defaultdict(dict)
    for row, document in enumerate(documents):
        with suppress(ValueError):
            vector = read_vector(document.get(slot))
            by_length[len(vector)][row] = vector
    return {
        own_table(length): make_embeddings(np.array([*found]), np.stack([*found.values()]))
        for length, found in by_length.items()
    }


def without_vectors(documents: Sequence[Document], settings: Settings) -> Sequence[Document]:
    """For the stored fields: a filter may ask whether a vector exists, but not for its numbers."""
    if (slot := settings.vector_slot) is None:
        return documents
    return [{**each, slot: True} if each.get(slot) else each for each in documents]


def with_vectors(
    segment: Segment,
    documents: Sequence[Document],
    settings: Settings,
    encoded: Tables | None = None,
) -> Segment:
    """`segment` was made of `documents`. `encoded` is what the encoder service made of them."""
    tables = _own_vectors(documents, slot) if (slot := settings.vector_slot) else {}
    if encoded is not None:
        tables.update(encoded)
    elif settings.encoder:
        tables[TEXT] = encode_readings([reading_of(each, settings) for each in documents])
    if not tables:
        return segment
    # Of two documents with one id, the segment holds the later.
    last = {document["id"]: place for place, document in enumerate(documents)}
    rows = np.full(len(documents), -1)
    rows[[*last.values()]] = find_sorted(segment.id_keys, text_keys(last))
    return replace(segment, embeddings=join_tables([tables], [rows]))
