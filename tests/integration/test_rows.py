import gzip
import json

import pytest

from harness.bench import C
from senserec import limits

NDJSON = {"content_type": "application/x-ndjson"}


def nested(depth):
    return "[" * depth + "]" * depth


@pytest.mark.parametrize(
    ("what", "row", "reason"),
    [
        ("documents", '{"text": "x"}', "`id` is missing"),
        ("documents", '{"id": ""}', "non-empty"),
        ("documents", '{"id": "a\\u0000"}', "NUL"),
        ("documents", json.dumps({"id": "x" * 513}), "512 bytes"),
        ("documents", '{"id": "a", "text": "\\ud800"}', "surrogate"),
        ("documents", '{"id": "a", "n": NaN}', "not finite"),
        ("documents", '{"id": "a", "n": 99999999999999999999999}', "64 bits"),
        ("documents", '{"id": "a", "text": {"b": 1}}', "slot `text`"),
        ("documents", f'{{"id": "a", "n": {nested(20)}}}', "nested"),
        ("documents", json.dumps({"id": "a", "text": "x" * limits.DOCUMENT_BYTES}), "1 MB"),
        ("documents", "7", "JSON object"),
        ("ratings", '{"user": "u", "document": "d", "rating": 6}', "scale, 1 to 5"),
        ("ratings", '{"user": "u", "document": "d", "rating": NaN}', "is NaN"),
        ("ratings", '{"user": "u", "document": "d", "rating": true}', "number"),
        ("ratings", '{"user": "u", "document": "d", "ratng": 4}', "unknown field 'ratng'"),
        ("ratings", '{"user": "u", "document": "d", "timestamp": "soon"}', "ISO 8601"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_row_is_refused_with_its_number_and_the_others_go_in(bench, what, row, reason):
    good = '{"id": "ok"}' if what == "documents" else '{"user": "u", "document": "ok"}'
    for body, options in [(f"[{good},\n{row}]", {}), (f"{good}\n{row}\n", NDJSON)]:
        job = bench.http.post(f"{C}/{what}", data=body, **options).json
        assert (job["accepted"], job["rejected"], job["errors"][0]["row"]) == (1, 1, 2)
        assert reason in job["errors"][0]["reason"]
    bench.drain()
    assert len(bench.items(what)) == 1


def test_a_broken_body_is_refused_whole(bench):
    for body in [
        '[{"id": "a"}, {"id":',
        '[{"id": "a"} {"id": "b"}]',
        '{"id": "a"}\n{"id": "b"}',
        "",
        nested(10**5),
    ]:
        response = bench.http.post(f"{C}/documents", data=body, content_type="application/json")
        assert (response.status_code, response.json["code"]) == (400, "malformed_json")
    assert bench.claim_all() == []


def test_gzip_is_taken_and_limited_by_its_unpacked_size(bench):
    packed = {"headers": {"Content-Encoding": "gzip"}, **NDJSON}
    assert (
        bench.http.post(f"{C}/documents", data=gzip.compress(b'{"id": 7}'), **packed).json[
            "accepted"
        ]
        == 1
    )
    bomb = gzip.compress(b" " * (limits.REQUEST_BYTES + 1), 1)
    assert (
        bench.http.post(f"{C}/documents", data=bomb, **packed).json["code"] == "request_too_large"
    )
    assert (
        bench.http.post(f"{C}/documents", data=b"plain", **packed).json["code"] == "malformed_gzip"
    )


def test_a_collection_without_settings_takes_them_from_its_first_rows(bench):
    path = "/v1/collections/bare"
    bench.http.put(path)
    film = {"id": 1, "title": "Up", "plot": "An old man flies his house.", "genre": ["Family"]}
    film |= {"year": 2009, "poster": "https://example.org/up.jpg", "imdbId": "tt1049413"}
    bench.http.post(f"{path}/documents", json=[film])
    bench.http.post(f"{path}/ratings", json=[{"user": "u", "document": 1, "rating": 9}])
    settings = bench.http.get(path).json
    assert settings["slots"] == {"title": "title", "plot": "text", "genre": "tags"}
    assert settings["ratings"] == {"min": 0, "max": 10, "like": 7}


def test_a_scale_cannot_shrink_past_the_stored_ratings(bench):
    bench.post("ratings", [{"user": "u", "document": "d", "rating": 5}])
    bench.drain()
    assert bench.http.put(C, json={"ratings": {"min": 0, "max": 1}}).json["code"] == "scale_in_use"
    assert bench.http.put(C, json={"ratings": {"min": 0, "max": 10}}).json["slots"] == {
        "text": "text"
    }


def test_a_first_half_star_does_not_fix_the_scale_at_one(bench):
    bench.http.put("/v1/collections/bare")
    bench.http.post(
        "/v1/collections/bare/ratings", json=[{"user": "u", "document": 1, "rating": 0.5}]
    )
    assert bench.http.get("/v1/collections/bare").json["ratings"]["max"] == 5


def test_a_label_stays_until_null_removes_it(bench):
    bench.http.put(C, json={"label": "kind"})
    assert bench.http.put(C, json={"wsd": None}).json["label"] == "kind"
    assert bench.http.put(C, json={"label": None}).json["label"] is None


def test_a_page_of_large_documents_is_cut_short(bench, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_BYTES", 1_500)
    bench.post("documents", [{"id": n, "padding": "x" * 1_000} for n in range(3)])
    bench.drain()
    assert [document["id"] for document in bench.items("documents")] == ["0", "1"]
