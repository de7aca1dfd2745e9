"""The heaviest recommendations, beside another release."""

import random
from statistics import median

from benchmarks.driving import as_requests, load, post, running
from benchmarks.measuring import seconds, show
from harness.system import SENSEREC

HEAVY_RATINGS, REPEATS = 20_000, 9


def measure(program, films, size):
    documents, rng = list(films.documents(size)), random.Random(0)
    ids = rng.sample([film["id"] for film in documents], min(HEAVY_RATINGS, size // 2) + REPEATS)
    heavy = [{"user": "heavy", "document": name, "rating": rng.randint(1, 5)} for name in ids]
    with running(program=program) as system:
        shop = system.collection(**films.settings.model_dump(exclude_defaults=True))
        load(system, shop, "documents", as_requests(documents))
        load(system, shop, "ratings", as_requests(films.ratings + heavy[REPEATS:]))
        shop.train()

        def recommend(**request):
            return 1000 * seconds(post, system, f"{shop.path}/recommend", request)

        def after(rating):
            load(system, shop, "ratings", as_requests([rating]))
            return recommend(user="heavy")

        who, offset = f"a user with {len(heavy) - REPEATS:,} ratings", size // 2
        deep = [recommend(user=user, offset=offset) for user in films.users[:REPEATS]]
        return {
            f"a page {offset:,} deep": median(deep),
            f"{who}, unchanged": median(recommend(user="heavy") for _ in range(REPEATS)),
            f"{who}, just after one more": median(map(after, heavy[:REPEATS])),
        }


def run(films, options):
    ours = measure(SENSEREC, films, options.size)
    theirs = measure([options.release], films, options.size) if options.release else {}
    for name, taken in ours.items():
        beside = theirs and f"{taken / theirs[name]:.2f}x the other release ({theirs[name]:,.0f})"
        show(f"recommend, {name}", taken, "ms", beside or "")
