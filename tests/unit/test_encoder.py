"""The encoder and the vector slot, in one process."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.shelf import Shelf
from senserec import Engine, Problem
from senserec.encoding import model, network
from senserec.encoding.documents import own_table
from senserec.encoding.passages import MOST_PASSAGES, PASSAGE_PIECES, passages_of
from senserec.index.embeddings import make_embeddings
from senserec.index.index import Index
from senserec.index.nearest import SHORTLIST, DenseSpace, unit
from senserec.search import dense
from senserec.search.matching import Hits

SLOTS = {"title": "title", "text": "text"}
SHOP = [
    {"id": "shoe", "title": "Sprint Sneakers", "text": "Light sneakers for running on roads"},
    {"id": "laptop", "title": "Slate 14 Laptop", "text": "A thin laptop with 16GB of memory"},
    {"id": "fridge", "title": "Polar Refrigerator", "text": "Frost-free, 250 litres"},
    {"id": "tart", "title": "Plum Tart", "text": "Baked with ripe plums"},
    {"id": "sofa", "title": "Bergen Sofa", "text": "Two seats, in green velvet"},
]


def ids(items):
    return [item["id"] for item in items]


def engine_of(documents, **chosen):
    engine = Engine(**chosen)
    assert engine.add_documents(documents)["rejected"] == 0
    return engine


@pytest.fixture(scope="module")
def shop():
    return engine_of(SHOP, slots=SLOTS, encoder="minilm")


@pytest.mark.parametrize(
    ("query", "first"),
    [("trainers", "shoe"), ("notebook", "laptop"), ("something to keep food cold", "fridge")],
)
def test_a_search_finds_what_shares_no_word_with_it(shop, query, first):
    assert ids(shop.search(query))[0] == first
    assert first not in ids(shop.search(query, exclude=[first]))
    assert first not in ids(shop.search(query, features="terms"))


def test_a_search_on_another_subject_finds_nothing(shop):
    assert shop.search("parliament") == shop.search("who won the general election") == []


def test_similar_finds_what_shares_no_word_and_is_not_padded():
    boots = {"id": "boots", "title": "Trail Boots", "text": "Footwear that grips"}
    [item] = engine_of([*SHOP, boots], slots=SLOTS, encoder="minilm").similar("boots")
    assert (item["id"], item["reasons"]["summary"]) == ("shoe", "Similar to “Trail Boots”.")
    assert sum(item["reasons"]["parts"].values()) == pytest.approx(item["score"], abs=1e-5)


def test_similar_follows_your_own_vectors():
    made = {"a": [1, 0], "b": [1, 3], "c": [3, 1], "opposite": [-1, 0], "none": None}
    engine = engine_of([{"id": n, "v": v} for n, v in made.items()], slots={"v": "vector"})
    assert ids(engine.similar("a")) == ["c", "b"]
    assert engine.similar("none") == []
    engine.add_ratings([{"user": "u", "document": "a", "rating": 5}])
    engine.train()
    assert len(engine.recommend("u")) == 4


@pytest.mark.parametrize(("wish", "first"), [("jogging", "shoe"), ("a comfy settee", "sofa")])
def test_an_interest_is_met_in_other_words(shop, wish, first):
    [item, *_] = shop.recommend(preferences={"interests": wish})
    assert (item["id"], item["reasons"]["code"]) == (first, "near_interest")
    assert ids(shop.recommend(preferences={"interests": f"no {wish}"}))[-1] == first


@pytest.mark.parametrize(("passages", "ahead"), [(1, "aside"), (3, "near")])
def test_only_short_results_draw_the_query_toward_themselves(passages, ahead, monkeypatch):
    monkeypatch.setattr(dense, "NEIGHBOURS_WEIGHT", 0)
    made = {f"first{n}": [2, 1, 0] for n in range(5)} | {"aside": [1, 1.1, 0], "near": [1, 0, 1]}
    made |= {f"far{n}": [1, 0, 9] for n in range(30)}
    index = Shelf([{"id": name, "text": "hat"} for name in made], slots=SLOTS).catalogue.index
    rows = index.rows([*made])
    vectors = np.repeat(np.array([*made.values()], float)[np.argsort(rows)], passages, 0)
    table = make_embeddings(np.repeat(np.sort(rows), passages), vectors)
    space = DenseSpace(Index([replace(*index.segments, embeddings={"v": table})]), "v")
    found = dense.blend(space, unit(np.eye(3)[0]), -1, Hits(rows, rows * 0 + 4.5), index.alive)
    assert index.ids(found.rows)[5] == ahead


def test_the_end_of_a_long_document_is_read():
    long = "The council met and approved the minutes. " * 90 + "Lava poured from the crater. " * 35
    engine = engine_of([*SHOP, {"id": "long", "text": long}], slots=SLOTS, encoder="minilm")
    assert ids(engine.search("magma")) == ["long"]


@given(st.integers(0, 300), st.integers(0, 9_000))
def test_passages_fit_the_network_and_lose_nothing_within_the_limit(title, text):
    passages = passages_of(list(range(title)), list(range(title, title + text)))
    assert len(passages) <= MOST_PASSAGES
    assert all(0 < len(passage) <= PASSAGE_PIECES for passage in passages)
    read = {piece for passage in passages for piece in passage}
    assert read == set(range(title + text)) or len(passages) == MOST_PASSAGES


def test_categories_follow_meaning_and_never_read_the_label():
    kinds = {"shoe": "clothing", "laptop": "computers", "tart": "food", "sofa": "furniture"}
    rows = [each | {"kind": kinds.get(each["id"])} for each in SHOP]
    engine = engine_of(rows, slots=SLOTS | {"kind": "tags"}, label="kind", encoder="minilm")
    new = [{"text": "Leather boots"}, {"text": "Cherry pie", "kind": "computers, laptop, memory"}]
    assert [found["label"] for found in engine.categorize(new)] == ["clothing", "food"]


@pytest.fixture
def unloaded(monkeypatch):
    monkeypatch.setattr(network, "_loaded", network._loaded.__wrapped__)


def test_a_folder_stands_in_for_the_download_once_it_is_whole(unloaded, monkeypatch, tmp_path):
    files = model.model_files()
    monkeypatch.setattr("huggingface_hub.hf_hub_download", None)
    with pytest.raises(Problem, match=r"could not be downloaded.*SENSEREC_ENCODER_FOLDER"):
        Engine(encoder="minilm")
    monkeypatch.setenv("SENSEREC_ENCODER_FOLDER", str(tmp_path))
    with pytest.raises(Problem, match=r"has no tokenizer\.json"):
        Engine(encoder="minilm")
    (tmp_path / "onnx").mkdir()
    for name in model.FILES:
        (tmp_path / name).touch()
    with pytest.raises(Problem, match="cannot be read"):
        Engine(encoder="minilm")
    for name, source in zip(model.FILES, files, strict=True):
        (tmp_path / name).unlink()
        (tmp_path / name).symlink_to(source)
    assert Engine(encoder="minilm").describe()["encoder"] == "minilm"


def test_only_the_setting_needs_the_extra(unloaded, monkeypatch):
    monkeypatch.setattr(model, "LIBRARIES", ("not_installed",))
    engine = engine_of([SHOP[0] | {"v": [1, 2]}], slots=SLOTS | {"v": "vector"})
    assert ids(engine.search("light sneakers for roads")) == ids(engine.search(vector=[1, 1]))
    with pytest.raises(Problem, match=r"senserec\[encoder\]"):
        engine.configure(encoder="minilm")
    assert engine.describe()["encoder"] is None


def test_a_bad_vector_refuses_its_row_alone():
    bad = [[1, 2], [1, float("nan"), 3], [1, None, 3], [0, 0, 0], "1 2 3", [[1], [2], [3]]]
    good = [[1, 2, 3], np.array([3, 2, 1e300]), None]
    engine = Engine(slots={"v": "vector"})
    done = engine.add_documents([{"id": str(n), "v": v} for n, v in enumerate(bad + good)])
    assert [error["row"] for error in done["errors"]] == [1, 2, 3, 4, 5, 6]
    assert "has 2 numbers, and the collection's have 3" in done["errors"][0]["reason"]
    assert engine.add_documents([{"id": "late", "v": [1, 2]}])["rejected"] == 1
    assert ids(engine.search(vector=[0, 0, 1])) == ["7", "6"]
    assert ids(engine.search(vector=[0, 0, 1], filter={"v": {"exists": True}})) == ["7", "6"]
    with pytest.raises(Problem, match="has 2 numbers"):
        engine.search(vector=[1, 2])


def test_a_slot_named_later_takes_the_stored_vectors_and_their_length():
    rows = [SHOP[0] | {"v": [1, 0]}, SHOP[1] | {"v": [0, 1]}, SHOP[2] | {"v": "none"}]
    engine = engine_of(rows, slots=SLOTS)
    with pytest.raises(Problem, match="no slot of that kind"):
        engine.search(vector=[1, 2])
    engine.configure(slots=SLOTS | {"v": "vector"})
    assert ids(engine.search(vector=[1, 2])) == ["laptop", "shoe"]
    assert engine.add_documents([{"id": "x", "v": [1, 2, 3]}])["rejected"] == 1


vectors = st.none() | st.lists(st.integers(1, 9), min_size=3, max_size=3)
writes = st.lists(st.tuples(st.sampled_from("abcdef"), vectors), min_size=1, max_size=4)


@settings(max_examples=25)
@given(st.lists(writes | st.sampled_from("abcdef"), max_size=6))
def test_each_document_has_its_last_vector_through_writes_and_merges(steps):
    shelf, last = Shelf([{"id": "z", "v": [1, 1, 1]}], slots={"v": "vector"}), {"z": [1, 1, 1]}
    for step in steps:
        if isinstance(step, str):
            shelf.remove([step])
            last[step] = None
        else:
            shelf.add([{"id": name, "v": vector} for name, vector in step])
            last.update(step)
    index, asked = shelf.catalogue.index, unit(np.array([3.0, 1, 0]))
    rows, cosines = DenseSpace(index, own_table(3)).nearest(asked, index.alive, 10)
    expected = {name: unit(np.array(v, float)) @ asked for name, v in last.items() if v}
    assert dict(zip(index.ids(rows), cosines, strict=True)) == pytest.approx(expected, abs=0.01)


def test_past_the_shortlist_the_nearest_are_found_and_pages_do_not_overlap():
    # All positive, as the features of pictures often are.
    made = np.random.default_rng(0).random((3 * SHORTLIST, 24)) ** 3
    rows = [{"id": str(n), "v": v, "text": "red wool hat"} for n, v in enumerate(made.tolist())]
    engine = engine_of(rows, slots={"text": "text", "v": "vector"})
    exact = np.argsort(-unit(made) @ made[0])[:5]
    assert {*map(str, exact)} <= {*ids(engine.search(vector=made[0]))}
    for query in ("", "red hat"):
        pages = [engine.search(query, 750, vector=made[0], offset=n * 750) for n in range(4)]
        found = [item for page in pages for item in page]
        assert len({*ids(found)}) == len(rows)
        assert np.diff([item["score"] for item in found]).max() <= 0
        assert ids(engine.search(query, 7, vector=made[0])) == ids(found[:7])
