"""The review of events."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import Any

from senserec.api.events import EventCheck
from senserec.api.rows import id_in, id_of
from senserec.reading.blocks import Block, Blocks
from senserec.review.ratings import FeedbackReview


def ids_in(block: Block, field: str) -> Sequence[str]:
    """Text stays as it is. Anything else that is no id comes as empty text."""
    if {*map(type, cells := block.columns.get(field, [None] * len(block.numbers)))} <= {str}:
        return cells
    aside = Block(block.numbers, {field: cells}, {})
    return [name or "" for name in aside.converted(field, partial(id_of, field), ())]


class EventReview(FeedbackReview):
    noun = "events"
    setting = None

    def __init__(self, *given: Any) -> None:
        super().__init__(*given)
        self._types = Counter[str]()

    def watch_blocks(self, blocks: Iterable[Block]) -> Blocks:
        for block in blocks:
            self.total += len(block.numbers) + len(block.refused)
            self._documents.update(ids_in(block, "document"))
            self._types.update(kind for kind in block.columns.get("type", ()) if type(kind) is str)
            yield block

    def _add(self, row: dict[str, Any]) -> None:
        self._documents[id_in(row, "document")] += 1
        if type(kind := row.get("type")) is str:
            self._types[kind] += 1

    def inferred(self) -> dict[str, Any]:
        return {}

    @cached_property
    def _check(self) -> EventCheck:
        return EventCheck(self.settings.event_weights)

    def check(self, row: Any) -> tuple[Any, ...]:
        return self._check(row)

    def check_block(self, block: Block) -> Block:
        return self._check.of_block(block)

    def conclude(self) -> list[str]:
        notes = []
        for name in self._types if self.from_file else ():
            row = {"user": "u", "document": "d", "type": name}
            if self.passes(row) and (kind := self.check(row)[2]) != name:
                notes.append(f"The type {name[:40]!r} is read as `{kind}`.")
        return notes[:20] + self._lacking_documents()
