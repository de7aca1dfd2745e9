"""Importing a shop's file of events, by the command line and as one upload."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.driving import peak_megabytes, post, running
from benchmarks.measuring import seconds, show

TYPES = {"view": 0.9, "addtocart": 0.07, "transaction": 0.03}
EVENTS_PER_USER, EVENTS_PER_DOCUMENT = 10, 20
SAME_DOCUMENT = 0.25  # the chance that an event is with the document of the one before it
FIRST_SECOND, SECONDS = 1_700_000_000, 90 * 86_400


def write_events(path, rows):
    """In the order of their times, with a few busy users and documents among many idle ones."""
    random = np.random.default_rng(rows)

    def ids(count, skew):
        return random.integers(1 << 40, size=count)[
            (count * random.random(rows) ** skew).astype(int)
        ]

    user, document = ids(rows // EVENTS_PER_USER, 2), ids(rows // EVENTS_PER_DOCUMENT, 3)
    source = np.maximum.accumulate(np.arange(rows) * (random.random(rows) > SAME_DOCUMENT))
    moment = FIRST_SECOND + np.sort(random.integers(SECONDS, size=rows))
    kind = random.choice([*TYPES], rows, p=[*TYPES.values()])
    columns = (each.tolist() for each in (moment, user[source], kind, document[source] % 10**8))
    lines = (f"{t},u{u:010x},{k},SKU-{d:08}\n" for t, u, k, d in zip(*columns, strict=True))
    path.write_text("timestamp,visitorid,event,itemid\n" + "".join(lines))


def by_command(system, shop, path):
    system.run("import", "events", path, "-c", shop.name, check=True, timeout=None)


def by_upload(system, shop, path):
    system.client.jobs.wait(post(system, f"{shop.path}/events", path.read_bytes(), "text/csv"))


def run(films, options):
    with TemporaryDirectory() as folder:
        path = Path(folder) / "events.csv"
        for rows in (options.size, 10 * options.size):
            write_events(path, rows)
            for name, send in (("the command line", by_command), ("one upload", by_upload)):
                with running() as system:
                    took = seconds(send, system, system.collection(), path)
                    peak = f"{took:.1f} s; gateway's peak {peak_megabytes(system.server()):.0f} MB"
                    show(f"{rows:,} events by {name}", rows / took, "rows/s", peak)
