"""Who a token or a public key speaks for, and what it may call."""

import re
import time

import pytest

from harness.bench import C
from senserec import limits
from senserec.events import DEFAULT_WEIGHTS
from senserec.runtime.config import Config
from senserec.storage import ratings
from senserec.storage.backup import back_up, restore
from senserec_gateway.app import create_app
from senserec_gateway.visitors.rate import _network

# Every other route must refuse a visitor.
OPEN_TO_VISITORS = {
    "POST C/recommend",
    "POST C/similar",
    "POST C/related",
    "POST C/trending",
    "POST C/search",
    "GET C/users/{id}/recommendations",
    "POST C/ratings",
    "POST C/events",
    "DELETE C/ratings",
    "GET C/users/{id}",
    "PUT C/users/{id}/preferences",
    "GET /v1/jobs/{id}",
}
ONLY_FOR_USERS = {route for route in OPEN_TO_VISITORS if re.search("users|ratings", route)}


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


def token(bench, maker="key", **asked):
    answer = bench.http.post(f"{C}/tokens", json=asked, headers=bearer(maker))
    assert answer.status_code == 200, answer.text
    return answer.json["token"]


def key(bench, role, **more):
    return bench.http.post("/v1/keys", json={"role": role, "collections": ["c"]} | more).json


def status(http, secret, **more):
    """Of a call that any living visitor may make, and that needs no recommender."""
    headers = bearer(secret) | more.pop("headers", {})
    return http.get("/v1/jobs/none", headers=headers, **more).status_code


ALIVE = 404


@pytest.fixture
def gateway(bench):
    """Makes another gateway on the same data, with other settings."""
    apps = []

    def make(**changes):
        apps.append(create_app(Config(**bench.config.model_dump() | changes)))
        return apps[-1].test_client()

    yield make
    for app in apps:
        app.extensions["senserec"].database.close()


def test_every_route_refuses_a_visitor_unless_it_is_listed(bench):
    bench.answer_reads_here()
    paths = bench.http.get("/openapi.json").json["paths"] | {"/metrics": {"get": {}}}
    routes = {
        f"{verb.upper()} {path.replace('/v1/collections/{collection}', 'C')}"
        for path, verbs in paths.items()
        for verb in verbs
        if not path.startswith("/health/")
    }
    assert len(routes) > 35

    def open_to(secret):
        def call(route):
            verb, path = route.split()
            path = re.sub("{.*?}", "1", re.sub("^C", C, path))
            query = "?user=1&document=1" * (route == "DELETE C/ratings")
            body = [{"document": "1"}] if re.search("ratings|events", route) else {}
            return bench.http.open(path + query, method=verb, json=body, headers=bearer(secret))

        return {route for route in routes if call(route).status_code != 403}

    assert open_to(token(bench, user="1")) == OPEN_TO_VISITORS
    assert open_to(token(bench)) == OPEN_TO_VISITORS - ONLY_FOR_USERS
    assert open_to(key(bench, "public")["key"]) == OPEN_TO_VISITORS - ONLY_FOR_USERS


def test_a_token_speaks_for_its_own_user_alone(bench):
    ann = bearer(token(bench, user="ann"))
    for verb, path, body in [
        ("POST", "recommend", {"user": "bob"}),
        ("POST", "recommend", {"user": ["ann"]}),
        ("POST", "search", {"query": "x", "user": "bob"}),
        ("POST", "ratings", [{"document": "d"}, {"user": "bob", "document": "d"}]),
        ("POST", "events", {"user": "bob", "document": "d", "type": "view"}),
        ("POST", "ratings", [{"user_id": "bob", "document": "d"}]),
        ("POST", "ratings?column=user=document", [{"document": "bob"}]),
        ("DELETE", "ratings?user=ann&user=bob&document=d", None),
        ("PUT", "users/bob/preferences", {}),
        ("GET", "users/bob", None),
        ("GET", "users/bob/recommendations", None),
    ]:
        answer = bench.http.open(f"{C}/{path}", method=verb, json=body, headers=ann)
        assert answer.status_code == 403, (path, body)
    table = bench.http.post(
        f"{C}/ratings", data="user,document\nbob,d\n", content_type="text/csv", headers=ann
    )
    assert table.status_code == 400
    assert bench.http.post("/v1/collections/other/recommend", headers=ann).status_code == 403

    bench.post("ratings", [{"document": "d", "rating": 5}, {"document": "e"}], headers=ann)
    bench.http.delete(f"{C}/ratings?user=ann&document=e", headers=ann)
    bench.http.put(f"{C}/users/ann/preferences", json={"interests": "sea"}, headers=ann)
    bench.drain()
    assert bench.items("ratings") == [{"user": "ann", "document": "d", "rating": 5}]
    assert bench.http.get(f"{C}/users/ann", headers=ann).json["preferences"] == {"interests": "sea"}


