"""The default ranker: a fitted model laid over an index, and the profiles that it makes."""

from functools import cached_property
from typing import Any

import numpy as np

from senserec.api.scale import Scale
from senserec.index.index import derived, document_places
from senserec.index.keys import Lookup
from senserec.index.segment import Segment
from senserec.index.weights import SlotSpace
from senserec.recommend.blend import CONSTANT, Blend, default_blend, document_gates
from senserec.recommend.emphasis import NO_EMPHASIS, Emphasis
from senserec.recommend.engagement import Engagement, neutral
from senserec.recommend.repeats import USUAL_RATE
from senserec.recommend.signals import SIGNALS
from senserec.recommend.signals.base import Column, Context
from senserec.runtime.records import record

USUAL_DEVIATION = 0.25  # of ratings, as a share of the scale, until it is measured


@record
class HybridModel:
    """It holds nothing of any one user. `signals/base.py` says what items are."""

    stamp: int  # tells one fit from another, so that a trained profile is used with its own
    ordered: bool  # whether enough feedback has times for the signals that need an order
    items: Lookup
    counts: np.ndarray  # (items + 1,) float32
    repeat_rates: np.ndarray  # likewise
    linked: int
    mean: float  # of ratings, as a share of the scale
    deviation: float
    engagement: Engagement
    emphasis: Emphasis
    signals: dict[str, Any]
    spans: dict[str, list[int]]  # the first column of each signal, and the one after its last
    blend: Blend


def lay_out(space: SlotSpace, ordered: bool) -> tuple[list[Column], dict[str, list[int]]]:
    columns, spans = [CONSTANT], {}
    for name, signal in SIGNALS.items():
        if signal.needs_order and not ordered:
            continue
        own = signal.columns(space)
        spans[name] = [len(columns), len(columns) + len(own)]
        columns += own
    return columns, spans


def unfitted_model(
    space: SlotSpace, scale: Scale, goal: str = "interest", ordered: bool = False
) -> HybridModel:
    """Content alone counts. With the goal `similar`, a score is the cosine with the history."""
    columns, spans = lay_out(space, ordered)
    items, counts = Lookup.of(np.empty(0, np.int64)), np.zeros(1, np.float32)
    ratings = neutral(scale), USUAL_DEVIATION, Engagement()
    return HybridModel(
        0,
        ordered,
        items,
        counts,
        counts + USUAL_RATE,
        0,
        *ratings,
        NO_EMPHASIS,
        {},
        spans,
        default_blend(columns, goal),
    )


def _standing(segment: Segment, model: HybridModel) -> np.ndarray:
    """(2 or 4, rows): the part of the interest that all users share.

    That is for a long and a short history without an order, and then for those with one.
    """
    items = derived(segment, model.items, document_places)
    weights = np.concatenate([model.blend.interest, model.blend.next][: 1 + model.ordered])[:, :, 0]
    sums = np.repeat(weights[:, :, :1], len(segment), axis=2)
    for name, fitted in model.signals.items():
        if (values := SIGNALS[name].standing(segment, items, fitted)) is not None:
            sums += weights[:, :, slice(*model.spans[name])] @ values
    return (sums * document_gates(model.counts[items])).sum(axis=1)


class Ranker:
    def __init__(self, space: SlotSpace, scale: Scale, model: HybridModel) -> None:
        space = model.emphasis.on(space)
        self.space, self.scale, self.model = space, scale, model
        self.items = space.index.document_places(model.items)
        self.linked = np.where(self.items < model.linked, self.items, np.int32(-1))
        self.linked_gates = document_gates(model.counts[: model.linked])
        self._most_users = max(model.counts.max(), 1)
        self.columns, _ = lay_out(space, model.ordered)
        parts = [column.part for column in self.columns]
        self.parts = np.equal.outer(["other_users", "baseline"], parts).astype(np.float32)
        made: dict[str, Any] = {}
        for name, signal in SIGNALS.items():
            if name in model.signals or not signal.needs_model:
                context = Context(space, scale, model.mean, model.deviation, dict(made))
                made[name] = signal(context, model.signals.get(name))
        self.signals = [(name, made[name], slice(*model.spans[name])) for name in made]

    def fame(self, items: np.ndarray | slice) -> np.ndarray:
        """Each item's users, as a share of the most taken one's. So `novelty` holds back the famous
        and does little for the obscure."""
        return self.model.counts[items] / self._most_users

    @cached_property
    def standing(self) -> np.ndarray:
        """(2 or 4, rows) float32"""
        return self.space.index.by_row(self.model, _standing)

    @cached_property
    def linked_rows(self) -> np.ndarray:
        """The row of each linked item, or -1."""
        rows = np.full(self.model.linked, -1, np.int32)
        living = np.flatnonzero((self.linked >= 0) & self.space.index.alive)
        rows[self.linked[living]] = living
        return rows
