"""Keeping a read within its scope: to a page, a hidden document is one that does not exist.

`reads.answer` passes every scoped request and answer through here, so a new read is covered if its
options have the usual names. It chooses among `Catalogue.allowed`, which is already narrowed.
"""

import threading
from itertools import compress
from typing import Any

from cachetools import LRUCache
from pydantic import BaseModel

from senserec.api.field_options import FIELD_OPTIONS, fields_named
from senserec.api.tokens import Scope, VisibleRequest
from senserec.encoding.documents import TEXT
from senserec.engine.catalogue import Catalogue, Store
from senserec.errors import Problem, not_found
from senserec.explain.reasons import EVERYTHING, Disclosure
from senserec.index.hiding import hiding
from senserec.index.titles import title_slot

Json = dict[str, Any]

# Options that describe a visitor by rows of feedback, each with a `document`.
SENT_FEEDBACK = "ratings", "events"
HIDDEN = "hidden"  # a kind of slot to which no method gives any weight
KEPT_VIEWS = 8  # each for another set of hidden slots; a site has one or two


def visible(catalogue: Catalogue, request: VisibleRequest, store: Store) -> Json:
    return {"ids": [*compress(request.ids, catalogue.sees(request.ids))]}


def _without(catalogue: Catalogue, hidden: tuple[str, ...]) -> Catalogue:
    """Slots keep their numbers. A hidden one gets a name that no field can have."""
    settings, index = catalogue.settings, catalogue.index
    numbers = [number for number, name in enumerate(settings.slots) if name in hidden]
    slots = dict(
        (f"\0{number}", HIDDEN) if number in numbers else slot
        for number, slot in enumerate(settings.slots.items())
    )
    tables = {TEXT} if {*hidden} - {settings.vector_slot, settings.label} else set()
    if settings.vector_slot in hidden:
        tables |= {name for each in index.segments for name in each.embeddings if name != TEXT}
    index = hiding(index, numbers, title_slot(settings.slots) in hidden, tables)
    return Catalogue(settings.model_copy(update={"slots": slots}), index, catalogue.models)


class _Views:
    def __init__(self, _: Catalogue) -> None:
        self.kept: LRUCache[tuple[str, ...], Catalogue] = LRUCache(KEPT_VIEWS)
        self.lock = threading.Lock()


def searchable(catalogue: Catalogue) -> Catalogue:
    """With only the slots that the scope lets a page search; the very same if that is all.

    Whatever a page's own words are matched with must come from here, or the page could find out
    which words a hidden slot holds by trying them.
    """
    if (scope := catalogue.scope) is None:
        return catalogue
    if not (hidden := tuple(n for n in catalogue.settings.slots if not scope.searches(n))):
        return catalogue
    views = catalogue.derived(_Views)
    with views.lock:
        if (view := views.kept.get(hidden)) is None:
            view = views.kept[hidden] = _without(catalogue, hidden)
    return view.within(scope)


def _unknown_field() -> Problem:
    detail = "The request, its placement or its token names a field that no document has."
    return Problem("unknown_field", detail)


def _check_fields(catalogue: Catalogue, scope: Scope, sent: BaseModel) -> None:
    """A field that only hidden documents have is unknown too, unless the scope itself names it."""
    if scope.filter and (given := sent.model_fields_set & FIELD_OPTIONS.keys()):
        for field in {*fields_named(sent.model_dump(include=given))} - {*(scope.fields or ())}:
            if not catalogue.visible.take(catalogue.index.field(field).row).any():
                raise _unknown_field()


def confine_request(
    catalogue: Catalogue, scope: Scope, sent: BaseModel, request: BaseModel
) -> BaseModel:
    """Leave out the documents that it names and may not see, which would steer the answer.

    `request` is the one that was `sent`, with its placement's options.
    """
    _check_fields(catalogue, scope, sent)
    options = vars(request)
    if (document := options.get("document")) and not catalogue.sees([document])[0]:
        raise not_found("document", document)
    if documents := options.get("documents"):
        options["documents"] = [*compress(documents, catalogue.sees(documents))]
        if not options["documents"]:
            raise not_found("document", documents[0])
    for name in SENT_FEEDBACK:
        if rows := options.get(name):
            options[name] = [*compress(rows, catalogue.sees([row.document for row in rows]))]
    return request


def disclosure(catalogue: Catalogue) -> Disclosure:
    """The documents and the slots that reasons may speak of."""
    if (scope := catalogue.scope) is None:
        return EVERYTHING
    slots = catalogue.settings.slots
    shown = frozenset(filter(scope.shows, slots))
    rows = catalogue.visible if scope.filter else None
    return Disclosure(rows, None if len(shown) == len(slots) else shown)


def shown_fields(scope: Scope, asked: list[str]) -> list[str]:
    """A hidden field is left out, just as one that a document lacks."""
    shown = scope.fields or []
    if "*" in shown:
        return asked
    return shown if "*" in asked else [name for name in asked if name in shown]


def confine_answer(catalogue: Catalogue, scope: Scope, found: Json | Exception) -> Json | Exception:
    if isinstance(found, Exception):
        return _unknown_field() if getattr(found, "code", "") == "unknown_field" else found
    items = found.get("items", [])
    if scope.filter and not (seen := catalogue.sees([item["id"] for item in items])).all():
        found["items"] = items = [*compress(items, seen)]
    for item in items:
        if matches := item.get("matches"):
            item["matches"] = [match for match in matches if scope.shows(match["field"])]
    return found
