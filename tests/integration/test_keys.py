import pytest
import sqlalchemy as sa

from harness.bench import C
from senserec.storage import schema

RATING, DOCUMENT = [{"user": "u", "document": "d"}], [{"id": "d"}]


def key(bench, role, collection="c"):
    made = bench.http.post("/v1/keys", json={"role": role, "collections": [collection]}).json
    return made, {"Authorization": f"Bearer {made['key']}"}


@pytest.mark.parametrize(
    ("role", "allowed"),
    [("read", {"list"}), ("feedback", {"rate"}), ("write", {"list", "rate", "add", "erase"})],
)
def test_a_key_does_only_what_its_role_allows(bench, role, allowed):
    _, headers = key(bench, role)
    calls = {
        "list": ("GET", f"{C}/documents", None),
        "rate": ("POST", f"{C}/ratings", RATING),
        "add": ("POST", f"{C}/documents", DOCUMENT),
        "erase": ("DELETE", f"{C}/users/u", None),
        "drop": ("DELETE", C, None),
        "keys": ("POST", "/v1/keys", {"role": "write", "collections": ["c"]}),
        "status": ("GET", "/v1/status", None),
    }
    for name, (verb, path, body) in calls.items():
        status = bench.http.open(path, method=verb, json=body, headers=headers).status_code
        assert status in ((200, 202) if name in allowed else (403,)), name


def test_every_route_under_v1_needs_a_key_and_keeps_to_its_collections(bench):
    _, stranger = key(bench, "write", "other")
    rules = [
        rule for rule in bench.http.application.url_map.iter_rules() if rule.rule.startswith("/v1/")
    ]
    assert len(rules) > 25
    for rule in rules:
        path = rule.build(
            dict.fromkeys(rule.arguments, "1") | {"collection": "c"}, append_unknown=False
        )[1]
        for verb in rule.methods - {"OPTIONS"}:
            assert (
                bench.http.open(path, method=verb, headers={"Authorization": ""}).status_code == 401
            )
            if "collection" in rule.arguments:
                assert bench.http.open(path, method=verb, headers=stranger).status_code == 403


def test_a_key_sees_no_other_collection_or_its_jobs(bench):
    job = bench.post("documents", DOCUMENT)
    _, stranger = key(bench, "write", "other")
    for path in ("/v1/jobs", "/v1/jobs?collection=c", "/v1/collections"):
        assert bench.http.get(path, headers=stranger).json["items"] == []
    for verb, tail in [("GET", ""), ("GET", "/results"), ("POST", "/cancel"), ("POST", "/retry")]:
        assert (
            bench.http.open(f"/v1/jobs/{job}{tail}", method=verb, headers=stranger).status_code
            == 404
        )
    assert (
        bench.http.post(f"/v1/jobs/{job}/cancel", headers=key(bench, "read")[1]).status_code == 403
    )


def test_a_key_is_stored_hashed_and_can_be_revoked(bench):
    made, headers = key(bench, "read")
    with bench.database.read() as connection:
        assert made["key"] not in repr(connection.execute(sa.select(schema.keys)).all())
    assert bench.http.get(C, headers=headers).status_code == 200
    bench.http.delete(f"/v1/keys/{made['id']}")
    assert bench.http.get(C, headers=headers).status_code == 401


def test_a_feedback_key_cannot_set_a_scale(bench):
    new = "/v1/collections/new"
    bench.http.put(new, json={})
    _, headers = key(bench, "feedback", "new")
    rows = [RATING[0] | {"rating": rating} for rating in (999_999_999, 4)]
    job = bench.http.post(f"{new}/ratings", json=rows, headers=headers).json
    assert [error["row"] for error in job["errors"]] == [1]
    assert bench.http.get(new).json["ratings"] is None
    bench.http.post(f"{new}/ratings", json=[RATING[0] | {"rating": 9}])
    assert bench.http.get(new).json["ratings"]["max"] == 10


def test_only_the_admin_key_chooses_a_pool(bench):
    _, headers = key(bench, "write")
    assert bench.http.put(C, json={"pool": "big"}, headers=headers).status_code == 403
    assert bench.http.put(C, json={"pool": "big"}).json["pool"] == "big"
    assert bench.http.put(C, json={"pool": "big"}, headers=headers).status_code == 200
    assert bench.http.put(C, json={"pool": None}, headers=headers).status_code == 403
    _, headers = key(bench, "write", "new")
    new = "/v1/collections/new"
    assert bench.http.put(new, json={"pool": "big"}, headers=headers).status_code == 403
    assert bench.http.get(new).status_code == 404


def test_no_key_passes_to_the_next_collection_of_a_name(bench):
    both = bench.http.post("/v1/keys", json={"role": "read", "collections": ["c", "d"]}).json
    kept = {"Authorization": f"Bearer {both['key']}"}
    ended = [key(bench, role)[1] for role in ("write", "public")]
    bench.http.put("/v1/collections/d", json={})
    assert bench.http.get(C, headers=ended[0]).status_code == 200
    bench.reset()
    assert [bench.http.post(f"{C}/search", headers=h).status_code for h in ended] == [401, 401]
    assert bench.http.get(C, headers=kept).status_code == 403
    assert bench.http.get("/v1/collections/d", headers=kept).status_code == 200
    assert [each["collections"] for each in bench.http.get("/v1/keys").json["items"]] == [["d"]]
