"""Everything that is done to one collection."""

from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

from senserec import limits
from senserec.client.answers import (
    SEARCH_PARTS,
    Category,
    Item,
    Job,
    Json,
    RefusedRow,
    Results,
    Topic,
    Written,
)
from senserec.client.batches import batches, encode, groups
from senserec.client.jobs import Jobs
from senserec.client.sending import Sending
from senserec.client.transport import Transport, segment
from senserec.errors import Problem
from senserec.reading.frames import is_frame, plain_row, rows_of


def _whole(rows: Iterable[Any]) -> Iterator[Any]:
    for number, row in enumerate(rows, 1):
        if isinstance(row, ValueError):
            raise Problem("invalid_request", f"Row {number} cannot be sent: {row}.")
        yield row


class Collection:
    """Writes wait for their jobs unless `wait` is false. `options` are those of docs/api.md."""

    def __init__(self, transport: Transport, name: str) -> None:
        self.name, self._path = name, f"/v1/collections/{segment(name)}"
        self._transport, self._jobs = transport, Jobs(transport)

    def _call(self, verb: str, path: str, body: Any = None, **more: Any) -> Any:
        return self._transport.call(verb, self._path + path, body, **more)

    def _write(self, wait: bool, verb: str, path: str, body: Any = None, **more: Any) -> Job:
        job = self._call(verb, path, body, **more)
        return self._jobs.wait(job) if wait else job

    def configure(self, /, **settings: Any) -> Json:
        """Create the collection, or change the settings given, such as slots or ratings."""
        return self._call("PUT", "", settings)

    def describe(self) -> Json:
        return self._call("GET", "")

    def delete(self) -> None:
        self._call("DELETE", "")

    def train(self, wait: bool = True) -> Job:
        return self._write(wait, "POST", "/train", {})

    def create_token(
        self,
        user: str | None = None,
        filter: Json | None = None,
        fields: Sequence[str] | None = None,
        expires_in: int | None = None,
        searchable: Sequence[str] | None = None,
    ) -> str:
        """For one visitor's page. It sees the documents that pass `filter`, and their `fields`.

        It searches those, and the slots in `searchable`.
        """
        asked = {"user": user, "filter": filter, "fields": fields, "expires_in": expires_in}
        return self._call("POST", "/tokens", asked | {"searchable": searchable})["token"]

    def sending(
        self, kind: str, query: Json, progress: Callable[[int], None] | None = None
    ) -> Sending:
        return Sending(partial(self._call, "POST", f"/{kind}", query=query), self._jobs, progress)

    def send(
        self,
        kind: str,
        rows: Iterable[tuple[int, Any]],
        wait: bool = True,
        progress: Callable[[int], None] | None = None,
        **options: Any,
    ) -> Written:
        """Import the numbered rows of a file. A ValueError stands for a refused row.

        `progress` is told from time to time how many rows are done.
        """
        from senserec.client.importing import import_rows  # it loads NumPy and pydantic

        rows = ((number, plain_row(row)) for number, row in rows)
        return import_rows(self, kind, rows, wait, progress, True, **options)

    def preview(
        self,
        kind: str,
        content: bytes,
        settings: Json | None = None,
        content_type: str = "application/octet-stream",
        **options: Any,
    ) -> Json:
        """What importing a file would do under these `settings`. Nothing is written.

        `options` are those of an import over HTTP, such as `filename` or `prune`.
        """
        query = {"create": True, "settings": encode(settings or {})} | options
        return self._call(
            "POST", f"/preview/{segment(kind)}", content, query=query, content_type=content_type
        )

    def _add(self, kind: str, source: Iterable[Any], wait: bool, options: Json) -> Written:
        rows: Iterator[tuple[int, Any]] = enumerate(rows_of(source, kind), 1)
        if not (is_frame(source) or options.get("prune")):
            # What fits in one request, the gateway reviews by itself.
            head, refused = list(islice(rows, limits.PAGE + 1)), list[RefusedRow]()
            if len(head) <= limits.PAGE and len(few := list(batches(head, refused))) <= 1:
                query = {name: value for name, value in options.items() if value}
                return self.sending(kind, query).run(few, refused, wait)
            rows = chain(head, rows)
        from senserec.client.importing import import_rows

        return import_rows(self, kind, rows, wait, None, is_frame(source), **options)

    def add_documents(
        self,
        documents: Iterable[Any],
        wait: bool = True,
        prune: bool = False,
        force: bool = False,
    ) -> Written:
        """From mappings or a data frame. `prune` deletes the documents that are not among them."""
        return self._add("documents", documents, wait, {"prune": prune, "force": force})

    def patch_documents(self, patches: Iterable[Any], wait: bool = True) -> Written:
        """Change only the given fields of stored documents. None removes a field."""
        return self._add("documents", patches, wait, {"merge": True})

    def add_ratings(
        self, ratings: Iterable[Any], wait: bool = True, zero: str | None = None
    ) -> Written:
        """From mappings or a data frame. `zero` says what a 0 is: `unrated` or `rating`."""
        return self._add("ratings", ratings, wait, {"zero": zero})

    def rate(self, user: str, document: str, rating: float | None = None, wait: bool = True) -> Job:
        """Without a rating it is a view. Raises Problem if the rating is refused."""
        written = self.add_ratings([{"user": user, "document": document, "rating": rating}], wait)
        if written["errors"]:
            raise Problem("invalid_rating", written["errors"][0]["reason"])
        return written["jobs"][0]

    def add_events(self, events: Iterable[Any], wait: bool = True) -> Written:
        """From mappings or a data frame, each with `user`, `document` and `type`."""
        return self._add("events", events, wait, {})

    def record(
        self, user: str, document: str, type: str = "view", wait: bool = True, **more: Any
    ) -> Job:
        """One event. `more` may hold `timestamp`, `value`, `visit` and `answer`."""
        written = self.add_events([{"user": user, "document": document, "type": type} | more], wait)
        if written["errors"]:
            raise Problem("invalid_event", written["errors"][0]["reason"])
        return written["jobs"][0]

    def join_user(self, user: str, visitor: str, wait: bool = True) -> Job:
        """Give a user the events and ratings of the visitor that they were before signing in."""
        return self._write(wait, "POST", f"/users/{segment(user)}/join", {"visitor": visitor})

    def document(self, id: str) -> Json:
        return self._call("GET", f"/documents/{segment(id)}")

    def delete_documents(self, ids: Sequence[str], wait: bool = True) -> Job:
        return self._write(wait, "POST", "/documents/delete", {"ids": ids})

    def delete_rating(self, user: str, document: str, wait: bool = True) -> Job:
        return self._write(wait, "DELETE", "/ratings", query={"user": user, "document": document})

    def delete_user(self, user: str, wait: bool = True) -> Job:
        return self._write(wait, "DELETE", f"/users/{segment(user)}")

    def _pages(self, path: str, cursor: Mapping[str, str], **query: Any) -> Iterator[Json]:
        return self._transport.pages(self._path + path, cursor, limits.PAGE, **query)

    def documents(
        self, ids: Sequence[str] | None = None, fields: Sequence[str] | None = None
    ) -> Iterator[Json]:
        """All documents, or those of `ids` that are there, in the order of their ids."""
        if ids is None:
            yield from self._pages("/documents", {"after": "id"}, fields=fields)
            return
        wanted, at = sorted(set(map(str, ids))), 0
        while some := wanted[at : at + limits.PAGE]:
            answer = self._call("POST", "/documents/fetch", {"ids": some, "fields": fields})
            yield from answer["items"]
            # A page of large documents is cut short.
            at += bisect(some, answer["items"][-1]["id"]) if answer["items"] else len(some)

    def users(self) -> Iterator[Json]:
        return self._pages("/users", {"after": "id"})

    def ratings(self, user: str | None = None, document: str | None = None) -> Iterator[Json]:
        cursor = {"after_user": "user", "after_document": "document"}
        return self._pages("/ratings", cursor, user=user, document=document)

    def latest_ratings(self, user: str, limit: int = 100, offset: int = 0) -> list[Json]:
        """A page of the user's ratings and views, newest first."""
        query = {"user": user, "order": "newest", "limit": limit, "offset": offset}
        return self._call("GET", "/ratings", query=query)["items"]

    def events(
        self, user: str | None = None, limit: int | None = None, **options: Any
    ) -> Iterator[Json]:
        """Newest first, unless `order` is `oldest`. `document` and `type` narrow them too."""

        def pages() -> Iterator[list[Json]]:
            query = {"user": user, "limit": min(limit or limits.PAGE, limits.PAGE)} | options
            while True:
                yield (page := self._call("GET", "/events", query=query))["items"]
                if not page["next"]:
                    return
                query["after"] = page["next"]

        return islice(chain.from_iterable(pages()), limit)

    def user(self, user: str) -> Json:
        """A user's counts and stated preferences."""
        return self._call("GET", f"/users/{segment(user)}")

    def set_preferences(
        self,
        user: str,
        interests: str = "",
        boost: Sequence[str] = (),
        mute: Sequence[str] = (),
        wait: bool = True,
    ) -> Job:
        """Replace all that the user has stated. A concept is a word, a tag or a synset."""
        stated = {"interests": interests, "boost": boost, "mute": mute}
        return self._write(wait, "PUT", f"/users/{segment(user)}/preferences", stated)

    def adjust_preferences(
        self,
        user: str,
        interests: str | None = None,
        boost: Sequence[str] = (),
        mute: Sequence[str] = (),
        forget: Sequence[str] = (),
    ) -> Job:
        """Add to what the user has stated. It reads and then writes, so the last caller wins."""
        try:
            old = self.user(user)["preferences"] or {}
        except Problem as problem:
            if problem.code != "user_not_found":
                raise
            old = {}

        def merged(side: str, added: Sequence[str]) -> list[str]:
            kept = (c for c in old.get(side, ()) if c not in (*boost, *mute, *forget))
            return [*kept, *dict.fromkeys(added)]

        interests = old.get("interests", "") if interests is None else interests
        return self.set_preferences(user, interests, merged("boost", boost), merged("mute", mute))

    def profile(self, user: str, **options: Any) -> Json:
        return self._call("GET", f"/users/{segment(user)}/profile", query=options)

    def _ranked(self, verb: str, path: str, limit: int, offset: int = 0, **request: Any) -> Results:
        items = Results()
        for start in range(offset, offset + limit, limits.PAGE):
            size = min(limits.PAGE, limit - len(items))
            asked = {
                "query" if verb == "GET" else "body": request | {"offset": start, "limit": size}
            }
            found = self._call(verb, path, **asked)
            items += (page := found["items"])
            items.answer = items.answer or found.get("answer")
            vars(items).update((name, found[name]) for name in SEARCH_PARTS if name in found)
            if len(page) < size:
                break
        return items

    def recommend(self, user: str | None = None, limit: int = 10, **options: Any) -> Results:
        """Without a user, describe a visitor by `ratings` or `preferences`."""
        return self._ranked("POST", "/recommend", limit, user=user, **options)

    def start_batch(self, users: Sequence[str] | None = None, **options: Any) -> Job:
        """Recommend for these users, or for all, in a job that `jobs.results` reads."""
        return self._call("POST", "/recommend/batch", {"users": users} | options)

    def recommend_batch(self, users: Sequence[str] | None = None, **options: Any) -> Iterator[Json]:
        """`{user, items}` for each user, once the job has succeeded."""
        return self._jobs.results(self._jobs.wait(self.start_batch(users, **options))["id"])

    def rank(self, user: str | None, documents: Sequence[str], **options: Any) -> list[Item]:
        request = {"user": user, "documents": documents} | options
        return self._call("POST", "/rank", request)["items"]

    def related(self, documents: str | Sequence[str], limit: int = 10, **options: Any) -> Results:
        """What is taken with or after one document, or a basket."""
        basket = [documents] if isinstance(documents, str | int) else documents
        return self._ranked("POST", "/related", limit, documents=basket, **options)

    def similar(self, document: str, limit: int = 10, **options: Any) -> Results:
        return self._ranked("POST", "/similar", limit, document=document, **options)

    def trending(self, limit: int = 10, **options: Any) -> Results:
        """What is rising now, by distinct users."""
        return self._ranked("POST", "/trending", limit, **options)

    def search(self, query: str = "", limit: int = 10, **options: Any) -> Results:
        """The list has `total` and `corrections`, and if asked for, `facets` and `ranges`."""
        return self._ranked("POST", "/search", limit, query=query, **options)

    def read_query(self, query: str, **options: Any) -> Any:
        """How a search reads the query: each word's sense, and the others that it could have."""
        request = {"query": query, "limit": 1, "highlight": False, "insights": False} | options
        return self._call("POST", "/search", request)["query"]

    def categorize(self, documents: Iterable[Mapping[str, Any]], **options: Any) -> list[Category]:
        """One label for each document, in their order."""
        items: list[Category] = []
        for some in groups(
            _whole(rows_of(documents, "documents")), limits.PAGE, limits.QUERY_BYTES // 2
        ):
            items += self._call("POST", "/categorize", {"documents": some} | options)["items"]
        return items

    def topics(self, limit: int = 20, **options: Any) -> list[Topic]:
        return self._call("GET", "/topics", query={"limit": limit} | options)["items"]

    def topic(self, topic: int, limit: int = 10, **options: Any) -> Results:
        """A topic's documents, the most typical first."""
        return self._ranked("GET", f"/topics/{topic}", limit, **options)

    def insights(self, **options: Any) -> Json:
        """What came of the answers, by placement and day. It takes `days`, `placement`, `limit`."""
        return self._call("GET", "/insights", query=options)
