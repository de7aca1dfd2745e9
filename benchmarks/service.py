"""The main paths over HTTP."""

import time
from itertools import takewhile

import numpy as np

from benchmarks.driving import as_requests, load, post, running, submit
from benchmarks.measuring import seconds, show, show_latency

PROBES = 300


def reads(system, films, collection, users):
    def asking(route, field):
        return lambda value: post(system, f"{collection.path}/{route}", {field: value})

    show_latency("recommend, with reasons", asking("recommend", "user"), users[:PROBES])
    show_latency("search, with highlights", asking("search", "query"), films.queries(PROBES))
    search = asking("search", "query")
    pairs = [[seconds(search, query) for query in pair] for pair in films.misspelt(PROBES)]
    right, wrong = 1000 * np.median(pairs, axis=0)
    show("search, for a title with a typo", wrong, "ms p50", f"{wrong / right:.2f}x without it")


def run(films, options):
    size = options.size
    with running():
        pass  # the first start compiles the kernels
    start = time.perf_counter()
    with running() as system:
        show("senserec up, until ready", time.perf_counter() - start, "s")
        time.sleep(3)  # Flower starts last
        show("senserec --help", min(seconds(system.run, "--help") for _ in range(5)), "s")
        shop = system.collection(**films.settings.model_dump())
        took = load(system, shop, "documents", as_requests(films.documents(size)))
        show(f"importing {size:,} documents", size / took, "documents/s")
        took = load(system, shop, "ratings", as_requests(films.ratings)) + seconds(shop.train)
        took += seconds(shop.recommend, "nobody")
        show(f"importing {len(films.ratings):,} ratings, and training", took, "s")
        show_latency(
            "an empty request through a queue",
            lambda _: post(system, "/v1/analyze", {"texts": []}),
            range(PROBES),
        )
        reads(system, films, shop, films.users)

        def round_trip(user):
            first = post(system, f"{shop.path}/recommend", {"user": user})["items"][0]["id"]
            shop.rate(user, first, films.settings.scale.max)
            assert post(system, f"{shop.path}/recommend", {"user": user})["items"][0]["id"] != first

        show_latency("recommend, rate, wait, recommend", round_trip, films.users[:100])
        show_latency(
            "one new document, then its neighbours",
            lambda film: (shop.add_documents([film]), shop.similar(film["id"])),
            films.invented(50, "one", 1),
        )
        *_, last = submit(
            system, shop, "documents", as_requests(films.invented(size // 2, "more", 2))
        )
        during = takewhile(
            lambda _: not system.client.jobs.get(last["id"])["finished"], films.users[100:]
        )
        show_latency("recommend, rate, wait, recommend, during an import", round_trip, during)
        system.client.jobs.wait(last)
