"""HTTP calls to a gateway, retried while it or a service behind it is away."""

import os
import uuid
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote, urlencode

import orjson
import urllib3
from tenacity import Retrying, retry_if_exception, stop_before_delay, wait_exponential

from senserec.client.batches import encode
from senserec.errors import Problem
from senserec.runtime import folder

DEFAULT_URL = "http://127.0.0.1:8700"
TRANSIENT = {429, 502, 503, 504}
TIMEOUT = urllib3.Timeout(connect=5, read=120)


def segment(name: str) -> str:
    """Dots are escaped too, so that nothing on the way reads an id as `..`."""
    if name == "":
        raise Problem("invalid_request", "A name or an id cannot be empty.")
    return quote(str(name), safe="", errors="surrogatepass").replace(".", "%2E")


def _body(verb: str, fields: Mapping[str, Any]) -> bytes:
    try:
        # None stands for an option left out, but in a PUT it clears a setting.
        given = {k: value for k, value in fields.items() if value is not None or verb == "PUT"}
        return encode(given).encode()
    except (TypeError, ValueError, RecursionError) as reason:
        raise Problem("invalid_request", f"The request cannot be sent: {reason}.") from None


class Transport:
    def __init__(self, url: str | None, key: str | None, retry_seconds: float) -> None:
        local = folder.addresses(folder.running_folder())
        self.url = (url or os.environ.get("SENSEREC_URL") or local.get("url", DEFAULT_URL)).rstrip(
            "/"
        )
        # The local key goes to the local system only.
        own = self.url.replace("//localhost:", "//127.0.0.1:") == local.get("url")
        self._key = key or os.environ.get("SENSEREC_API_KEY") or (local["api_key"] if own else "")
        if not (self._key.isascii() and self._key.isprintable()):
            raise Problem("invalid_key", "The API key holds a character that no key has.", 401)
        self._retry_seconds = retry_seconds
        try:
            self._pool = urllib3.connection_from_url(
                self.url, maxsize=16, timeout=TIMEOUT, retries=False
            )
        except (urllib3.exceptions.HTTPError, ValueError):
            raise Problem("invalid_url", f"{self.url!r} is not an HTTP address.") from None
        self._prefix = urllib3.util.parse_url(self.url).path or ""

    def call(
        self,
        verb: str,
        path: str,
        body: Mapping[str, Any] | bytes | None = None,
        query: Mapping[str, Any] | None = None,
        content_type: str = "application/json",
        repeatable: bool = True,
    ) -> Any:
        """One Idempotency-Key covers every try, so a write is applied once."""
        headers = {
            "Authorization": f"Bearer {self._key}",
            "Content-Type": content_type,
            "Idempotency-Key": uuid.uuid4().hex,
        }
        if isinstance(body, Mapping):
            body = _body(verb, body)
        if given := {name: value for name, value in (query or {}).items() if value is not None}:
            path += f"?{urlencode(given, doseq=True, errors='surrogatepass')}"
        retrying = Retrying(
            retry=retry_if_exception(lambda error: getattr(error, "status", 0) in TRANSIENT),
            wait=wait_exponential(multiplier=0.1, max=2),
            stop=stop_before_delay(self._retry_seconds * repeatable),
            reraise=True,
        )
        return retrying(self._once, verb, self._prefix + path, body, headers)

    def pages(self, path: str, cursor: Mapping[str, str], size: int, **query: Any) -> Iterator[Any]:
        """Every item of a listing. `cursor` maps a parameter to a field of the last item seen."""
        while items := self.call("GET", path, query=query | {"limit": size})["items"]:
            query |= {name: items[-1][field] for name, field in cursor.items()}
            yield from items

    def _once(self, verb: str, path: str, body: bytes | None, headers: dict[str, str]) -> Any:
        try:
            response = self._pool.urlopen(verb, path, body, headers, redirect=False)
        except urllib3.exceptions.HTTPError:
            advice = "Start it with `senserec up`, or set SENSEREC_URL."
            raise Problem(
                "unreachable", f"senserec is not answering at {self.url}. {advice}", 503
            ) from None
        kind = response.headers.get("Content-Type", "")
        if kind.startswith("application/problem+json"):
            problem = orjson.loads(response.data)
            if problem["code"] == "unauthorized":
                problem["detail"] = f"{self.url} needs a valid key. Set SENSEREC_API_KEY."
            raise Problem(problem["code"], problem["detail"], response.status)
        if response.status == 204:
            return None
        if response.status >= 300 or not kind.startswith("application/json"):
            detail = f"{self.url} answered {response.status}, and not as senserec does."
            raise Problem("unexpected_answer", detail, response.status)
        return orjson.loads(response.data)

    def close(self) -> None:
        self._pool.close()
