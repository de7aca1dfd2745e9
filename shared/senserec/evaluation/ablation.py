"""A catalogue with some of its text features left out, to measure what they add to any method."""

from dataclasses import replace

import numpy as np

from senserec.engine.catalogue import Catalogue
from senserec.index.index import Index
from senserec.index.segment import Segment, make_segment
from senserec.terms.bags import Bags
from senserec.terms.features import GROUPS, Kind, View, group_weights

# What each choice leaves out of the text slots. Titles and tags always stay.
FEATURES = {
    "both": (),
    "words": (Kind.SENSE, Kind.UNSENSED),
    "senses": (Kind.WORD,),
    "neither": (Kind.WORD, Kind.SENSE, Kind.UNSENSED),
}


def _without(segment: Segment, left_out: np.ndarray) -> Segment:
    """`left_out` is a mask by group."""
    counts, features, _ = segment.bags
    kept = np.flatnonzero(~left_out[features.keys % GROUPS])
    bags = Bags(counts[:, kept], features.take(kept))
    reduced = make_segment([{"id": segment.ids[row]} for row in range(len(segment))], bags)
    kept_as_they_are = "present", "slot_fields", "fields", "amendments"
    return replace(reduced, **{name: getattr(segment, name) for name in kept_as_they_are})


def keeping(catalogue: Catalogue, features: str) -> Catalogue:
    """With the same rows, and no models."""
    index, settings = catalogue.index, catalogue.settings
    if FEATURES[features]:
        view: View = {"text": dict.fromkeys(FEATURES[features], 1)}
        left_out = group_weights(settings.slots, view) > 0
        index = Index([_without(segment, left_out) for segment in index.segments])
    return Catalogue(settings, index, {})
