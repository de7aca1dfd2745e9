import json
import subprocess
import uuid

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from harness.servers import eventually, free_port
from harness.system import KEY, SENSEREC
from senserec import Problem
from senserec_cli.main import main

MOVIES = """movieId,title,genres,year
1,[bold]Toy Story,Animation|Comedy,1995
007,=Dr. No,Action|Thriller,1962
3,Heat,Action|Crime,1995
4,Untold,(no genres listed),2001
"""
RATINGS = "userId,movieId,rating,timestamp\nann,007,5,964982703\nann,1,1.5,964982704\n"


@pytest.fixture
def run(system):
    """A command, in this process. It must end with `code`, and without a traceback."""

    def run(*arguments, code=0, input=None, url=system.url):
        environment = {"SENSEREC_URL": url, "SENSEREC_API_KEY": KEY}
        result = CliRunner().invoke(
            main, [*map(str, arguments)], input, environment, catch_exceptions=False
        )
        assert result.exit_code == code, result.output
        return result

    return run


@pytest.fixture
def name():
    return f"test-{uuid.uuid4().hex[:8]}"


@pytest.fixture
def films(run, name):
    run("import", "documents", "-", "-c", name, input=MOVIES)
    run("import", "ratings", "-", "-c", name, input=RATINGS)
    return name


def test_import_makes_the_collection_and_says_what_it_inferred(run, name):
    said = run("import", "documents", "-", "-c", name, input=MOVIES).output
    assert "title (title), genres (tags). Inferred" in said and "Imported 4 documents" in said
    ratings = "user,document,rating\n" + "a,1,1\n" * 300 + "b,3,9\n" * 10
    assert "0 to 10" in run("import", "ratings", "-", "-c", name, input=ratings).output


def test_repeated_ids_get_a_warning(run):
    books = "author_id,title\n1,Emma\n1,Persuasion\n"
    assert "again in 1 row" in run("import", "documents", "-", "--dry-run", input=books).stderr


def test_an_import_of_many_batches_stops_before_the_first_is_written(run, films, monkeypatch):
    monkeypatch.setattr("senserec.client.batches.BATCH_ROWS", 1)
    before = run("export", "documents", "-c", films).stdout
    rows = '{"id": "9", "title": "New", "genres": ["Noir"]}\n{"id": "3", "year": 1}'
    said = run("import", "documents", "-", "-c", films, input=rows, code=1).stderr
    assert "1 document would lose" in said and "--force" in said
    assert run("export", "documents", "-c", films).stdout == before


def test_a_merge_changes_only_the_given_columns(run, films, system):
    result = run(
        "import",
        "documents",
        "-",
        "-c",
        films,
        "--merge",
        input="id,year\n3,1996\n\n9,2000",
        code=3,
    )
    assert "0 new, 1 changed" in result.stdout and "line 4: there is no document" in result.stderr
    collection = system.client.collection(films)
    assert collection.patch_documents([{"id": "3", "genres": None}])["changed"] == 1
    [found] = collection.search("heat", filter={"year": 1996}, fields=["*"])
    assert found["fields"] == {"id": "3", "title": "Heat", "year": 1996}


def test_a_folder_is_imported_and_pruned(run, name, tmp_path):
    for animal in ("heron", "otter", "stoat"):
        (tmp_path / f"{animal}.md").write_text(f"# The {animal}\n\nHow the {animal} hunts.")
    run("import", "documents", tmp_path, "-c", name)
    (tmp_path / "otter.md").unlink()
    assert (
        "Deleted 1 document" in run("import", "documents", tmp_path, "-c", name, "--prune").stdout
    )
    left = map(json.loads, run("export", "documents", "-c", name).stdout.splitlines())
    assert [page["title"] for page in left] == ["The heron", "The stoat"]


