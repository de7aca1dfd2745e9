"""What the gateway and the workers do for one collection, done at once and in memory."""

import time
import uuid
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from heapq import nsmallest
from itertools import islice
from operator import itemgetter
from typing import Any

import msgpack
import orjson
from cachetools import LRUCache

from senserec import limits
from senserec.api.events import EventListing, Joining, events_page, shown_event
from senserec.api.insights import InsightsRequest
from senserec.api.ranking import BatchRequest, Preferences
from senserec.api.settings import Settings
from senserec.encoding.network import require_model
from senserec.engine import reads
from senserec.engine.catalogue import Catalogue
from senserec.engine.embedded.calls import Call, Json, Named, Upload
from senserec.engine.embedded.insights import LocalInsights
from senserec.engine.embedded.memory import MemoryStore
from senserec.engine.fitting import fit_models
from senserec.engine.indexing import catalogue_of, with_documents, without_documents
from senserec.errors import not_found
from senserec.insights.tally import Tally
from senserec.ledger.intake import Intake, take_in
from senserec.review import REVIEWS, Stored
from senserec.storage.revisions import EFFECTS, Revision, outcome_of

KEPT_BATCHES = 16  # of recommendations, the latest


def _accepted(intake: Intake) -> Iterator[Any]:
    """Each row is led by its number."""
    return (row for batch in intake.batches for row in msgpack.unpackb(batch.content))


def _is_live(call: Call, intake: Intake) -> bool:
    return not (intake.bulk or Upload.model_validate(call.options).reviewed)


