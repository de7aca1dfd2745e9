"""A preview says what the import then does, and writes nothing."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.bench import C

COUNTS = "accepted", "rejected", "new", "changed", "unchanged", "deleted", "errors"
NAMES, TIMES = st.sampled_from("abc"), st.sampled_from([None, 1.6e9, 1.7e9])
PAIR = {"user": st.just("ann"), "document": NAMES, "timestamp": TIMES}
ROWS = {
    "documents": {"id": NAMES, "text": st.sampled_from(["A cat.", "A dog.", {"not": "text"}])},
    "ratings": PAIR | {"rating": st.sampled_from([None, 2, 5, 9])},
    "events": PAIR | {"type": st.sampled_from(["view", "purchase", "unheard_of"])},
}


def send(bench, path, content, **query):
    return bench.http.post(path, data=content, query_string={"filename": "rows"} | query).json


@pytest.mark.parametrize(
    ("kind", "option"),
    [*((kind, "force") for kind in ROWS), ("documents", "merge"), ("documents", "prune")],
)
@settings(max_examples=6)
@given(data=st.data())
def test_a_preview_counts_as_the_import_does(bench, kind, option, data):
    bench.reset()
    rows = st.lists(st.fixed_dictionaries(ROWS[kind]), min_size=1, max_size=6).map(json.dumps)
    send(bench, f"{C}/{kind}", data.draw(rows), force=True)
    bench.drain()
    content, options = data.draw(rows), {option: True, "force": True}
    foreseen = send(bench, f"{C}/preview/{kind}", content, **options)
    assert bench.claim_all() == []
    job = send(bench, f"{C}/{kind}", content, **options)["id"]
    bench.drain()
    assert {name: foreseen[name] for name in COUNTS} == {n: bench.job(job)[n] for n in COUNTS}


def test_a_preview_shows_rows_and_settings_and_makes_no_collection(bench):
    path, content = "/v1/collections/new/preview/ratings", "user,item,rating\nann,1,8\nann,2,3"
    found = send(bench, path, content, create=True)
    assert found["rows"][0] == {"user": "ann", "document": "1", "rating": 8}
    assert (found["new"], found["settings"]["ratings"]["max"]) == (2, 10)
    corrected = send(bench, path, content, create=True, settings='{"ratings": {"min":1, "max":5}}')
    assert (corrected["new"], corrected["errors"][0]["row"]) == (1, 2)
    assert send(bench, path, content, create=True, settings="{")["code"] == "malformed_json"
    assert send(bench, path, content, create=True, settings="[]")["code"] == "invalid_request"
    assert bench.http.get("/v1/collections/new").status_code == 404


def test_a_preview_says_what_would_stop_the_import(bench):
    bench.post("documents", [{"id": "a", "text": "A cat."}])
    bench.post("ratings", [{"user": "ann", "document": "a", "rating": 5}])
    bench.drain()
    found = send(bench, f"{C}/preview/documents", "id,price\na,3")
    assert (found["stop"]["code"], found["changed"]) == ("destructive_import", 1)
    narrow = '{"ratings": {"min": 0, "max": 1}}'
    refusal = send(bench, f"{C}/preview/ratings", "user,item,rating\nbo,a,1", settings=narrow)
    assert refusal["code"] == "scale_in_use"


def test_a_preview_knows_an_id_that_came_many_rows_before(bench):
    rows = [{"id": str(n % 1_200), "text": f"row {n}"} for n in range(1_201)]
    found = bench.http.post(f"{C}/preview/documents", json=rows).json
    assert (found["new"], found["changed"]) == (1_200, 1)
