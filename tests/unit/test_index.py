import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.shelf import Shelf
from senserec.index import merging
from senserec.index.amendments import read_amendments
from senserec.index.filters import matching
from senserec.index.index import Index
from senserec.index.keys import Lookup, find
from senserec.index.postings import add_postings
from senserec.index.segment import make_segment, make_tombstones
from senserec.index.topk import top_k
from senserec.ragged import bounds_of
from senserec.runtime import records
from senserec.terms.bags import COUNTS, Analysis, analyze_documents
from senserec.terms.features import Kind, group_of, kind_of, term_keys

SLOTS = {"title": "title", "cast": "tags", "plot": "text", "crew.name": "tags"}


def bag(document, *kinds):
    index = Shelf([{"id": "x", **document}], slots=SLOTS, wsd="shmm").catalogue.index
    counts, vocabulary = index.counts(np.array([0])), index.vocabulary
    cells = zip(counts.columns.tolist(), counts.values, strict=True)
    return {vocabulary.term(c): n for c, n in cells if kind_of(vocabulary.groups[c]) in kinds}


def test_a_title_is_only_tokenized():
    assert bag({"title": "It Follows Amélie's"}, Kind.TOKEN) == {"it": 1, "follows": 1, "amelie": 1}


def test_each_tag_is_one_feature():
    cast = ["Tom  Hanks", "tom hanks", None, "", 7]
    assert bag({"cast": cast}, Kind.TAG) == {"tom hanks": 2, "7": 1}


def test_a_slot_may_name_a_nested_field():
    crew = [{"name": "Ann"}, {"name": ["Bo"]}, {"job": "none"}]
    assert bag({"crew": crew}, Kind.TAG) == {"ann": 1, "bo": 1}


def test_the_bag_of_words_drops_stop_words_and_stems():
    assert bag({"plot": "The dogs were chasing a dog."}, Kind.WORD) == {"dog": 2, "chase": 1}


@pytest.mark.parametrize("slot", ["title", "cast", "plot"])
def test_every_kind_of_slot_gives_the_same_stems(slot):
    found = bag({slot: "Amélie's RUNNING-shoes"}, Kind.WORD)
    assert found == {"ameli": 1, "run": 1, "shoe": 1}


def test_a_word_without_a_synset_stays_in_the_bag_of_synsets():
    found = bag({"plot": ["Zorblax has a car", "an automobile"]}, Kind.SENSE, Kind.UNSENSED)
    assert found == {"zorblax": 1, "car.n.01": 2}


def test_empty_and_null_slots_are_fine():
    assert bag({"title": "", "cast": [], "plot": None}, *Kind) == {}


def segment_of(titles):
    documents = [{"id": name, "title": title, "length": len(title)} for name, title in titles]
    made = make_segment(
        documents, analyze_documents(documents, Analysis(SLOTS, None, "shmm")), SLOTS
    )
    return records.load(records.dump(made))


names, titles = st.sampled_from("abcde"), st.text("xyz ", max_size=6)
changes = st.lists(
    st.lists(st.tuples(names, titles), min_size=1, max_size=3)
    | st.sets(names, min_size=1)
    | st.dictionaries(names, st.none() | st.integers(0, 5), min_size=1)
    | st.tuples(st.integers(0, 5), st.integers(1, 3)),
    max_size=12,
)


