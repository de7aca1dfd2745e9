"""The collection-wide models that the trainer fits."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from senserec.feedback import Feedback

if TYPE_CHECKING:
    from senserec.engine.catalogue import Catalogue


@dataclass(frozen=True)
class Fitter:
    """`function` takes (catalogue, feedback), and gives a record, or None with nothing to learn."""

    function: str  # by name, so that the scheduler reads this table without loading the methods
    format: int  # raise it when a model's contents change: stored ones are then fitted anew
    uses_feedback: bool

    def fit(self, catalogue: "Catalogue", feedback: Feedback) -> Any:
        module, _, name = self.function.rpartition(".")
        return getattr(import_module(f"senserec.engine.{module}"), name)(catalogue, feedback)


FITTERS = {
    "hybrid": Fitter("recommending.fit_hybrid", format=2, uses_feedback=True),
    "shelf_life": Fitter("trending.fit_shelf_life", format=2, uses_feedback=True),
    "lsi": Fitter("searching.fit_lsi", format=2, uses_feedback=False),
    "clusters": Fitter("searching.fit_clusters", format=2, uses_feedback=False),
    "categories": Fitter("categorizing.fit_categories", format=2, uses_feedback=False),
}
# Its fit starts from the earlier model, so that topics keep their ids.
CONTINUED = "clusters"


def fit_models(
    catalogue: "Catalogue", feedback: Feedback, names: Iterable[str] = FITTERS
) -> "Catalogue":
    """The catalogue with these models fitted anew."""
    models = dict(catalogue.models) | {n: FITTERS[n].fit(catalogue, feedback) for n in names}
    fitted = {name: model for name, model in models.items() if model is not None}
    return type(catalogue)(catalogue.settings, catalogue.index, fitted)
