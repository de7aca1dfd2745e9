"""What a visitor may send. A route or an option that is not listed here is refused."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import orjson
from flask import current_app

from senserec import limits
from senserec.api.events import EVENT_FIELDS
from senserec.api.field_options import fields_named
from senserec.api.fields import clean_id
from senserec.api.ranking import TREND_HOURS
from senserec.api.rows import epoch_seconds
from senserec.api.tokens import VisibleRequest
from senserec.errors import Problem, not_found
from senserec.events import ANONYMOUS, UNCOUNTED
from senserec_gateway.backend import ask
from senserec_gateway.bodies import Request
from senserec_gateway.visitors.tokens import Visitor

Json = dict[str, Any]

# A recommender ranks all recent feedback for each half-life, and keeps only some such lists.
HALF_LIVES = 1, TREND_HOURS, 24, 72, 168  # hours


def forbidden(what: str) -> Problem:
    return Problem("forbidden", f"A token or a public key may not {what}.", 403)


LISTING = "limit offset among exclude filter fields pin boosts cap placement user visit insights"
RECOMMENDING = "ratings events preferences explain recency fade_days diversity novelty repeats"


def _check_user(visitor: Visitor, user: Any) -> None:
    if visitor.user is None:
        raise forbidden("name a user if it is anonymous")
    if type(user) not in (str, int) or str(user) != visitor.user:
        raise forbidden("name a user other than its own")


def _check_names(given: Any, allowed: frozenset[str]) -> None:
    for name in given:
        if name not in allowed and given[name] is not None:
            raise forbidden(f"send `{name[:100]}`")


def _check_depth(options: Json) -> None:
    try:
        deepest = int(options.get("offset") or 0) + int(options.get("limit") or 0)
    except (TypeError, ValueError):
        raise Problem("invalid_request", "`limit` and `offset` must be integers.") from None
    if deepest > limits.PAGE:
        raise forbidden(f"look past the first {limits.PAGE} results")


def _check_options(request: Request, visitor: Visitor, allowed: frozenset[str]) -> Json:
    _check_names(options := request.get_json(), allowed)
    _check_depth(options)
    if (user := options.get("user")) is not None:
        _check_user(visitor, user)
    for field in fields_named(options):
        if not visitor.scope.shows(field):
            raise forbidden(f"name `{field[:100]}`, which is not among its `fields`")
    if visitor.user is not None and "placement" in options:
        options["visit"] = visitor.user  # so that a split keeps them on one side in every visit
    request.checked_json = options
    return options


def _user_of(visit: Any) -> str | None:
    """No visit may pass for the user that uncounted events are pooled under."""
    user = f"{ANONYMOUS}{visit}"
    return user if visit and not user.startswith(UNCOUNTED) else None


def _check_recommend(request: Request, visitor: Visitor, allowed: frozenset[str]) -> None:
    """A page need not say who it is for."""
    options = _check_options(request, visitor, allowed)
    if visitor.user is not None:
        options["user"] = visitor.user
    elif user := _user_of(options.get("visit")):
        options["user"] = user
    elif options.get("ratings") is None:
        options["ratings"] = []


def _check_trending(request: Request, visitor: Visitor, allowed: frozenset[str]) -> None:
    if _check_options(request, visitor, allowed).get("half_life_hours") not in (None, *HALF_LIVES):
        listed = ", ".join(map(str, HALF_LIVES))
        raise forbidden(
            f"ask for a `half_life_hours` other than {listed}; a placement may hold any"
        )


def _check_own(request: Request, visitor: Visitor, allowed: frozenset[str]) -> None:
    """For routes that name the user in their path or their query."""
    named = [(request.view_args or {}).get("id"), *request.args.getlist("user")]
    for user in [user for user in named if user is not None] or [None]:
        _check_user(visitor, user)
    _check_depth(request.args)


def _check_documents(request: Request, rows: list[Json]) -> None:
    """Feedback on a hidden document would let its recommendations tell what that is like."""
    try:
        ids = [clean_id(row.get("document")) for row in rows]
    except ValueError as error:
        raise Problem("invalid_request", f"`document` {error}.") from None
    answer = ask("visible", (request.view_args or {})["collection"], VisibleRequest(ids=ids))
    found = orjson.loads(answer.get_data())
    if answer.status_code != 200:
        raise Problem(found["code"], found["detail"], answer.status_code)
    if unknown := [name for name in ids if name not in found["ids"]]:
        raise not_found("document", unknown[0])


def _anonymous_user(request: Request, row: Json) -> str:
    """An uncounted row loses its visit, since erasing that visit would not find the row."""
    user = _user_of(row.get("visit"))
    if user and current_app.extensions["rate_limit"].counts(user, request.environ):
        return user
    row.pop("visit", None)
    return f"{UNCOUNTED}{time.time() // 3_600:.0f}"  # one an hour, so that none grows without end


def _check_rows(request: Request, visitor: Visitor, allowed: frozenset[str]) -> None:
    rows = request.json_rows()
    if len(rows) > limits.VISITOR_ROWS:
        detail = f"A page may send {limits.VISITOR_ROWS} rows at once. Send the rest in another."
        raise Problem("too_many_rows", detail, 413)
    for row in rows:
        _check_names(row, allowed)
        if row.get("user") is not None:
            _check_user(visitor, row["user"])
        row["user"] = visitor.user or _anonymous_user(request, row)
        # A time in the future would outlast every later rating, and never cease to trend.
        with suppress(ValueError):
            if epoch_seconds(row.get("timestamp")) > time.time():
                row["timestamp"] = time.time()
    if visitor.scope.filter:
        _check_documents(request, rows)
    request.replace_rows(rows)


def _check_ratings(request: Request, visitor: Visitor, allowed: frozenset[str]) -> None:
    if visitor.user is None:
        raise forbidden("rate if it is anonymous")
    _check_rows(request, visitor, allowed)


class Route(NamedTuple):
    check: Callable[[Request, Visitor, frozenset[str]], Any]
    body: frozenset[str]  # the options of its body, or the fields of its rows
    query: frozenset[str]


def _route(check: Callable[..., Any], body: str = "", query: str = "") -> Route:
    return Route(check, frozenset(body.split()), frozenset(query.split()))


# By Flask's endpoint.
ROUTES = {
    "recommendations.recommend": _route(_check_recommend, f"{LISTING} {RECOMMENDING}"),
    "recommendations.recommendations": _route(_check_own, query="limit offset"),
    "recommendations.related": _route(_check_options, f"{LISTING} document documents explain"),
    "recommendations.similar": _route(_check_options, f"{LISTING} document explain"),
    "recommendations.trending": _route(_check_trending, f"{LISTING} half_life_hours"),
    "search.search": _route(
        _check_options, f"{LISTING} query senses narrower highlight facets facet_limit sort"
    ),
    "ratings.add_ratings": _route(_check_ratings, "user document rating timestamp"),
    "events.add_events": _route(_check_rows, " ".join(EVENT_FIELDS)),
    "ratings.delete_rating": _route(_check_own, query="user document"),
    "users.get_user": _route(_check_own),
    "users.put_preferences": _route(_check_own),
    "jobs.get_job": _route(lambda *_: None, query="wait"),  # it shows a visitor only their own
}


def check_visitor(request: Request, visitor: Visitor) -> None:
    if (route := ROUTES.get(request.endpoint or "")) is None:
        raise forbidden("do this")
    request.visitor = visitor
    if request.query_string:
        _check_names(request.args, route.query)
    route.check(request, visitor, route.body)
