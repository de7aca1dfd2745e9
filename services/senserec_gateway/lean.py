"""Flask without the work that this gateway has no use for, which was most of a read's cost."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

import flask
from flask.sessions import NullSession, SessionInterface
from flask_openapi import OpenAPI
from werkzeug.datastructures import Headers
from werkzeug.exceptions import HTTPException
from werkzeug.routing import Map, MapAdapter, Rule

KEPT_PATH = 200  # characters


class Response(flask.Response):
    def get_app_iter(self, environ: dict[str, Any]) -> Iterable[bytes]:
        """granian writes a list at once, and streams anything else at twice the cost."""
        chunks = super().get_app_iter(environ)
        return list(chunks) if self.is_sequence else chunks


class Relayed(Response):
    """A worker's JSON. It has no header that needs the checks that Werkzeug would now make."""

    def __init__(self, status: int, body: bytes) -> None:
        kind = "application/json" if status == 200 else "application/problem+json"
        self.response, self.status_code, self.headers = [body], status, Headers()
        self.headers.add("Content-Type", kind)
        self.headers.add("Content-Length", len(body))

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        start_response(self.status, list(self.headers))
        return [] if environ["REQUEST_METHOD"] == "HEAD" else self.response  # type: ignore[return-value]


class _NoCookies(SessionInterface):
    _session = NullSession()

    def open_session(self, app: flask.Flask, request: flask.Request) -> NullSession:
        return self._session


def this_request() -> Any:
    """The request itself. Each use of Flask's proxy for it costs a microsecond."""
    return flask.request._get_current_object()  # type: ignore[attr-defined]


@lru_cache(maxsize=1024)
def _route(routes: Map, path: str, method: str) -> tuple[Rule, Mapping[str, Any]]:
    return routes.bind("").match(path, method, return_rule=True)


class _Adapter(MapAdapter):
    def match(self, *given: Any, **named: Any) -> Any:
        """Most requests are for a few paths, whose routes are kept."""
        if not given and named == {"return_rule": True} and len(self.path_info) <= KEPT_PATH:
            with suppress(HTTPException):  # a redirect needs the request's own host
                rule, arguments = _route(self.map, self.path_info, self.default_method)
                return rule, dict(arguments)
        return super().match(*given, **named)


class LeanFlask(OpenAPI):
    response_class = Response
    session_interface = _NoCookies()

    def ensure_sync(self, func: Callable[..., Any]) -> Callable[..., Any]:
        """No view is a coroutine."""
        return func

    def create_url_adapter(self, request: flask.Request | None) -> MapAdapter | None:
        """No route depends on the host's name, so it need not be parsed."""
        if request is None:
            return None
        host = request.environ.get("HTTP_HOST", "")
        where = host, request.root_path, "", request.scheme, request.path
        return _Adapter(self.url_map, *where, request.method)