def test_the_client_takes_frames_and_stops_as_the_command_line_does(system):
    films = system.collection()
    films.add_documents(
        pd.DataFrame({"movieId": [1], "title": ["Up"], "tags": [np.array(["Air"])]})
    )
    assert films.document("1") == {"id": "1", "title": "Up", "tags": ["Air"]}
    with pytest.raises(Problem, match="force=True"):
        films.add_documents(pd.DataFrame({"id": [1], "title": ["Up"]}))
    written = films.add_ratings(pd.DataFrame({"user": "ann", "item": [1, 2], "rating": [4, None]}))
    assert "such as '2'" in written["notes"][0]
    assert [row.get("rating") for row in films.ratings()] == [4, None]


def test_a_rating_outside_the_scale_is_refused_by_its_line(run, name, system):
    ratings = RATINGS + "\nbob,3,6,1\n"
    result = run("import", "ratings", "-", "-c", name, "--scale", 1, 5, input=ratings, code=3)
    assert "line 5: `rating` is outside" in result.stderr
    assert [row["rating"] for row in system.client.collection(name).ratings()] == [5, 1.5]


def test_a_dry_run_says_what_would_change(run, name):
    run("import", "ratings", "-", "-c", name, input="user,item,rating\nann,a,4\nann,b,2")
    rows = "user,item,rating\nann,a,4\nann,b,5\nann,c,1"
    said = run("import", "ratings", "-", "-c", name, "--dry-run", input=rows).stderr
    assert "1 new, 1 changed, 1 unchanged. Nothing was imported." in said
    listed = json.loads(run("ratings", "ann", "-c", name, "--json").stdout)["items"]
    assert [(row["document"], row["rating"]) for row in listed] == [("b", 2), ("a", 4)]


def test_a_dry_run_or_a_faulty_file_changes_nothing(run, name):
    rows = run("import", "documents", "-", "-c", name, "--dry-run", input=MOVIES).stdout
    assert json.loads(rows.splitlines()[1])["id"] == "007"
    late_fault = b'{"id": "a"}\n' * 300_000 + b'{"id": "\xe9"}'
    result = run("import", "documents", "-", "-c", name, input=late_fault, code=1)
    assert "--encoding" in result.stderr
    run("import", "documents", "-", "-c", name, input='{"no": "id"}', code=3)
    run("collections", "show", name, code=1)


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_an_export_imports_as_the_same_rows(run, films, tmp_path, form):
    for kind in ("documents", "ratings"):
        run("export", kind, "-c", films, "-o", path := tmp_path / f"{kind}.{form}")
        run("import", kind, path, "-c", copy := f"{films}-copy")
        original = run("export", kind, "-c", films).stdout
        assert run("export", kind, "-c", copy).stdout == original != ""


def test_rankings_show_titles_as_text_and_obey_filters(run, films):
    assert "Heat" in run("recommend", "ann", "-c", films).stdout
    assert "[bold]Toy Story" in run("recommend", "--rated", "3=5", "-c", films).stdout
    filters = "--filter", "year>=1990", "--filter", "genres!=Comedy", "--filter", "year=1995"
    items = json.loads(run("similar", "007", "-c", films, *filters, "--json").stdout)["items"]
    assert [(item["id"], item["fields"]) for item in items] == [("3", {"title": "Heat"})]


def test_search_and_topics_show_titles(run, books):
    c = "-c", books.name
    assert "A Christmas Carol" in run("search", "miser", "ghost", *c, "-n", 3).stdout
    topic = books.topics(1)[0]
    title = books.document(topic["documents"][0])["title"]
    assert title in run("topics", *c).stdout and title in run("topics", topic["id"], *c).stdout
    assert "whale" in json.dumps(books.read_query("whale"))


def test_texts_and_files_are_categorized(run, books, tmp_path):
    text = "A detective questions the suspects of a murder"
    assert "mystery" in run("categorize", text, "-c", books.name).stdout
    (path := tmp_path / "new.csv").write_text(f"id,summary\n007,{text}\n")
    answer = run("categorize", "--file", path, "-c", books.name, "--json").stdout
    assert [(i["id"], i["label"]) for i in json.loads(answer)["items"]] == [("007", "mystery")]


