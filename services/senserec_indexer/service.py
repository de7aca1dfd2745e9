"""What the indexer does."""

from senserec.index.index import Index
from senserec.index.segment import make_tombstones
from senserec.messaging.worker import Duties, Worker
from senserec.runtime.processes import allow_open_files
from senserec.storage.mirror import Mirror
from senserec_indexer.merging import Merger
from senserec_indexer.reindexing import scan
from senserec_indexer.writing import index_documents, remove_documents

MERGE_SECONDS = 0.5


def duties(worker: Worker) -> Duties:
    allow_open_files()
    Index([make_tombstones(["a"])] * 2)  # loads its kernels
    merger = Merger(worker.database, Mirror(worker.config))
    return Duties(
        {"index": index_documents, "remove": remove_documents, "scan": scan},
        chores={merger.tend: MERGE_SECONDS},
    )