def test_an_anonymous_visitor_is_known_by_the_visit_alone(bench):
    bench.answer_reads_here()
    bench.post("documents", [{"id": name, "text": "A ship."} for name in "de"])
    public, click = bearer(key(bench, "public")["key"]), {"document": "d", "type": "click"}
    named = bench.http.post(f"{C}/events", json=[click | {"user": "ann"}], headers=public)
    assert named.status_code == 403
    job = bench.post("events", [click | {"visit": "ann", "timestamp": 4e9}], headers=public)
    bench.drain()
    assert bench.http.get(f"/v1/jobs/{job}", headers=public).json["status"] == "succeeded"
    [event] = bench.items("events")
    assert event["user"] == "anonymous:ann"
    assert event["timestamp"] <= time.time()

    def recommended(visit):
        found = bench.http.post(f"{C}/recommend", json={"visit": visit}, headers=public).json
        return sorted(item["id"] for item in found["items"])

    assert (recommended("ann"), recommended("other")) == (["e"], ["d", "e"])


def test_visitors_have_their_own_jobs_and_idempotency_keys(bench):
    ann, bob = (bearer(token(bench, user=user)) for user in ("ann", "bob"))
    rows, once = [{"document": "d"}], {"Idempotency-Key": "order-1"}
    hers = bench.post("ratings", rows, headers=ann | once)
    assert bench.post("ratings", rows, headers=ann | once) == hers
    his = bench.post("ratings", rows, headers=bob | once)
    servers = bench.post("ratings", [{"user": "ann", "document": "e"}], headers=once)
    seen = [bench.http.get(f"/v1/jobs/{j}", headers=ann).status_code for j in (hers, his, servers)]
    assert seen == [200, 404, 404]


def test_a_token_may_do_no_more_than_its_key_and_dies_with_it(bench, gateway, tmp_path):
    reader = key(bench, "read")
    secret, other = token(bench, reader["key"], user="ann"), token(bench)
    rated = bench.http.post(f"{C}/ratings", json=[{"document": "d"}], headers=bearer(secret))
    assert rated.status_code == 403
    writer = bearer(key(bench, "feedback")["key"])
    assert bench.http.post(f"{C}/tokens", headers=writer).status_code == 403
    assert status(bench.http, secret) == ALIVE
    bench.http.delete(f"/v1/keys/{reader['id']}")
    assert (status(bench.http, secret), status(bench.http, other)) == (401, ALIVE)

    assert status(gateway(), other) == ALIVE
    back_up(bench.database, tmp_path / "backup")
    assert status(gateway(api_key="new"), other) == 401
    bench.reset()
    bench.backend.outlast_memories()
    assert status(bench.http, other) == 401
    restore(bench.database, tmp_path / "backup", replace=True)
    bench.backend.outlast_memories()
    assert status(bench.http, token(bench)) == ALIVE


def test_a_token_that_is_changed_or_old_is_refused(bench, monkeypatch):
    secret = token(bench, user="ann", expires_in=60)
    changed = [secret[:at] + "AB"[secret[at] == "A"] + secret[at + 1 :] for at in range(4, 70, 5)]
    for wrong in (*changed, secret[:-1], "srt_", "srt_.", "srt_é.é"):
        assert status(bench.http, wrong) == 401
    assert status(bench.http, secret) == ALIVE
    later = time.time() + 61
    monkeypatch.setattr(time, "time", lambda: later)
    assert bench.http.get(C, headers=bearer(secret)).json["code"] == "token_expired"


def test_a_visitor_is_held_to_small_requests_and_changes_no_setting(bench):
    new = "/v1/collections/new"
    bench.http.put(new, json={})
    ann = bearer(bench.http.post(f"{new}/tokens", json={"user": "ann"}).json["token"])
    for path, body, expected in [
        ("ratings", [{"document": "d"}] * (limits.VISITOR_ROWS + 1), 413),
        ("search", {"query": "x", "exclude": ["document"] * 10_000}, 413),
        ("search", {"query": "x", "offset": limits.PAGE, "limit": 1}, 403),
        ("ratings", [{"document": "d", "rating": 999}], 202),
    ]:
        assert bench.http.post(f"{new}/{path}", json=body, headers=ann).status_code == expected
    assert bench.http.get(new).json["ratings"] is None
    long = {"filter": {"id": [*range(2_000)]}}
    assert bench.http.post(f"{new}/tokens", json=long).json["code"] == "token_too_large"


