"""What a signal is given, and what it must do.

Documents with feedback are *items*, numbered from the most taken. The first of them are *linked*:
they have neighbours and factors. -1 stands for a document that is not an item, or not linked, and
a table by item ends in an entry of zeros for it.
"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

import numpy as np
from scipy import sparse

from senserec.api.scale import Scale
from senserec.index.segment import Segment
from senserec.index.vectors import Vectors
from senserec.index.weights import SlotSpace
from senserec.models.transitions import Sequences
from senserec.recommend.interface import Attribution, Ratings
from senserec.recommend.order import Recent

if TYPE_CHECKING:
    from senserec.recommend.estimate import Estimate


class Column(NamedTuple):
    """One number that a signal gives each document. The blend weighs it."""

    name: str
    part: Literal["baseline", "other_users", "content"]  # of a score, in reasons
    # Its weights where no blend is fitted, which learning is also drawn toward: round figures
    # near those that are learned for unrated films and books.
    interest: float = 0
    liking: float = 0
    similar: float = 0
    personal: bool = True  # what a user has shown never counts the opposite way
    saturates: bool = False  # it also counts through a curve, as the tenth sign tells less


@dataclass
class Training:
    """What signals are fitted on. Arrays are by item unless they say otherwise."""

    space: SlotSpace
    rows: np.ndarray  # in the index
    counts: np.ndarray  # of ratings and views
    rated: np.ndarray  # the count of ratings alone
    rating_sums: np.ndarray  # standardized, and net of how generous each rater is
    taken: sparse.csr_array  # (users, linked items) float32: how much each entry counts
    sequences: Sequences  # of linked items, from the entries that have times and draw
    lately: np.ndarray  # the count again, with each entry faded by its age
    rng: np.random.Generator
    models: dict[str, Any] = field(default_factory=dict)  # of the signals fitted so far


@dataclass(frozen=True)
class Context:
    """What signals score with."""

    space: SlotSpace
    scale: Scale
    mean: float  # of ratings, as a share of the scale
    deviation: float
    signals: dict[str, Any]  # those before it


class User(NamedTuple):
    """A history, as signals read it. Arrays line up with `ratings`."""

    ratings: Ratings
    start: int  # the entries before this are in the earlier state already
    items: np.ndarray
    linked: np.ndarray
    by_content: np.ndarray  # float32: how far each draws similar documents
    by_others: np.ndarray  # float32: and those that its other takers took, times its trust
    norm: np.float32  # what sums over the history are multiplied by: one over its length's root
    recent: Recent
    trained: np.ndarray | None  # see `ContentSignal.update`
    states: dict[str, Any]  # of the signals that have been updated so far


class Batch(NamedTuple):
    """Documents to score."""

    items: np.ndarray
    linked: np.ndarray
    counts: Vectors
    x: Vectors  # by `SlotSpace`


class Signal:
    """It is made once for each catalogue, and only if it has a model or needs none.

    Its *state* is what it keeps of one user. States never change, so threads may share them.
    """

    needs_model: ClassVar[bool] = True
    needs_order: ClassVar[bool] = False  # it is left out where feedback has no times

    @classmethod
    def columns(cls, space: SlotSpace) -> list[Column]:
        raise NotImplementedError

    @classmethod
    def fit(cls, training: Training) -> Any:
        """A record, or None."""
        raise NotImplementedError

    @staticmethod
    def standing(segment: Segment, items: np.ndarray, model: Any) -> np.ndarray | None:
        """(columns, the segment's rows): about its values, if those are the same for every user."""
        return None

    def __init__(self, context: Context, model: Any) -> None:
        self.context, self.model = context, model

    def update(self, earlier: Any, user: User) -> Any:
        """The state for `user`, given the one for its entries before `start`, or None."""
        return None

    def offer(self, state: Any, user: User, estimate: "Estimate", first: int) -> None:
        """Raise its candidates in the estimate. `first` is the number of its first column."""

    def score(self, state: Any, user: User, batch: Batch, out: np.ndarray) -> None:
        """Fill `out` (columns, documents), which is float32 and all zeros."""
        raise NotImplementedError

    def explain(
        self, state: Any, user: User, batch: Batch, slopes: np.ndarray, out: Attribution
    ) -> None:
        """Add its shares to `out.cells` and `out.documents`. `slopes` multiply its columns."""
