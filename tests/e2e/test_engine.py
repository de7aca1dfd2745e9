"""`senserec.Engine` and a server, given the same calls."""

from collections.abc import Iterator
from functools import partial

import pytest

from senserec import Engine, Problem, sample
from senserec.client import Collection

BOOKS, RATINGS = list(sample.books()), list(sample.ratings())
READER = RATINGS[0]["user"]
ODD = "a/b ?%.é"
FAULTY_BOOKS = [{"title": "No id"}, {"id": "x", "summary": {"a": 1}}, {"id": 7, "title": "Seven"}]
FAULTY_RATINGS = [
    {"user": ODD, "document": "dracula", "rating": 5, "timestamp": 200},
    {"user": ODD, "document": "dracula", "rating": 1, "timestamp": 100},
    {"user": ODD, "document": "dracula"},
    {"user": ODD, "document": "7", "timestamp": "2020-01-01"},
    {"user": ODD, "document": "not yet", "rating": 2, "timestamp": 300},
    {"user": ODD, "document": "7", "rating": 70},
    {"user": ODD, "document": "7", "ratng": 3},
    {"user": ODD, "document": "7", "rating": float("nan")},
]
EVENTS = [
    {"user": user, "document": "emma", "type": kind, "timestamp": 1e9, "visit": 1}
    for user in ("anon", "gone", "e1", "e2")
    for kind in ("view", "AddToCart", "shrug")
]
# Each is a method, its arguments, and perhaps its options.
CALLS = [
    ("configure", {"label": "category"}),
    ("categorize", [{"title": "x"}]),
    ("add_documents", BOOKS + FAULTY_BOOKS),
    ("add_ratings", RATINGS),
    ("add_ratings", FAULTY_RATINGS),
    ("add_ratings", FAULTY_RATINGS[-2:], {"wait": False}),
    ("rate", "gone", "dracula", 4),
    ("rate", "gone", "dracula", 40),
    ("add_events", EVENTS),
    ("record", "anon", "emma", "refund", {"timestamp": 1e9, "value": 3.5}),
    ("record", "anon", "emma", "shrug"),
    ("join_user", ODD, "anon"),
    ("events", ODD, 3, {"order": "oldest"}),
    ("events", {"type": "cart"}),
    ("trending", {"half_life_hours": 1e6, "among": ["emma"]}),
    ("delete_user", "gone"),
    ("delete_rating", READER, RATINGS[0]["document"]),
    ("set_preferences", ODD, "ghosts", ["sea"]),
    ("adjust_preferences", ODD, {"mute": ["war"]}),
    ("configure", {"wsd": "best"}),
    ("add_documents", BOOKS, {"prune": True}),
    ("add_documents", FAULTY_BOOKS[2:]),
    ("delete_documents", [BOOKS[5]["id"], "never there"]),
    ("patch_documents", [{"id": "7", "year": 1, "title": None}, {"id": "never there"}, {}]),
    ("train",),
    ("configure", {"ratings": {"min": 0, "max": 1}}),
    ("describe",),
    ("document", "7"),
    ("document", BOOKS[5]["id"]),
    ("documents",),
    ("documents", ["dracula", "7", "never there"], ["title"]),
    ("add_documents", [{"id": book["id"], "price": 3} for book in BOOKS]),
    ("add_documents", BOOKS[:2], {"prune": True}),
    ("users",),
    ("user", ODD),
    ("user", "gone"),
    ("ratings",),
    ("ratings", ODD),
    ("latest_ratings", ODD),
    ("ratings", None, "dracula"),
    ("recommend", READER, {"fields": ["title"], "filter": {"year": {"gt": 1850}}}),
    ("recommend", ODD),
    ("recommend", READER, {"method": "itr", "offset": 3}),
    ("recommend", {"ratings": [{"document": "dracula", "rating": 5}]}),
    ("recommend", READER, {"limt": 3}),
    ("recommend", READER, {"method": "best"}),
    ("recommend_batch", [READER, ODD], {"limit": 2}),
    ("rank", READER, ["dracula", "7", "never there"]),
    ("related", "dracula"),
    ("related", ["dracula", "never there", "moby-dick"]),
    ("similar", "dracula"),
    ("similar", "never there"),
    ("profile", ODD, {"limit": 3}),
    ("search", "a voyage at sea", {"user": READER}),
    ("search", "whale", {"method": "lsi"}),
    ("read_query", "bank"),
    ("categorize", BOOKS[:3]),
    ("categorize", BOOKS[:3], {"method": "knn"}),
    ("topics", {"limit": 3, "documents": 2}),
    ("topic", 0, {"fields": ["title", "year"]}),
    ("topic", 9999),
]
# What a job says of where and when it ran.
CIRCUMSTANCES = {"id", "collection", "status", "stages", "created", "finished"}


def comparable(value, number):
    if isinstance(value, list | Iterator):
        return [comparable(part, number) for part in value]
    if isinstance(value, dict):
        left_out = CIRCUMSTANCES if "stages" in value else {"name"} if "counts" in value else ()
        return {k: comparable(part, number) for k, part in value.items() if k not in left_out}
    return number(value) if isinstance(value, float) else value


def outcome(collection, call, number=float):
    name, *arguments = call
    options = arguments.pop() if arguments and isinstance(arguments[-1], dict) else {}
    try:
        return comparable(getattr(collection, name)(*arguments, **options), number)
    except Problem as problem:
        return problem.document()


def test_an_engine_answers_as_a_server_does(system):
    engine, served = Engine(), system.collection()
    # The two cut the index into other segments, so sums are rounded in another order.
    about = partial(pytest.approx, abs=1e-3)
    # The scheduler would have models fitted in any lull, and topics go on from the earlier fit.
    with system.paused("scheduler"):
        answers = [outcome(served, call, about) for call in CALLS]
    system.wait_until_ready()
    for call, expected in zip(CALLS, answers, strict=True):
        assert outcome(engine, call) == expected, call[0]


def test_every_verb_of_the_client_is_compared():
    verbs = {name for name in vars(Collection) if not name.startswith("_")}
    beneath_others = {"send", "sending", "start_batch"}
    # A server counts answers some seconds late, and only a server has keys and takes files.
    unlike = {"delete", "insights", "create_token", "preview"}
    assert verbs - beneath_others - {call[0] for call in CALLS} == unlike


def test_a_token_needs_a_server():
    with pytest.raises(Problem, match="Use a server"):
        Engine().create_token("ann")
