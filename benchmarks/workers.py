"""What a second worker gives the stage that holds the others up."""

from benchmarks.driving import as_requests, load, running, second_worker
from benchmarks.load import rate, visits
from benchmarks.measuring import show


def run(films, options):
    with running(recommenders=1) as system:
        shop = system.collection(**films.settings.model_dump())
        load(system, shop, "documents", as_requests(films.documents(options.size)))
        load(system, shop, "ratings", as_requests(films.ratings))
        shop.train()
        asked = system, f"{shop.path}/recommend", visits(films), options
        alone = rate(*asked)
        with second_worker(system, "recommender"):
            together = rate(*asked)
    beside = f"{together / alone:.2f}x one recommender ({alone:,.0f})"
    show("sustained recommend", together, "requests/s", beside)