def test_a_batch_prints_a_line_for_each_user(run, films):
    run("rate", "bob", "3", "4", "-c", films)
    lines = run("recommend", "--all-users", "-c", films).stdout.splitlines()
    assert [json.loads(line)["user"] for line in lines] == ["ann", "bob"]


def test_boosts_and_mutes_add_to_what_a_user_has_stated(run, films):
    run("profile", "ann", "-c", films, "--boost", "Crime", "--boost", "Comedy", "--interests", "x")
    assert "Thriller" in run("profile", "ann", "-c", films, "--mute", "Comedy").stdout
    stated = json.loads(run("profile", "ann", "-c", films, "--json").stdout)["preferences"]
    assert stated == {"interests": "x", "boost": ["Crime"], "mute": ["Comedy"]}


def test_settings_change_one_at_a_time_and_deleting_asks_first(run, name):
    run("collections", "create", name, "--slot", "a=text", "--slot", "b=tags", "--scale", -1, 1)
    run("rate", "ann", "x", -1, "-c", name)
    shown = run("collections", "configure", name, "--slot", "a=none", "--like", 1).stdout
    assert "Slots: b (tags)." in shown and "-1 to 1, liked from 1" in shown
    run("collections", "delete", name, input="n\n", code=1)
    assert name in run("collections").stdout
    run("collections", "delete", name, input="y\n")
    assert name not in run("collections", "list").stdout


def test_a_job_can_be_listed_and_waited_for(run, films):
    job = json.loads(run("collections", "train", films, "--no-wait", "--json").stdout)["id"]
    assert job in run("jobs", "list", "-c", films).stdout
    assert "succeeded" in run("jobs", "wait", job).stdout


def test_mistakes_get_a_message_and_an_exit_code(run, books, monkeypatch, tmp_path):
    c = "-c", books.name
    for code, words, *arguments in [
        (1, "no collection", "recommend", "ada", "-c", "nowhere"),
        (1, "no document", "similar", "nothing", *c),
        (1, "no user", "profile", "nobody", *c),
        (1, "no job", "jobs", "cancel", "none"),
        (1, "scale", "rate", "ada", "emma", 9, *c),
        (1, "No such file", "export", "ratings", *c, "-o", tmp_path / "no" / "folder"),
        (1, "encoding", "import", "ratings", "-", *c, "--encoding", "klingon"),
        (2, "genre=Comedy", "recommend", "ada", *c, "--filter", "cheap"),
        (2, "must be a number", "recommend", *c, "--rated", "emma=good"),
    ]:
        assert words in run(*arguments, code=code).stderr
    monkeypatch.setattr("senserec.client.transport.TRANSIENT", set())
    assert "senserec up" in run("jobs", code=4, url=f"http://127.0.0.1:{free_port()}").stderr


def test_a_closed_pipe_ends_a_command_quietly(system, books):
    with subprocess.Popen(
        [*SENSEREC, "export", "documents", "-c", books.name],
        env=system.environment | {"SENSEREC_URL": system.url},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_a_placement_is_stored_used_and_reported_on(run, films, system):
    rules = "--pin", 4, "--boost", "year<1970", 5, "--cap", "genres", 1
    run("placements", "set", "home", "-c", films, *rules, "--split", '{"pin": []}')
    assert '"by": 5' in run("placements", "list", "-c", films).output
    asked = "similar", "007", "-c", films, "--json"
    placed, ruled = (json.loads(run(*asked, *o).stdout) for o in (("--placement", "home"), rules))
    assert [item["id"] for item in placed["items"]] == ["4", "3"]
    assert placed["items"] == ruled["items"]
    shop = system.client.collection(films)
    shop.record("bob", "4", "purchase", answer=placed["answer"], value=1234.5)
    eventually(lambda: shop.insights(placement="home")["items"])
    printed = run("insights", "-c", films, "--daily").output
    assert "1,234.50" in printed
    assert "too few users" in printed
    run("placements", "delete", "home", "-c", films)
    assert "no placement" in run("placements", "delete", "home", "-c", films, code=1).output
