"""What the recommender does."""

import atexit
from contextlib import suppress
from functools import partial

from senserec.messaging.broker import READ_TASK, REDIS_DOWN, task_message
from senserec.messaging.reads import Read, reply_name
from senserec.messaging.worker import Duties, Worker
from senserec.runtime.processes import allow_open_files, share_one_heap, take_turns
from senserec.runtime.warming import warm_language
from senserec.storage.mirror import Mirror
from senserec.wsd.methods import DEFAULT_DISAMBIGUATOR
from senserec_recommender.batches import recommend_batch
from senserec_recommender.counting import FLUSH_SECONDS, Tallies
from senserec_recommender.loading import Loader
from senserec_recommender.reading import answer_reads
from senserec_recommender.warming import warm

FOLLOW_SECONDS = 0.25


def _tell_next(worker: Worker, collection: str) -> None:
    """This one is busy, so another takes the message, loads the collection meanwhile, and tells
    the next. Then only one read waits for the loading."""
    reads = [Read("recommend", collection, b'{"ratings": [], "limit": 1, "insights": false}')]
    with suppress(*REDIS_DOWN):
        worker.broker.redis.lpush(
            worker.lane, task_message(READ_TASK, worker.lane, reply_name(), reads, False)
        )


def duties(worker: Worker) -> Duties:
    allow_open_files()
    share_one_heap()
    take_turns()
    warm_language([DEFAULT_DISAMBIGUATOR])  # the others would take 20 MB, and are seldom used
    warm()
    loader = Loader(
        worker.database,
        Mirror(worker.config),
        worker.config.idle_seconds,
        partial(_tell_next, worker),
        Tallies(worker.database, worker.broker.redis),
    )
    atexit.register(loader.tallies.flush_at_exit)
    return Duties(
        actions={"batch": partial(recommend_batch, loader)},
        read=partial(answer_reads, loader),
        chores={loader.keep_up: FOLLOW_SECONDS, loader.tallies.flush: FLUSH_SECONDS},
    )
