"""The application factory: every route, and how every error is answered."""

import logging
from importlib import import_module
from importlib.metadata import version
from typing import Any, NoReturn

import orjson
from flask import Flask, Response
from flask.json.provider import JSONProvider
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.routing import PathConverter

from senserec.errors import Problem, invalid
from senserec.messaging.broker import REDIS_DOWN, redis_unavailable
from senserec.runtime.config import Config
from senserec.runtime.logs import describe_failure
from senserec.storage.database import NO_ROOM, UNAVAILABLE, unavailable
from senserec_gateway.access import check_access
from senserec_gateway.backend import Backend
from senserec_gateway.bodies import Request
from senserec_gateway.browser import browser
from senserec_gateway.console.pages import pages
from senserec_gateway.console.routes import routes as console_routes
from senserec_gateway.docs import add_docs
from senserec_gateway.lean import LeanFlask
from senserec_gateway.metrics import add_metrics
from senserec_gateway.origins import allow_origins
from senserec_gateway.visitors.rate import RateLimit

log = logging.getLogger("senserec.gateway")

ROUTES = (
    "collections",
    "documents",
    "ratings",
    "events",
    "previews",
    "users",
    "people",
    "recommendations",
    "retrieval",
    "insights",
    "analysis",
    "jobs",
    "keys",
    "tokens",
    "health",
)


class AnyText(PathConverter):
    """An id may hold slashes and line breaks, even at its ends."""

    regex = r"[\s\S]+?"
    part_isolating = False


class Orjson(JSONProvider):
    def dumps(self, obj: Any, **_: Any) -> str:
        return orjson.dumps(obj, option=orjson.OPT_NON_STR_KEYS).decode()

    def loads(self, s: str | bytes, **_: Any) -> Any:
        return orjson.loads(s)


def _as_problem(error: Exception) -> Problem:
    if isinstance(error, Problem):
        return error
    if isinstance(error, ValidationError):
        return invalid(error)
    if isinstance(error, HTTPException):
        return Problem(
            error.name.lower().replace(" ", "_"), error.description or "", error.code or 500
        )
    if isinstance(error, UNAVAILABLE) or getattr(error, "errno", None) in NO_ROOM:
        log.warning("%s", (problem := unavailable(error)).detail)
        return problem
    if isinstance(error, REDIS_DOWN):
        return redis_unavailable(error)
    log.error("a request failed: %s", describe_failure(error))
    return Problem("internal_error", "The request failed. See the gateway's log.", 500)


def refuse(error: Exception) -> Response:
    problem = _as_problem(error)
    response = Response(
        orjson.dumps(problem.document()), problem.status, content_type="application/problem+json"
    )
    if problem.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    elif problem.status in (429, 503):
        response.headers["Retry-After"] = str(getattr(problem, "retry_after", 1))
    elif methods := getattr(error, "valid_methods", None):
        response.headers["Allow"] = ", ".join(methods)
    return response


def _raise_invalid(error: ValidationError) -> NoReturn:
    """A response returned from here would end in a cycle that keeps the whole body in memory."""
    raise invalid(error)


def create_app(config: Config) -> Flask:
    app = LeanFlask(
        __name__,
        info={"title": "senserec", "version": version("senserec")},
        security_schemes={"key": {"type": "http", "scheme": "bearer"}},
        validation_error_callback=_raise_invalid,
        static_folder=None,
    )
    app.request_class, app.json = Request, Orjson(app)
    app.url_map.converters["id"] = AnyText
    app.url_map.merge_slashes = False
    app.extensions["senserec"] = Backend(config)
    app.extensions["rate_limit"] = RateLimit(config.visitor_rate)
    if config.proxies:
        app.wsgi_app = ProxyFix(app.wsgi_app, config.proxies, 0)  # type: ignore[method-assign]
    add_metrics(app)
    allow_origins(app, config.cors_origins)
    app.before_request(check_access)
    app.register_error_handler(Exception, refuse)
    for name in ROUTES:
        app.register_api(import_module(f"senserec_gateway.routes.{name}").routes)
    app.register_api(console_routes)
    app.register_blueprint(pages)
    app.register_blueprint(browser)
    add_docs(app)
    return app
