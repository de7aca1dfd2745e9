"""The gateway and the services in one process, so that a test decides the order of steps."""

from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
import orjson

from senserec.index.index import Index
from senserec.ledger import steps
from senserec.ledger.lanes import LANE_OF
from senserec.runtime.config import Config
from senserec.storage import collections
from senserec.storage.mirror import Mirror
from senserec.storage.replica import Replica
from senserec_encoder.service import encode
from senserec_gateway.app import create_app
from senserec_indexer.reindexing import scan
from senserec_indexer.writing import index_documents, remove_documents
from senserec_recommender.loading import Loader
from senserec_recommender.reading import answer_reads
from senserec_tagger.service import tag
from senserec_trainer import models, profiles
from senserec_wsd.service import add_senses

C = "/v1/collections/c"
SETTINGS = {"slots": {"text": "text"}, "ratings": {"min": 1, "max": 5, "like": 4}}
ACTIONS = {
    "tag": tag,
    "disambiguate": add_senses,
    "tag_later": tag,
    "encode": encode,
    "index": index_documents,
    "remove": remove_documents,
    "scan": scan,
    **profiles.ACTIONS,
}
LANES = sorted({LANE_OF[action] for action in (*ACTIONS, "fit")})


class Bench:
    def __init__(self, database_url, redis_url):
        self._folder = TemporaryDirectory()
        self.config = Config(
            data=self._folder.name, database_url=database_url, redis_url=redis_url, api_key="key"
        )
        self.mirror = Mirror(self.config)
        app = create_app(self.config)
        self.backend = app.extensions["senserec"]
        self.database = self.backend.database
        self.database.migrate()
        self.actions = ACTIONS | {"fit": partial(models.fit, self.mirror)}
        self.http = app.test_client()
        self.http.environ_base["HTTP_AUTHORIZATION"] = "Bearer key"
        self.reset()

    def reset(self):
        self.http.delete(C)
        assert self.http.put(C, json=SETTINGS).status_code == 200

    def post(self, what, rows, **options):
        response = self.http.post(f"{C}/{what}", json=rows, **options)
        assert response.status_code == 202, response.text
        return response.json["id"]

    def job(self, job):
        return self.http.get(f"/v1/jobs/{job}").json

    def items(self, what):
        return self.http.get(f"{C}/{what}?limit=1000").json["items"]

    def claim(self, lane, seconds=60):
        return steps.claim(self.database, lane, seconds)

    def claim_all(self):
        return [step for lane in LANES for step in iter(lambda lane=lane: self.claim(lane), None)]

    def run(self, step):
        steps.commit(step, self.actions[step.row.action](step))

    def drain(self, shuffle=lambda claimed: None):
        while claimed := self.claim_all():
            shuffle(claimed)
            for step in claimed:
                self.run(step)

    def answer_reads_here(self):
        """In the calling thread, as a recommender would."""
        self.loader = loader = Loader(self.database, self.mirror, 60)

        def ask(lane, read, heavy):
            [result] = answer_reads(loader, [read])
            if isinstance(result, Exception):
                raise result
            return 200, orjson.dumps(result)

        self.backend.asker.ask = ask

    def head(self):
        with self.database.read() as connection:
            return collections.find(connection, "c")

    def index(self) -> Index:
        head = self.head()
        with self.database.read() as connection:
            return Replica(connection, self.mirror, head.index_id).catalogue(connection, head).index

    def close(self):
        self._folder.cleanup()
        self.database.close()
        self.backend.broker.close()


def words_by_id(index):
    rows = np.flatnonzero(index.alive)
    return {
        name: sorted(map(index.vocabulary.term, index.counts(np.array([row])).columns.tolist()))
        for name, row in zip(index.ids(rows), rows, strict=True)
    }