class LocalCollection:
    def __init__(self, name: str) -> None:
        self.name = name
        self.clear()

    def clear(self, call: Call | None = None) -> None:
        self.store, self.catalogue = MemoryStore(), catalogue_of(Settings())
        self._batches: LRUCache[str, dict[str, Json]] = LRUCache(KEPT_BATCHES)
        self._insights = LocalInsights()

    def _job(self, kind: str, accepted: int = 1, **effects: int) -> Json:
        now = datetime.now(UTC).isoformat()
        return {
            "id": uuid.uuid4().hex,
            "collection": self.name,
            "kind": kind,
            "filename": None,
            "status": "succeeded",
            "accepted": accepted,
            "rejected": 0,
            **dict.fromkeys(EFFECTS, 0) | effects,
            "errors": [],
            "notes": [],
            "error": None,
            "stages": [],
            "created": now,
            "finished": now,
        }

    def describe(self, call: Call) -> Json:
        users = [*map(self.store.counts, self.store.given)]
        counts = {kind: sum(user[kind] for user in users) for kind in ("ratings", "views")}
        counts = {"documents": len(self.store.documents), **counts, "users": len(users)}
        settings = self.catalogue.settings.model_dump()
        return {"name": self.name, **settings, "counts": counts, "reindexing": False}

    def _change(self, given: Json) -> None:
        old = self.catalogue
        require_model(new := old.settings.changed(given))
        if new.ratings != old.settings.ratings:
            every = (pair.rated for own in self.store.given.values() for pair in own.values())
            if rated := {each.rating for each in every if each}:
                new.scale.require(min(rated), max(rated))
        if (new.events, new.ratings) != (old.settings.events, old.settings.ratings):
            self.store.weigh_by(new)
        if new.indexes_like(old.settings):
            self.catalogue = Catalogue(new, old.index, old.models)
        else:
            self.catalogue = catalogue_of(new, [*map(orjson.loads, self.store.documents.values())])

    def configure(self, call: Call) -> Json:
        self._change(Settings(**call.json()).given())
        self._expire_events()
        return self.describe(call)

    def _expire_events(self) -> None:
        if days := self.catalogue.settings.event_days:
            before = time.time() - days * 86_400
            self.store.remove_events(lambda event: event[4] < before)

    def train(self, call: Call) -> Json:
        self._expire_events()
        self.catalogue = fit_models(self.catalogue, self.store.feedback())
        return self._job("train")

    def _take_in(self, kind: str, action: str, call: Call) -> tuple[Intake, Json]:
        """The rows that pass, and their job. What the settings lack for them is inferred."""
        options = Upload.model_validate(call.options)
        options.check_for(kind)
        settings, documents = self.catalogue.settings, self.store.documents
        stored = Stored(len(documents), self._fetch, documents.keys)
        review = REVIEWS[kind](settings, stored, options, False)
        rows = list(review.watch(call.rows(kind)))
        review.settings = settings.changed(inferred := review.inferred())
        intake = take_in(action, rows, review.check)
        notes = [] if options.reviewed else review.conclude()
        if inferred and intake.accepted:
            self._change(inferred)
        job = self._job("patch_documents" if options.merge else kind, intake.accepted) | {
            "rejected": intake.rejected,
            "errors": intake.errors,
        }
        return intake, job | {"notes": notes}

    def add_documents(self, call: Call) -> Json:
        intake, job = self._take_in("documents", "tag", call)
        writes, documents = [*_accepted(intake)], self.store.documents
        stored = {name: Revision(0, documents.get(name)) for _, name, *_ in writes}
        outcome = outcome_of(writes, stored, 0)
        bodies = outcome.changed()
        self.catalogue = with_documents(self.catalogue, [*map(orjson.loads, bodies.values())])
        self.store.documents |= bodies
        refused = [{"row": number, "reason": reason} for _, number, reason in outcome.refusals]
        errors = sorted(job["errors"] + refused, key=itemgetter("row"))[: limits.REPORTED_ROWS]
        counts = {
            "accepted": job["accepted"] - len(refused),
            "rejected": job["rejected"] + len(refused),
        }
        return job | counts | dict(outcome.counts(set())) | {"errors": errors}

    def delete_documents(self, call: Call) -> Json:
        ids = Named(**call.json()).ids
        self.catalogue = without_documents(self.catalogue, ids)
        deleted = sum(self.store.documents.pop(name, None) is not None for name in ids)
        return self._job("delete_documents", len(ids), deleted=deleted)

    def document(self, call: Call) -> Any:
        if Named(id=call.id).id not in self.store.documents:
            raise not_found("document", call.id)
        return orjson.Fragment(self.store.documents[call.id])

    def _fetch(self, ids: Sequence[str], fields: Sequence[str] | None) -> list[Json]:
        found = map(orjson.loads, self.store.bodies(sorted(ids)).values())
        kept = {"id", *fields} if fields else None
        return [{k: v for k, v in each.items() if not kept or k in kept} for each in found]

    def list_documents(self, call: Call) -> Json:
        ids = call.page(sorted(self.store.documents))
        return {"items": self._fetch(ids, call.query.get("fields"))}

    def fetch_documents(self, call: Call) -> Json:
        asked = Named(**call.json())
        return {"items": self._fetch(asked.ids, asked.fields)}

    def add_ratings(self, call: Call) -> Json:
        intake, job = self._take_in("ratings", "rate", call)
        return job | self.store.rate_all([*_accepted(intake)], _is_live(call, intake))

    def add_events(self, call: Call) -> Json:
        intake, job = self._take_in("events", "record", call)
        return job | self.store.record([*_accepted(intake)], _is_live(call, intake))

    def list_events(self, call: Call) -> Json:
        asked = EventListing.model_validate(call.options)
        sign, after = -1 if asked.order == "newest" else 1, asked.place

        def rank(moment: float, write: int) -> tuple[float, int]:
            return sign * moment, sign * write

        wanted = (
            event
            for event in self.store.events(asked.user)
            if asked.document in (None, event[2]) and asked.type in (None, event[3])
            if after is None or rank(event[4], event[0]) > rank(*after)
        )
        page = nsmallest(asked.limit, wanted, key=lambda event: rank(event[4], event[0]))
        last = (page[-1][4], page[-1][0]) if len(page) == asked.limit else None
        return events_page([*map(shown_event, page)], last)

    def join_user(self, call: Call) -> Json:
        self.store.join(Named(id=call.id).id, Joining(**call.json()).visitor)
        return self._job("join_user")

    def delete_rating(self, call: Call) -> Json:
        pair = Named.model_validate(call.options)
        deleted = pair.document in self.store.given.get(pair.user, {})
        self.store.unrate(pair.user, pair.document)
        return self._job("delete_ratings", deleted=int(deleted))

    def list_ratings(self, call: Call) -> Json:
        options, given = call.options, self.store.given
        if options.get("order") == "newest":
            start, user = int(options["offset"]), Named(user=options["user"]).user
            return {"items": self.store.latest(user)[start : start + int(options["limit"])]}
        after = options.get("after_user", ""), options.get("after_document", "")
        users = [options["user"]] if "user" in options else sorted(given)
        rows = (
            {"user": user, "document": name} | shown
            for user in users
            if user >= after[0]
            for name, each in sorted(given.get(user, {}).items())
            if (user, name) > after and options.get("document", name) == name
            if (shown := each.shown()) is not None
        )
        return {"items": list(islice(rows, int(options["limit"])))}

    def list_users(self, call: Call) -> Json:
        users = call.page(sorted(self.store.given))
        return {"items": [{"id": user} | self.store.counts(user) for user in users]}

    def user(self, call: Call) -> Json:
        stated = self.store.stated.get(user := Named(id=call.id).id, {})
        if user not in self.store.given and not stated:
            raise not_found("user", user)
        return {"id": user, **self.store.counts(user), "preferences": stated}

    def set_preferences(self, call: Call) -> Json:
        stated = Preferences(**call.json()).model_dump(exclude_unset=True)
        self.store.state(Named(id=call.id).id, stated)
        return self._job("preferences")

    def delete_user(self, call: Call) -> Json:
        self.store.erase(Named(id=call.id).id)
        return self._job("delete_user")

    def _answer(self, name: str, asked: Json, tally: Tally | None = None) -> Json:
        request = reads.READS[name].request.model_validate(asked)
        return reads.answer_one(self.catalogue, name, request, self.store, tally)

    def read(self, call: Call, name: str) -> Json:
        return self._answer(name, call.json(), self._insights.tally())

    def insights(self, call: Call) -> Json:
        request = InsightsRequest.model_validate(call.options)
        return self._insights.report(request, self.catalogue, self.store.events())

    def profile(self, call: Call) -> Json:
        return self._answer("profile", call.options | {"user": call.id})

    def topics(self, call: Call) -> Json:
        return self._answer("topics", call.options)

    def topic(self, call: Call) -> Json:
        fields = [name for names in call.query.get("fields", ()) for name in names.split(",")]
        return self._answer("topic", {**call.options, "topic": call.id, "fields": fields})

    def recommend_batch(self, call: Call) -> Json:
        asked = BatchRequest(**call.json())
        self._answer("recommend", asked.options() | {"ratings": []})  # finds a bad option
        results = {
            user: {"user": user} | self._answer("recommend", asked.options() | {"user": user})
            for user in sorted(asked.users or self.store.given)
        }
        job = self._job("recommend", len(results))
        self._batches[job["id"]] = results
        return job

    def batch_results(self, call: Call) -> Json:
        if (results := self._batches.get(call.id)) is None:
            raise not_found("job", call.id)
        return {"items": [results[user] for user in call.page([*results])]}