def test_a_page_of_a_named_origin_can_read_a_refusal_and_keep_its_preflight(gateway):
    http, page = (
        gateway(cors_origins="https://Shop.example/, x"),
        {"Origin": "https://shop.example"},
    )
    refused = http.post(f"{C}/search", headers=page).headers
    assert refused["Access-Control-Allow-Origin"] == page["Origin"]
    assert "Retry-After" in refused["Access-Control-Expose-Headers"]
    assert refused["Vary"] == "Origin"
    asked = page | {"Access-Control-Request-Headers": "authorization"}
    preflight = http.options(f"{C}/search", headers=asked).headers
    assert preflight["Access-Control-Allow-Headers"] == "authorization"
    assert preflight["Access-Control-Max-Age"] == "7200"
    assert "Access-Control-Allow-Origin" not in http.post("/session", headers=page).headers


@pytest.mark.parametrize("proxies", [0, 1])
def test_each_visitor_has_a_rate_limit(bench, gateway, proxies):
    http, public = gateway(visitor_rate=2, proxies=proxies), key(bench, "public")["key"]
    ann, bob = token(bench, user="ann"), token(bench, user="bob")

    def through(secret, *addresses):
        return [status(http, secret, headers={"X-Forwarded-For": a}) != 429 for a in addresses]

    assert through(ann, "192.0.2.1", "192.0.2.2", "192.0.2.3") == [True, True, False]
    assert 25 <= int(http.get(C, headers=bearer(ann)).headers["Retry-After"]) <= 30
    assert through(bob, "192.0.2.1") == [True]
    assert through("key", *["192.0.2.1"] * 3) == [True] * 3
    one_household = "2001:db8::1", "2001:db8::2", "192.0.2.9, 2001:db8::3"
    assert through(public, *one_household) == [True, True, False]
    assert through(public, "192.0.2.1") == [bool(proxies)]


def test_one_address_cannot_pass_for_a_crowd(bench, gateway):
    http, public = gateway(visitor_rate=30), bearer(key(bench, "public")["key"])

    def click(visits, address="192.0.2.1"):
        rows = [{"document": "d", "type": "click", "visit": visit} for visit in visits]
        sent = {"json": rows, "headers": public, "environ_base": {"REMOTE_ADDR": address}}
        assert http.post(f"{C}/events", **sent).status_code == 202

    click([None] * 5 + [f"v{n}" for n in range(20)])
    click(["v0", "late"])
    click(["other"], "192.0.2.2")
    bench.drain()
    with bench.database.read() as connection:
        asked = connection, bench.head().id, DEFAULT_WEIGHTS
        trained, trending = [*ratings.everything(*asked)], ratings.recent(*asked, 0, None, 99)
    counted = {"anonymous:other": 1, "anonymous:v0": 2, "anonymous:v1": 1, "anonymous:v2": 1}
    assert {row[0]: row[5] for row in trained} == {row[0]: row[5] for row in trending} == counted
    assert len(bench.items("events")) == 28
    pooled = [row for row in bench.items("events") if row["user"].startswith("anonymous::")]
    assert {row.get("visit") for row in pooled} == {None}  # or erasing a visit would miss them

    bench.answer_reads_here()
    bench.post("documents", [{"id": "d", "text": "a dog"}])
    bench.drain()
    asked = {"visit": pooled[0]["user"].removeprefix("anonymous:")}
    items = bench.http.post(f"{C}/recommend", json=asked, headers=public).json["items"]
    assert "d" in [item["id"] for item in items]  # it is not taken to have had their history


def test_a_household_is_one_address_with_or_without_a_port():
    spellings = "2001:db8::1", "[2001:db8::2]:443", "[2001:db8::3]:80"
    assert len(set(map(_network, spellings))) == 1
    assert _network("192.0.2.1:443") == _network("192.0.2.1") != _network("192.0.2.2")


def test_a_visitor_has_only_a_few_trends_to_choose_from(bench):
    bench.answer_reads_here()
    bench.http.put(C, json={"placements": {"hot": {"half_life_hours": 0.5}}})
    ann = bearer(token(bench, user="ann"))
    bodies = [{"half_life_hours": 24}, {"placement": "hot"}, {"half_life_hours": 6.001}]
    answers = [bench.http.post(f"{C}/trending", json=body, headers=ann) for body in bodies]
    assert [answer.status_code for answer in answers] == [200, 200, 403]
