import re
import subprocess
import sys
from pathlib import Path

import pytest

from senserec import Engine, Problem

NOTES = [{"id": "dog", "text": "The dog barked."}, {"id": "car", "text": "She parked the car."}]


def found(engine, query):
    return [item["id"] for item in engine.search(query)]


def test_the_manuals_example_runs(capsys):
    page = (Path(__file__).parents[2] / "docs/engine.md").read_text()
    [example] = re.findall(r"```python\n(.*?)```", page, re.S)
    exec(example, {})
    printed = capsys.readouterr().out.splitlines()
    assert len(printed) == 7
    assert printed[4] == "mystery"


def test_the_client_alone_loads_neither_numpy_nor_pydantic():
    code = "import sys, senserec; senserec.Client; print({'numpy', 'pydantic'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_engines_share_nothing():
    one, other = Engine(), Engine()
    one.add_documents(NOTES)
    assert (found(one, "dog"), found(other, "dog")) == (["dog"], [])


def test_changing_an_answer_or_a_row_changes_nothing_stored():
    engine, rows = Engine(), [dict(note) for note in NOTES]
    engine.add_documents(rows)
    rows[0]["text"] = engine.document("dog")["text"] = "changed"
    assert engine.document("dog") == NOTES[0]


def test_new_slots_are_indexed_at_once():
    engine = Engine(slots={"text": "text"})
    engine.add_documents([NOTES[0] | {"note": "A violin."}])
    assert found(engine, "violin") == []
    engine.configure(slots={"note": "text"})
    assert (found(engine, "violin"), found(engine, "barked")) == (["dog"], [])


def test_deleting_empties_it():
    engine = Engine(label="kind")
    engine.add_documents(NOTES)
    engine.rate("ada", "dog", 5)
    engine.delete()
    assert engine.describe() == Engine().describe()


def test_a_misspelt_setting_is_refused():
    with pytest.raises(Problem, match="lable"):
        Engine(lable="kind")


def test_none_clears_a_setting():
    engine, given = Engine(), {"label": "genre", "language": "de", "event_days": 30}
    assert given.items() <= engine.configure(**given).items()
    cleared = dict.fromkeys(given)
    assert cleared.items() <= engine.configure(wsd=None, **cleared).items()
