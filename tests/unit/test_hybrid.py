"""The default ranker, on a generated world in which the truth is known."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from harness.shelf import Known, Shelf
from senserec.api.ranking import RankRequest, RecommendRequest
from senserec.engine import recommending
from senserec.engine.profiles import Profiles, train_profiles
from senserec.feedback import Feedback, History
from senserec.models.cooccurrence import gram
from senserec.models.ridge import RidgeConfig, fit_ridge
from senserec.recommend import estimate
from senserec.recommend.pages import EXACT, PRUNING
from senserec.runtime import records

SIZE, RATED, TOPICS, CIRCLES = 3_000, 600, 12, 5
SETTINGS = {
    "slots": {"words": "title", "noise": "tags"},
    "ratings": {"min": 1, "max": 5, "like": 4},
}


def document(number):
    """Its topic shows in its words. Its circle shows only in who takes it."""
    rng = np.random.default_rng(number)
    words = [f"t{number % TOPICS}w{word}" for word in rng.integers(30, size=5)]
    words += [f"w{word}" for word in rng.zipf(1.3, 8) % 2000]
    return {"id": str(number), "words": " ".join(words), "noise": [f"n{rng.integers(40)}"]}


def history(user):
    rng, numbers = np.random.default_rng([user, 1]), np.arange(RATED)
    mine = numbers % TOPICS == user % TOPICS
    chances = (1 + 9 * mine) * (1 + 19 * (numbers % CIRCLES == user % CIRCLES))
    taken = rng.permutation(rng.choice(RATED, 25, replace=False, p=chances / chances.sum()))
    ratings = np.clip(np.rint(rng.normal(3 + 1.2 * mine[taken])), 1, 5)
    return [(str(n), rating, None) for n, rating in zip(taken, ratings, strict=True)]


def fitted(rows, size=SIZE):
    shelf = Shelf([document(number) for number in range(size)], **SETTINGS)
    shelf.fit(rows)
    return shelf


@pytest.fixture(scope="module")
def world():
    return fitted((str(user), *row) for user in range(400) for row in history(user))


def top(shelf, rows, pruning=None, trained=None, **options):
    request, store = RecommendRequest(user="u", **options), Known(History.of(rows, trained=trained))
    return recommending.recommend(shelf.catalogue, request, store, pruning)["items"]


def numbers(items):
    return np.array([int(item["id"]) for item in items])


def test_ridge_agrees_with_the_closed_form(world):
    space, rng = world.catalogue.derived(Profiles).space, np.random.default_rng(0)
    x, width = space.vectors(np.arange(40)), len(space.idf)
    dense, targets, noise = rng.normal(size=(40, 3)), rng.normal(size=40), rng.uniform(0.5, 2, 40)
    features = np.hstack([x.matrix(width).toarray(), dense])
    expected = np.linalg.solve(features @ features.T + np.diag(noise), targets)
    duals, *weights = fit_ridge(x, width, targets, noise, RidgeConfig(epochs=40), dense)
    assert duals == pytest.approx(expected, abs=1e-3)
    assert np.concatenate(weights) == pytest.approx(features.T @ duals, abs=1e-4)


def test_a_feature_weighs_more_if_its_documents_share_users(world):
    profiles, vocabulary = world.catalogue.derived(Profiles), world.catalogue.index.vocabulary
    used = np.flatnonzero(profiles.space.idf * (vocabulary.frequency > 20))
    weights = profiles.ranker.space.idf[used] / profiles.space.idf[used]
    is_topic = np.array([vocabulary.label(int(feature))[0] == "t" for feature in used])
    assert np.median(weights[is_topic]) > np.quantile(weights[~is_topic], 0.9)


def test_the_gram_matrix_takes_any_weights():
    taken = sparse.random_array((30, 8), density=0.4, rng=0, dtype=np.float32, format="csr")
    assert gram(taken) == pytest.approx((taken.T @ taken).toarray(), abs=1e-5)


def test_other_users_reveal_what_content_does_not_and_the_reasons_say_so(world):
    shown = {user: top(world, history(user)) for user in range(1000, 1020)}
    in_circle = [numbers(items) % CIRCLES == user % CIRCLES for user, items in shown.items()]
    assert np.mean(in_circle) > 3 / CIRCLES  # three times chance
    assert "other_users" in {item["reasons"]["basis"] for items in shown.values() for item in items}


def test_unrated_documents_are_found_by_their_content(world):
    among = [str(number) for number in range(RATED, SIZE)]
    hits = [numbers(top(world, history(u), among=among)) % TOPICS == u % TOPICS for u in range(20)]
    assert np.mean(hits) > 0.8


def shifts(catalogue, ratings):
    """By rating and user: how rating two documents moves others of their topic and circle."""
    moved = []
    for user in range(1000, 1020):
        rows = history(user)[:5]
        taken = {name for name, _, _ in rows}
        alike = range((user + 1) % (TOPICS * CIRCLES), RATED, TOPICS * CIRCLES)
        one, other, *near = (str(number) for number in alike if str(number) not in taken)
        pages = [top(catalogue, rows, among=near)]
        for rating in ratings:
            more = [(one, rating, None), (other, rating, None)]
            pages.append(top(catalogue, rows + more, among=near))
        before, *after = (np.mean([item["score"] for item in page]) for page in pages)
        moved.append(np.subtract(after, before))
    return np.transpose(moved)


def test_the_worst_rating_lowers_its_neighbours_in_a_trained_model(world):
    worst, low, middling, best = shifts(world, [1, 2.5, 3, 5])
    assert (worst < 0).all()
    assert (low < 0).all()
    assert (worst < middling).all()
    assert (best > 0).all()


def test_with_one_way_to_say_no_a_dislike_lowers_its_neighbours():
    rows = [(str(u), n, 5 if r >= 4 else 1, t) for u in range(200) for n, r, t in history(u)]
    dislike, like = shifts(fitted(rows, RATED), [1, 5])
    assert (dislike < 0).all()
    assert (like > 0).all()


def test_a_slot_that_tells_nothing_is_given_less_weight(world):
    words, noise = world.catalogue.models["hybrid"].blend.interest[0, 0, 0, -4:-2]
    assert noise < words


def test_the_chance_of_a_like_is_calibrated_on_new_users(world):
    chances, likes = [], []
    for user in range(1000, 1200):
        rows = history(user)
        truth = {name: rating >= 4 for name, rating, _ in rows[15:]}
        request = RankRequest(user="u", documents=[*truth], explain=False)
        for item in recommending.rank(world.catalogue, request, Known(History.of(rows[:15])))[
            "items"
        ]:
            chances.append(item["like_probability"])
            likes.append(truth[item["id"]])
    thirds = np.array_split(np.argsort(chances), 3)
    promised, seen = (
        [np.take(each, third).mean() for third in thirds] for each in (chances, likes)
    )
    assert promised == pytest.approx(seen, abs=0.07)
    assert seen[2] > seen[0] + 0.2


def overlap(world, **options):
    pages = (
        (top(world, history(u), way, **options) for way in (EXACT, PRUNING)) for u in range(40)
    )
    return np.mean([np.isin(*map(numbers, both)) for both in pages])


@pytest.mark.parametrize("among", [None, [str(number) for number in range(RATED, SIZE)]])
def test_pruning_keeps_the_exact_top_ten(world, among, monkeypatch):
    # The budget of postings is then as large a share of them as in a catalogue of 100,000 films.
    monkeypatch.setattr(estimate, "FEWEST_ROWS", 2 * SIZE)
    monkeypatch.setattr(estimate, "POSTINGS_PER_FEATURE", 12)
    choose, cut = estimate._choose, []

    def watched(features, *rest):
        chosen = choose(features, *rest)
        cut.append(len(chosen[0]) < len(features))
        return chosen

    monkeypatch.setattr(estimate, "_choose", watched)
    assert overlap(world, among=among) >= 0.99
    assert np.mean(cut) > 0.4, "the budget must bind, or nothing is tested"


def test_pruning_with_no_postings_to_read_loses_the_top_ten(world, monkeypatch):
    monkeypatch.setattr(estimate, "POSTINGS_PER_ROW", 0)
    assert overlap(world, among=[str(number) for number in range(RATED, SIZE)]) < 0.9


def test_an_entry_that_is_folded_in_scores_about_as_one_that_is_stored(world):
    *stored, (name, _, _) = history(7)
    sent = top(world, stored, ratings=[{"document": name, "rating": 5}])
    whole = {i["id"]: i["score"] for i in top(world, [*stored, (name, 5, None)], EXACT, limit=30)}
    without = {i["id"]: i["score"] for i in top(world, stored, among=[*whole], limit=30)}
    errors = [[abs(i["score"] - by[i["id"]]) for i in sent] for by in (whole, without)]
    assert np.mean(errors[0]) < np.mean(errors[1]) / 4


def test_a_trained_profile_stands_in_for_a_long_history_and_takes_newer_entries(world):
    rows = list({row[0]: row for user in range(0, 600, 12) for row in history(user)}.values())
    feedback = Feedback.of([("short", "1", 5, None), *(("u", *row) for row in rows[:-3])])
    [(user, trained)] = train_profiles(world.catalogue, feedback)
    trained = records.load(records.dump(trained))
    rows[0] = rows[0][0], 6 - rows[0][1], None
    fitted_now, folded = (top(world, rows, trained=each) for each in (None, trained))
    assert user == "u"
    assert [i["score"] for i in folded] == pytest.approx([i["score"] for i in fitted_now], abs=0.15)
    trained.duals[:] = 0
    assert top(world, rows, trained=trained) != folded, "the stored duals must be what is used"


def test_the_fit_does_not_depend_on_the_order_of_writes(monkeypatch):
    monkeypatch.setattr("senserec.engine.indexing.settled", lambda index: index)
    rows = [(str(user), *row) for user in range(60) for row in history(user)]
    other = Shelf([document(n) for n in range(RATED + 20, 30, -1)], **SETTINGS)
    other.add([document(n) for n in range(40)])
    other.remove([str(n) for n in range(RATED, RATED + 21)])
    other.fit(rows)
    one, two = (
        {i["id"]: i["score"] for i in top(s, history(1))} for s in (fitted(rows, RATED), other)
    )
    assert len(other.catalogue.index) > RATED
    assert one == pytest.approx(two, abs=1e-3)


def test_a_replaced_document_keeps_what_others_said_of_it(world):
    [before] = top(world, history(1), limit=1)
    world.add([document(int(before["id"]))])
    [after] = top(world, history(1), limit=1)
    assert (after["id"], after["score"]) == (before["id"], pytest.approx(before["score"]))


def test_a_new_document_leaves_the_large_segment_alone():
    shelf = fitted([], 2_000)
    [large] = shelf.catalogue.index.segments
    for number in range(2_000, 2_020):
        shelf.add([document(number)])
        first, *small = shelf.catalogue.index.segments
        assert first is large
    assert (len(small), shelf.catalogue.index.size) == (1, 2_020)


def test_a_lone_user_is_served_by_content_alone():
    rows = [(str(n), 5, None) for n in range(0, 5 * TOPICS, TOPICS)]
    items = top(fitted(("u", *row) for row in rows), rows)
    assert not (numbers(items) % TOPICS).any()
    assert {item["reasons"]["basis"] for item in items} == {"content"}


@settings(max_examples=40)
@given(
    st.integers(1, 60),
    st.integers(1, 12),
    st.integers(1, 8),
    st.lists(st.sampled_from([1, 3, 5, None]), min_size=1, max_size=3),
)
def test_any_small_feedback_fits_and_gives_finite_scores(users, size, each, values):
    rng = np.random.default_rng(0)
    rows = [
        (str(user), str(number), values[(user + number) % len(values)], None)
        for user in range(users)
        for number in rng.permutation(size + 1)[:each]
    ]
    items = top(fitted(rows, size), [("0", values[0], None)], limit=20)
    assert np.isfinite([item["score"] for item in items]).sum() == size - 1
