"""A client for a running senserec."""

from collections.abc import Sequence
from typing import Self

from senserec.client.answers import Job, Json
from senserec.client.collection import Collection
from senserec.client.jobs import Jobs
from senserec.client.transport import Transport, segment

__all__ = ["Client", "Collection"]


class Client:
    """With no arguments it uses SENSEREC_URL and SENSEREC_API_KEY, or the local `senserec up`.

    A call that finds the service away or busy is tried again for `retry_seconds`. Any other
    failure raises `senserec.Problem`.
    """

    def __init__(
        self, url: str | None = None, key: str | None = None, retry_seconds: float = 30
    ) -> None:
        self.transport = Transport(url, key, retry_seconds)
        self.jobs = Jobs(self.transport)

    def collection(self, name: str) -> Collection:
        return Collection(self.transport, name)

    def collections(self) -> list[Json]:
        return self.transport.call("GET", "/v1/collections")["items"]

    def analyze(self, texts: Sequence[str], wsd: str | None = None) -> list[list[Json]]:
        items = self.transport.call("POST", "/v1/analyze", {"texts": texts, "wsd": wsd})["items"]
        return [item["tokens"] for item in items]

    def export_user(self, user: str) -> Json:
        """Their ratings, events and preferences, in every collection that the key may see."""
        return self.transport.call("GET", f"/v1/users/{segment(user)}")

    def erase_user(self, user: str, wait: bool = True) -> list[Job]:
        """In every collection that the key may see, each with a job."""
        jobs = self.transport.call("DELETE", f"/v1/users/{segment(user)}")["jobs"]
        return [self.jobs.wait(job) for job in jobs] if wait else jobs

    def status(self) -> Json:
        return self.transport.call("GET", "/v1/status")

    def create_key(
        self,
        role: str,
        collections: Sequence[str],
        name: str | None = None,
        filter: Json | None = None,
        fields: Sequence[str] | None = None,
        searchable: Sequence[str] | None = None,
    ) -> Json:
        """`filter`, `fields` and `searchable` confine a key of the role `public`."""
        body: Json = {"role": role, "collections": collections, "name": name}
        body |= {"filter": filter, "fields": fields, "searchable": searchable}
        return self.transport.call("POST", "/v1/keys", body, repeatable=False)

    def keys(self) -> list[Json]:
        return self.transport.call("GET", "/v1/keys")["items"]

    def current_key(self) -> Json:
        """The `role` and the `collections` of this client's key."""
        return self.transport.call("GET", "/v1/keys/current")

    def revoke_key(self, id: str) -> None:
        self.transport.call("DELETE", f"/v1/keys/{segment(id)}")

    def close(self) -> None:
        self.transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
