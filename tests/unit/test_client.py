import json
import subprocess
import sys
from datetime import date

import numpy as np
import pytest

from senserec import Client, Problem
from senserec.client import batches, importing, sending, transport


class Gateway:
    """Stands in for one HTTP exchange. A job ends when it is first asked about."""

    def __init__(self):
        self.requests, self.failures, self.open, self.most_open = [], [], {}, 0
        self.notes = []

    def __call__(self, verb, path, body, headers):
        self.requests.append((path, body, headers["Idempotency-Key"]))
        if self.failures:
            raise self.failures.pop()
        if path.endswith("/films"):
            return {"slots": {"title": "title"}, "counts": {"documents": 0}}
        if verb == "GET":
            return self.open.pop(path.split("/")[-1].split("?")[0]) | {"status": "succeeded"}
        if path.endswith("/recommend"):
            page = json.loads(body)
            return {"items": list(range(2_100))[page["offset"] :][: page["limit"]]}
        rows = [json.loads(line) for line in body.splitlines()]
        errors = [{"row": n, "reason": "no id"} for n, row in enumerate(rows, 1) if not row]
        name = str(len(self.requests))
        self.open[name] = {"id": name, "status": "queued", "error": None, "errors": errors}
        self.open[name] |= {"accepted": len(rows) - len(errors), "rejected": len(errors)}
        self.open[name] |= {
            "notes": self.notes,
            "new": 0,
            "changed": 0,
            "unchanged": 0,
            "deleted": 0,
        }
        self.most_open = max(self.most_open, len(self.open))
        return self.open[name]


@pytest.fixture
def gateway(monkeypatch):
    monkeypatch.setattr(transport.Transport, "_once", stand_in := Gateway())
    monkeypatch.setattr(batches, "BATCH_ROWS", 2)
    return stand_in


@pytest.fixture
def films(gateway):
    with Client("http://senserec.invalid", "key") as client:
        yield client.collection("films")


def test_rows_keep_their_numbers_across_batches_and_several_jobs_run_at_once(gateway, films):
    rows = [{"id": np.int64(n), "on": date(2024, 1, 2)} for n in range(20)]
    rows[2], rows[14] = {"id": object()}, {}
    written = films.add_documents(rows)
    assert (written["accepted"], [error["row"] for error in written["errors"]]) == (18, [3, 15])
    assert (gateway.most_open, gateway.open) == (sending.IN_FLIGHT, {})


def test_a_write_is_retried_under_one_key_but_a_refusal_is_not(gateway, films):
    gateway.failures = [Problem("unreachable", "", 503), Problem("backlog_full", "", 429)]
    films.add_documents([{"id": "a"}], wait=False)
    assert len(gateway.requests) == 3 and len(set(gateway.requests)) == 1
    gateway.failures = [Problem("invalid_request", "No.")]
    with pytest.raises(Problem, match="No"):
        films.add_documents([{"id": "a"}])


def test_a_ranking_longer_than_a_page_comes_whole(films):
    assert films.recommend("ann", 5_000, offset=50) == list(range(50, 2_100))


def test_what_cannot_be_json_is_a_problem(films):
    with pytest.raises(Problem, match="object"):
        films.recommend("ann", among=[object()])


@pytest.mark.parametrize("code", ["from senserec import Client", "import senserec_cli.main"])
def test_the_client_and_the_command_line_load_nothing_heavy(code):
    script = f"{code}; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pydantic", "rich", "sqlalchemy", "openpyxl"} & set(loaded)


@pytest.mark.parametrize("size", [1, 5])
def test_the_notes_of_every_job_reach_the_caller(gateway, films, size):
    gateway.notes = ["Take note."]
    written = films.add_documents([{"id": n, "title": "A"} for n in range(size)])
    assert written["notes"] == ["Take note."]


def test_events_are_sent_by_user_and_refusals_keep_their_rows(gateway, films, monkeypatch):
    monkeypatch.setattr(importing, "BATCH_ROWS", 2)
    rows = [{"user": user, "timestamp": n} for n, user in enumerate(["b", 7, "b", "7", "a", "a"])]
    written = films.send("events", enumerate([*rows, {}, ValueError("torn")], 1))
    bodies = [body for path, body, _ in gateway.requests if "/events" in path]
    sent = [[json.loads(line).get("timestamp") for line in body.splitlines()] for body in bodies]
    assert sent == [[None], [1, 3], [4, 5], [0, 2]]
    assert [error["row"] for error in written["errors"]] == [7, 8]
