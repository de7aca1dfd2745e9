"""Sustained recommendations as a live site asks for them, and without any of that."""

from itertools import cycle

from benchmarks.driving import as_requests, load, running, sustained
from benchmarks.load import WARMING_SHARE, visits
from benchmarks.measuring import show

TURNS = 3  # the two loads alternate, so that a drift in the machine's speed meets both
UNLIMITED = 10**9  # requests a minute: the limit is still checked, and never reached
SCOPE = {"filter": {"year": {"gte": 1950}}, "fields": ["title"]}


def placement(films):
    boosts = [{"filter": {"year": {"gte": 2010}}, "by": 2}]
    return {"pin": [films.real[0]["id"]], "boosts": boosts, "cap": {"field": "director", "most": 2}}


def run(films, options):
    with running(visitor_rate=UNLIMITED) as system:
        shop = system.collection(**films.settings.model_dump())
        load(system, shop, "documents", as_requests(films.documents(options.size)))
        load(system, shop, "ratings", as_requests(films.ratings))
        shop.configure(placements={"home": placement(films)})
        shop.train()
        tokens = {user: shop.create_token(user, **SCOPE) for user in films.users}
        path = f"{shop.path}/recommend"

        def plain(bodies, seconds):
            without = {"filter": SCOPE["filter"], "insights": False}
            return sustained(system, path, (body | without for body in bodies), seconds)

        def live(bodies, seconds):
            placed = (body | {"placement": "home"} for body in bodies)
            return sustained(system, path, placed, seconds, lambda body: tokens[body["user"]])

        for name, bodies in (
            ("with one new view in each request", visits(films)),
            ("for users who have not changed", cycle({"user": user} for user in films.users)),
        ):
            for rate in (plain, live):
                rate(bodies, WARMING_SHARE * options.seconds)
            turns = [
                [rate(bodies, options.seconds / TURNS) for rate in (plain, live)]
                for _ in range(TURNS)
            ]
            without, within = (sum(rates) / TURNS for rates in zip(*turns, strict=True))
            beside = f"{within / without:.2f}x without them ({without:,.0f})"
            show(f"tokens, rules and insights, {name}", within, "requests/s", beside)
        assert [each["placement"] for each in shop.insights()["placements"]].count("home") == 1
