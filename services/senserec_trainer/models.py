"""Fitting the models that have fallen behind, and the profiles that go with them."""

import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any

from sqlalchemy import Connection, Row

from senserec.api.settings import event_weights_in
from senserec.engine.catalogue import Catalogue
from senserec.engine.fitting import CONTINUED, FITTERS, fit_models
from senserec.engine.profiles import train_profiles
from senserec.engine.searching import ViewModels
from senserec.feedback import Feedback
from senserec.ledger import jobs
from senserec.ledger.steps import Commit, Next, Step
from senserec.runtime import records
from senserec.runtime.processes import release_memory
from senserec.storage import collections, files, models, profiles, ratings, segments
from senserec.storage.database import Database
from senserec.storage.mirror import Mirror
from senserec.storage.replica import settings_of

PROFILES_AT_ONCE = 200  # in one transaction
FITTED_AT_ONCE = 2  # the recommender's model takes longer than all the others together


def _store_profiles(database: Database, head: Row, fitted: Catalogue, feedback: Feedback) -> None:
    trained = train_profiles(fitted, feedback)
    stamp = fitted.models["hybrid"].stamp if "hybrid" in fitted.models else 0
    while some := {user: bytes(records.dump(p)) for user, p in islice(trained, PROFILES_AT_ONCE)}:
        with database.write() as connection:
            if collection := collections.lock(connection, head.id):
                profiles.store(connection, collection, head.feedback_version, stamp, some)
    with database.write() as connection:
        profiles.keep_only(connection, head.id, stamp)


def _earlier(connection: Connection, mirror: Mirror, index: int) -> dict[str, ViewModels]:
    stored = models.about(connection, index).get(CONTINUED)
    if stored is None or stored.file is None:
        return {}
    return {CONTINUED: mirror.open(connection, index, stored.file)}


def _fit(
    database: Database, mirror: Mirror, head: Row, names: list[str]
) -> list[tuple[str, str | None, float]]:
    """Each model's name, its file as a draft, and how long it took."""
    with database.read() as connection:
        stored, index = segments.open_index(connection, mirror, head.index_id)
        needed = any(FITTERS[name].uses_feedback for name in names)
        weights = event_weights_in(head.settings)
        feedback = Feedback.of(ratings.everything(connection, head.id, weights) if needed else ())
        earlier = _earlier(connection, mirror, head.index_id) if CONTINUED in names else {}
    catalogue = Catalogue(settings_of(head, stored), index, earlier)

    def fit_one(name: str) -> tuple[str, Any, float]:
        start = time.perf_counter()
        fitted = fit_models(catalogue, feedback, [name])
        if name == "hybrid":
            _store_profiles(database, head, fitted, feedback)
        return name, fitted.models.get(name), time.perf_counter() - start

    with ThreadPoolExecutor(FITTED_AT_ONCE, "fits") as threads:
        made = list(threads.map(fit_one, names))
    return [
        (name, model and files.write_draft(database, head.index_id, records.dump(model)), seconds)
        for name, model, seconds in made
    ]


def fit(mirror: Mirror, step: Step) -> Commit:
    """A step with work is part of a reindex: it fits the new index, and hands the work back."""
    scan, own = step.payload("work", missing=False), step.row.collection_id
    with step.database.read() as connection:
        head = (
            collections.with_index(connection, own, step.row.index_id)
            if scan
            else collections.by_id(connection, own)
        )
        # An index of an older format cannot be read. The job that replaces it ends with a fit.
        readable = collections.is_readable(connection, head.index_id)
        names = models.stale(connection, head) if readable else []
        is_asked_for = jobs.find(connection, step.job_id).kind != "refresh"
    fitted = _fit(step.database, mirror, head, names) if names else []
    release_memory()

    def commit(connection: Connection, collection: Row) -> Next | None:
        if not scan and collection.index_id != head.index_id:
            return Next("fit")
        for name, draft, seconds in fitted:
            models.store(connection, head, name, draft, seconds)
        if is_asked_for:
            version = collections.index_row(connection, head.index_id).models_version
            collections.change_index(connection, head.index_id, trained_version=version)
        return Next("scan", scan) if scan else None

    return commit
