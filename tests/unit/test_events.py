import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from senserec import Engine
from senserec.api.events import EVENT_FIELDS, EventCheck
from senserec.api.settings import Settings
from senserec.errors import Problem
from senserec.events import fold_events
from senserec.feedback import Feedback, History
from senserec.reading.blocks import blocks_of
from senserec.reading.exports import write_csv
from senserec.reading.files import read_file
from senserec.reading.options import ReadOptions


@pytest.mark.parametrize(
    ("types", "weight", "count"),
    [
        ("view view cart purchase view", 3, 5),
        ("purchase refund", -2, 1),
        ("dislike view click", -2, 2),
        ("dislike like", 2, 1),
        ("purchase refund purchase", 3, 2),
        ("share view", 2.5, 2),
        ("impression", 0, 0),
    ],
)
def test_a_pairs_events_fold_by_their_times(types, weight, count):
    weights = Settings(events={"share": 2.5, "impression": 0}).event_weights
    events = [(kind, 100 + n) for n, kind in enumerate(types.split())]
    assert fold_events(events[::-1], weights) == (events[-1][1], weight, count)


def test_weights_and_counts_default_to_one():
    history = History.of([("a", None, None), ("b", None, 5, -2, 3)])
    assert (history.weight.tolist(), history.count.tolist()) == ([1, -2], [1, 3])
    feedback = Feedback.of([("u", "a", 4, None)])
    assert (feedback.weight.tolist(), feedback.count.tolist()) == ([1], [1])
    assert len(History.of(()).weight) == len(Feedback.of(()).count) == 0


@pytest.mark.parametrize("name", ["events.csv", "events.jsonl"])
def test_a_shops_export_is_read_and_comes_back_from_our_own(tmp_path, name):
    header = "timestamp", "visitorid", "event", "itemid", "session", "revenue"
    lines = [
        (1_700_000_000, "v1", "page_view", "007", "01", None),
        (1_700_000_000, "v1", "page_view", "007", "01", None),
        (1_700_000_060, "v1", "transaction", "007", "01", 19.5),
    ]
    with (tmp_path / name).open("w", newline="") as file:
        if name.endswith("csv"):
            csv.writer(file).writerows([header, *lines])
        else:
            file.writelines(f"{json.dumps(dict(zip(header, row, strict=True)))}\n" for row in lines)
    engine = Engine()
    assert engine.send("events", read_file(tmp_path / name, "events"))["new"] == 3
    stored = list(engine.events(order="oldest"))
    view = {"user": "v1", "document": "007", "type": "view", "timestamp": 1.7e9, "visit": "01"}
    assert stored == [
        view,
        view,
        view | {"type": "purchase", "timestamp": 1.7e9 + 60, "value": 19.5},
    ]
    with (tmp_path / "export.csv").open("w", newline="", encoding="utf-8") as file:
        write_csv(stored, "events", file)
    assert [row for _, row in read_file(tmp_path / "export.csv", "events")] == stored


def test_a_file_of_orders_needs_to_be_told_its_type(tmp_path):
    (path := tmp_path / "orders.csv").write_text("order_id,customer_id,sku\n1,ann,A-1\n")
    with pytest.raises(Problem, match="--type purchase"):
        list(read_file(path, "events"))
    [(_, row)] = read_file(path, "events", ReadOptions(type="purchase"))
    assert row == {"user": "ann", "document": "A-1", "type": "purchase"}


def test_a_value_marked_as_missing_does_not_cost_the_event(tmp_path):
    path = tmp_path / "events.csv"
    values = ["NA", "#N/A", "NULL", "NaN", "12.5", "about 3"]
    path.write_text("user,item,event,price\n" + "".join(f"ann,tv,view,{v}\n" for v in values))
    *rows, refused = (row for _, row in read_file(path, "events"))
    view = {"user": "ann", "document": "tv", "type": "view"}
    assert rows == [view] * 4 + [view | {"value": 12.5}]
    assert "is not a number" in str(refused)


CELLS = st.sampled_from(
    ["view", "é", "", "a\0", "x" * 513, "2024-01-02", None, 7, 7.0, 2e12, True, [1]]
)
ROWS = st.fixed_dictionaries({}, optional=dict.fromkeys(EVENT_FIELDS, CELLS))


@given(st.lists(ROWS.map({"user": "u", "document": "d", "type": "view"}.__or__) | ROWS | CELLS))
def test_a_block_of_events_is_checked_as_each_row_is(rows):
    check, expected, found = EventCheck(Settings().event_weights), {}, {}
    for number, row in enumerate(rows):
        try:
            expected[number] = check(row)
        except ValueError as reason:
            expected[number] = str(reason)
    for numbers, columns, refused in map(check.of_block, blocks_of(enumerate(rows), EVENT_FIELDS)):
        found |= zip(numbers, zip(*columns.values(), strict=True), strict=True)
        found |= {number: str(reason) for number, reason in refused.items()}
    assert found == expected


def test_a_number_that_cannot_be_taken_is_told_why():
    engine, pair = Engine(), {"user": "u", "document": "d"}
    [large] = engine.add_events([pair | {"type": "purchase", "value": 1e21}])["errors"]
    [blank] = engine.add_ratings([pair | {"rating": float("nan")}])["errors"]
    assert large["reason"] == "`value` must be a finite number under 1,000,000,000,000,000"
    assert blank["reason"] == "`rating` is NaN; for a view, make it null or leave it out"


@pytest.mark.parametrize("content", ["", " \n"])
def test_an_empty_json_file_is_called_empty(tmp_path, content):
    (path := tmp_path / "events.json").write_text(content)
    with pytest.raises(Problem, match="is empty"):
        list(read_file(path, "events"))
