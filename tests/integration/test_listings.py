"""What a person looks up: imports, a reindex's progress, their ratings, their key and topics."""

from harness.bench import C
from senserec import Engine, sample
from senserec_indexer import reindexing


def test_imports_are_listed_apart_from_small_writes(bench):
    many = bench.post("documents", [{"id": n, "text": "A cat."} for n in range(101)])
    file = bench.post("documents?filename=caf%C3%A9%00.json", [{"id": "a", "text": "A dog."}])
    bench.post("documents", [{"id": "b", "text": "A dog."}])
    listed = bench.http.get("/v1/jobs?kind=import&collection=c").json["items"]
    assert [(job["id"], job["filename"]) for job in listed] == [(file, "café.json"), (many, None)]
    assert bench.http.get("/v1/jobs?kind=imports").status_code == 422


def test_a_reindex_counts_its_documents_as_it_goes(bench, monkeypatch):
    monkeypatch.setattr(reindexing, "ROUND_ROWS", 2)
    bench.post("documents", [{"id": n, "text": "A cat."} for n in range(5)])
    bench.drain()
    bench.http.put(C, json={"wsd": "none"})
    seen = []

    def look(_=None):
        [job] = bench.http.get("/v1/jobs?kind=reindex&collection=c").json["items"]
        seen.append((job["stages"][-1]["done"], job["stages"][-1]["total"]))

    bench.drain(look)
    look()
    assert seen == sorted(seen)
    assert set(seen) == {(0, 5), (2, 5), (4, 5), (5, 5)}


def test_a_users_ratings_are_listed_newest_first(bench):
    engine = Engine()
    for document, moment in [("b", 1.7e9), ("c", None), ("a", 1.6e9), ("d", 1.65e9), ("e", None)]:
        rows = [{"user": "ann", "document": document, "rating": 4, "timestamp": moment}]
        bench.post("ratings", rows)
        engine.add_ratings(rows)
    bench.drain()
    listed = bench.http.get(f"{C}/ratings?user=ann&order=newest&offset=1").json["items"]
    assert [row["document"] for row in listed] == ["c", "b", "d", "a"]
    assert engine.latest_ratings("ann", offset=1) == listed
    assert bench.http.get(f"{C}/ratings?order=newest").status_code == 422


def test_a_key_can_ask_what_it_is(bench):
    made = bench.http.post("/v1/keys", json={"role": "feedback", "collections": ["c"]}).json
    own = bench.http.get("/v1/keys/current", headers={"Authorization": f"Bearer {made['key']}"})
    assert own.json == {"id": made["id"], "role": "feedback", "collections": ["c"]}
    assert bench.http.get("/v1/keys/current").json["role"] == "admin"


def test_topics_keep_their_ids_through_fits_and_a_reindex(bench):
    def topics():
        bench.post("train", {})
        bench.drain()
        ids = [topic["id"] for topic in bench.http.get(f"{C}/topics?limit=48").json["items"]]
        return {n: {item["id"] for item in bench.items(f"topics/{n}")} for n in ids}

    bench.answer_reads_here()
    bench.http.put(C, json={"slots": sample.SETTINGS["slots"]})
    books = list(sample.books())
    bench.post("documents", books[:-15])
    first = topics()
    bench.post("documents", books[-15:])
    second = topics()
    bench.http.put(C, json={"language": "en"})
    for later in (second, topics()):
        assert later.keys() == first.keys()
        assert all(len(first[n] & later[n]) > 0.75 * len(first[n]) for n in first)

    bench.post("documents/delete", {"ids": [book["id"] for book in books]})
    parts = [{"id": f"p{n}", "summary": ["Brass valve", "Steel hinge"][n % 2]} for n in range(8)]
    bench.post("documents", parts)
    assert min(topics()) > max(first)
    assert bench.http.get(f"{C}/topics/0").json["code"] == "topic_not_found"
