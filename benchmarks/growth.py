"""Time and memory as the data grows, with ten ratings for each document."""

import time
from itertools import cycle

from benchmarks.driving import (
    as_requests,
    disk_megabytes,
    load,
    peak_megabytes,
    running,
    second_worker,
    sustained,
)
from benchmarks.measuring import seconds, show
from benchmarks.service import PROBES, reads

RATING_ROWS = 100_000


def measure(films, size, duration):
    print(f" {size:,} documents and {10 * size:,} ratings")
    documents = as_requests(films.documents(size))
    ratings = as_requests(films.generated_ratings(size, 10 * size), RATING_ROWS)
    with running(recommenders=1) as system:
        shop = system.collection(**films.settings.model_dump())
        show(
            "importing documents", size / load(system, shop, "documents", documents), "documents/s"
        )
        show("importing ratings", 10 * size / load(system, shop, "ratings", ratings), "ratings/s")
        show("training", seconds(shop.train), "s")
        shop.recommend("user0"), shop.search("war")
        users = [f"user{n}" for n in range(1, PROBES + 1)]
        reads(system, films, shop, users)
        [recommender] = system.children("recommender")
        show("the recommender's peak memory", peak_megabytes(recommender), "MB")
        show("the trainer's peak memory", peak_megabytes(*system.children("trainer.models")), "MB")
        show("on disk", disk_megabytes(system), "MB")

        with second_worker(system, "recommender") as second:
            for route, bodies in (
                ("recommend", [{"user": user} for user in users]),
                ("search", [{"query": query} for query in films.queries(PROBES)]),
            ):
                sustained(system, f"{shop.path}/{route}", cycle(bodies), duration / 2)
            private = second.memory_full_info().uss / 1e6
        show("a second recommender's private memory, after sharing the load", private, "MB")

        start = time.perf_counter()
        recommender.kill()
        shop.recommend("user0")
        show(
            "from a restart of the recommender to a recommendation",
            time.perf_counter() - start,
            "s",
        )
        shop.search("war")
        show("and to a search", time.perf_counter() - start, "s")
        show("its peak memory since", peak_megabytes(*system.children("recommender")), "MB")


def run(films, options):
    for size in options.growth or (options.size // 10, options.size, options.size * 10):
        measure(films, size, options.seconds)