@settings(max_examples=120)
@given(changes)
def test_an_index_holds_the_latest_documents_however_its_segments_are_merged(changes):
    index, living, lengths = Index(), {}, {}
    for change in changes:
        segments = list(index.segments)
        if isinstance(change, list):
            segments.append(segment_of(change))
            living |= change
            lengths |= {name: len(title) for name, title in change}
        elif isinstance(change, dict):
            amended = read_amendments([{"id": n, "length": change[n]} for n in change], SLOTS)
            segments.append(replace(make_tombstones([]), amendments=amended))
            lengths |= change
        elif isinstance(change, set):
            segments.append(make_tombstones(sorted(change)))
            living = {name: title for name, title in living.items() if name not in change}
        elif (end := change[0] + change[1]) <= len(segments):
            segments[change[0] : end] = merging.merge(index, slice(change[0], end))
        index = Index(segments, index)

    rows, vocabulary = index.rows(living), index.vocabulary
    assert (index.ids(rows), index.size) == ([*living], len(living))
    assert (index.rows(set("abcde") - set(living)) == -1).all()
    for word in {
        word for change in changes if type(change) is list for _, t in change for word in t.split()
    }:
        expected = [title.split().count(word) for title in living.values()]
        key, counts = (
            term_keys(Kind.TOKEN, [word]) | group_of(0, Kind.TOKEN),
            np.zeros(len(index), "f4"),
        )
        add_postings(index.postings, key, np.ones(1, "f4"), COUNTS, False, counts)
        [feature], bags = vocabulary.find(key), index.counts(rows)
        assert counts[rows].tolist() == expected
        assert bags.sums(bags.values * (bags.columns == feature)).tolist() == expected
        assert feature < 0 or vocabulary.frequency[feature] == np.count_nonzero(expected)
    long = matching(index, {"length": {"gt": 2}})
    assert sorted(index.ids(np.flatnonzero(long))) == sorted(
        n for n in living if (lengths[n] or 0) > 2
    )
    assert sorted(index.field("id").row) == sorted(index.field("title").row) == sorted(rows)
    settled = merging.settled(index)
    assert not any(len(segment.amendments) for segment in settled.segments)
    assert np.count_nonzero(matching(settled, {"length": {"gt": 2}})) == np.count_nonzero(long)


def test_dead_rows_dead_words_and_tombstones_go():
    shelf, sizes = Shelf([], slots={"title": "title"}), []
    for turn in range(6):
        shelf.add([{"id": f"{turn}-{n}", "title": f"w{turn}x{n} same"} for n in range(300)])
        shelf.remove([f"{turn - 1}-{n}" for n in range(300)])
        sizes.append((len(shelf.catalogue.index), len(shelf.catalogue.index.vocabulary)))
    assert set(sizes) == {(300, 602)}


def test_an_import_leaves_few_segments_and_rewrites_each_row_about_twice(monkeypatch):
    monkeypatch.setattr(merging, "SMALL_CELLS", 0)
    index, written = Index(), 0
    for batch in range(70):
        index = Index([*index.segments, segment_of((f"{batch}-{n}", "x") for n in range(3))], index)
        while run := merging.choose_merge(index, quiet=False):
            segments = list(index.segments)
            segments[run] = merged = merging.merge(index, run)
            index, written = Index(segments, index), written + len(merged[0])
        assert len(index.segments) < 2 * merging.BUSY_FAN_IN
    assert written <= 2 * index.size


@given(st.lists(st.integers(-3, 3), max_size=200), st.integers(0, 210), st.randoms())
def test_top_k_is_the_start_of_a_full_sort(values, count, rng):
    scores, tiebreak = (
        np.array(values, np.float32),
        np.array(rng.sample(range(999), len(values)), int),
    )
    allowed = tiebreak % 3 > 0
    order = [at for at in np.lexsort((tiebreak, -scores)) if allowed[at] and scores[at] > -3]
    assert top_k(scores, tiebreak, count, allowed, -3.0).tolist() == order[:count]


def test_a_file_is_let_go_with_its_record_and_needs_no_collector():
    gc.disable()
    try:
        array = np.arange(9)
        content = np.frombuffer(records.dump(Lookup(array, array)), np.uint8)
        loaded, held = records.load(content.data), [weakref.ref(array), weakref.ref(content)]
        assert loaded.keys.tolist() == array.tolist()
        del array, content, loaded
        assert [each() for each in held] == [None, None]
    finally:
        gc.enable()


@given(st.integers(0, 2**32), st.booleans())
def test_keys_are_found_in_their_last_run_in_whatever_order_they_are_asked(seed, ascending):
    rng = np.random.default_rng(seed)
    runs = [np.unique(rng.integers(-500, 500, rng.integers(400))) for _ in range(3)]
    keys, wanted = np.concatenate(runs), rng.integers(-510, 510, rng.integers(600))
    wanted = np.sort(wanted) if ascending else wanted
    last = {key: place for place, key in enumerate(keys.tolist())}
    found = find(keys, bounds_of([*map(len, runs)]), wanted)
    assert found.tolist() == [last.get(key, -1) for key in wanted.tolist()]
