"""What is taken with or after some documents, and by content where nobody has taken them yet."""

from typing import Any

import numpy as np

from senserec.api.ranking import RelatedRequest
from senserec.engine.catalogue import Catalogue, Store
from senserec.engine.confining import searchable
from senserec.engine.profiles import Person, Profiles
from senserec.engine.recommending import Answer, ruled_pruning
from senserec.engine.rules import page_rows, rules_of
from senserec.errors import not_found
from senserec.explain.sentences import restate
from senserec.models.neighbours import Neighbours
from senserec.recommend import pages
from senserec.recommend.hybrid import Ranker
from senserec.recommend.interface import Ratings
from senserec.recommend.overlap import overlapping
from senserec.recommend.profile import HybridProfile

Json = dict[str, Any]

NOVELTY = 0.15  # a judgment: a bestseller is taken with everything, and is no news beside any of it


def _taken_with(ranker: Ranker, row: int) -> np.ndarray:
    """The rows that some user took as well as this one, as far as the models keep them."""
    found, item = [np.empty(0, np.int32)], ranker.linked[row]
    for model in ranker.model.signals.values() if item >= 0 else ():
        if isinstance(model, Neighbours):
            found.append(ranker.linked_rows[model.items[item][model.similarity[item] > 0]])
    rows = np.concatenate(found)
    return rows[rows >= 0]


def related(catalogue: Catalogue, request: RelatedRequest, store: Store) -> Json:
    """A basket's documents count in the order given. Those that are not there are left out."""
    asked = list(dict.fromkeys(request.documents or [request.document or ""]))
    profiles, rows = catalogue.derived(Profiles), catalogue.index.rows(asked)
    if (rows < 0).all():
        raise not_found("document", asked[0])
    ids, rows = [asked[place] for place in np.flatnonzero(rows >= 0)], rows[rows >= 0]
    company = {name: _taken_with(profiles.ranker, row) for name, row in zip(ids, rows, strict=True)}
    ranker, by_content = profiles.ranker, searchable(catalogue)
    if not any(map(len, company.values())):
        catalogue, ranker = by_content, by_content.derived(Profiles).similarity
    basket = Ratings.views(rows)._replace(time=np.arange(len(rows), dtype=float))
    profile = HybridProfile(ranker, basket).with_novelty(NOVELTY)
    answer = Answer(catalogue, Person(profile, ids, None, {}))

    allowed = answer.unseen(catalogue.allowed(request))
    tiers = ruled_pruning(None, rules := rules_of(catalogue, request, allowed))
    alike = overlapping(by_content.derived(Profiles).space, rows)
    mask = alike.copy()
    mask[np.concatenate([*company.values()])] = True
    mask &= allowed
    page = page_rows(request, rules, lambda n: pages.ranking(answer.scorer, mask.copy(), n, tiers))
    items = answer.items(page, "interest", request.explain, similar=True)
    for row, item in zip(page.tolist(), items if request.explain else (), strict=False):
        reasons = item["reasons"]
        if (source := reasons["values"].get("document")) is not None and row in company[source]:
            restate(reasons, "taken_with", **reasons["values"])
        elif not (alike[row] and reasons["parts"]["content"] > 0):
            # Factors link documents that nobody took together, and a sentence must be true.
            together = any(row in rows for rows in company.values())
            restate(reasons, "taken_with" if together else "general")
    return {"items": items}
