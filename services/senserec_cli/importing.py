"""An import: read and review the whole file, settle the settings, then send the rows."""

import sys
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from senserec.api.events import EVENT_FIELDS
from senserec.api.inference import named_fields
from senserec.api.settings import Settings
from senserec.client import Collection
from senserec.client.answers import RefusedRow, Written
from senserec.client.importing import Import, settings_of, stored_in
from senserec.client.sending import summed
from senserec.errors import Problem, invalid
from senserec.reading.exports import checked_row
from senserec.reading.files import Reading, open_path, open_rows
from senserec.reading.options import ImportOptions, ReadOptions
from senserec.review import DocumentReview
from senserec.runtime.processes import calm_collector
from senserec_cli.settings import adjustments, say_scale, say_slots
from senserec_cli.tables import counted, progress_bar, say

LISTED_ROWS = 20  # refused rows that are printed; --json has the rest


class FileImport:
    """`described` is the collection as it is, if it is there. `given` and then `adjusting` are
    the user's settings, which go over its own."""

    def __init__(
        self,
        kind: str,
        collection: Collection | None,
        described: dict[str, Any],
        given: dict[str, Any],
        adjusting: dict[str, Any],
    ) -> None:
        self.kind, self._collection, self._exists = kind, collection, bool(described)
        self._stored = stored_in(collection, described) if collection else None
        self._given, self._adjusting = given, adjusting
        self._current = settings_of(described) | given

    def read(self, path: Path, options: dict[str, Any], stack: ExitStack) -> None:
        """The whole file, so that a fault in it is found before any write."""
        calm_collector()
        try:
            self._read(path, options, stack)
        except ValidationError as error:
            raise invalid(error) from None

    def _read(self, path: Path, options: dict[str, Any], stack: ExitStack) -> None:
        current, adjusting = self._current, self._adjusting
        chosen = {name: options.pop(name, None) for name in ImportOptions.model_fields}
        if self.kind == "ratings" and (adjusting["scale"] or [None])[0] == 0:
            chosen["zero"] = chosen["zero"] or "rating"
        reader = ReadOptions(**options)
        # Where there are no slots yet, --slot changes those that are inferred from the file.
        slots = adjusting["slots"] if current.get("slots") else {}
        settings = Settings(**current | adjustments(current, slots, None, None))
        self._import = Import(self.kind, settings, self._stored, ImportOptions(**chosen), True)
        review = stack.enter_context(self._import).review
        known = [*adjusting["slots"], *named_fields(Settings(**current).model_dump())]
        with progress_bar("Reading"):
            if str(path) == "-":
                opened = open_rows(sys.stdin.buffer, self.kind, reader, "input", known)
            else:
                opened = open_path(path, self.kind, reader, known)
            self._reading: Reading = stack.enter_context(opened)
            if self.kind == "events":
                blocks = self._reading.blocks(EVENT_FIELDS)
                self._import.read_events(stack.enter_context(closing(blocks)))
            else:
                self._import.read(stack.enter_context(closing(self._reading.rows())))
        if not review.total:
            raise Problem("empty_file", "The file holds no rows.")
        if isinstance(review, DocumentReview):
            self._check_named(review.fields)
        self._inferred = review.inferred()
        adjusted = adjustments(current | self._inferred, **adjusting)
        self._changes = self._given | self._inferred | adjusted
        self.settings = review.settings = Settings(**current | self._changes)

    def _check_named(self, fields: set[str]) -> None:
        stored = self._current.get("slots") or {}
        for field in filter(None, (*self._adjusting["slots"], self._given.get("label"))):
            if field not in stored and not any(f"{field}.".startswith(f"{f}.") for f in fields):
                listed = ", ".join(sorted(fields)[:40])
                raise Problem("missing_column", f"No row has {field!r}. The fields are {listed}.")

    def _conclude(self) -> list[str]:
        for note in self._reading.notes:
            say(note, err=True)
        for note in (noted := self._import.review.conclude()):
            say(note, err=True)
        if self.kind == "documents":
            say_slots(self.settings.model_dump(), "slots" in self._inferred, err=True)
        elif self.kind == "ratings":
            guessed = "ratings" in self._inferred and not self._adjusting["scale"]
            say_scale(self.settings.model_dump(), guessed, err=True)
        return self._reading.notes + noted

    def _line(self, row: Any) -> bytes:
        if isinstance(row, ValueError):
            raise row
        return checked_row(self.kind, self._import.review.check(row))

    def print_rows(self) -> Written:
        """Print the rows that the service would take, as JSON Lines."""
        notes, review = self._conclude(), self._import.review
        errors: list[RefusedRow] = []
        for number, row in self._reading.rows():
            try:
                sys.stdout.buffer.write(self._line(row) + b"\n")
            except ValueError as reason:
                errors.append({"row": number, "reason": str(reason)})
        written = summed([], errors, len(errors))
        written["accepted"], written["notes"] = review.total - len(errors), notes
        if review.options.prune and isinstance(review, DocumentReview):
            written["deleted"] = len(review.stale)
        return written

    def foresee(self) -> Counter[str]:
        """What the rows would do. Empty without a collection, or with a key that only reads."""
        if self._collection is None or not self._exists:
            return Counter()
        try:
            return self._import.foresee(self._collection, self._changes)
        except Problem as problem:
            if problem.code != "forbidden":
                raise
        return Counter()

    def send(self, wait: bool) -> Written:
        assert self._collection
        with closing(self._reading.rows()) as rows:
            if not any(self._import.review.passes(row) for _, row in rows):
                return self.print_rows()  # which has none to print, and leaves no collection behind
        notes = self._conclude()
        if self._changes or not self._exists:
            self._collection.configure(**self._changes)
        with progress_bar("Importing", self._import.review.total) as advance:
            written = self._import.send(self._collection, wait, advance)
        for note in written["notes"]:
            say(note, err=True)
        written["notes"][:0] = notes
        return written

    def say_refusals(self, written: Written) -> None:
        if not written["rejected"]:
            return
        say(f"Refused {counted(written['rejected'], 'row')}:", err=True)
        listed = written["errors"][:LISTED_ROWS]
        for error in listed:
            say(f"  {self._reading.place(error['row'])}: {error['reason']}", err=True)
        if more := written["rejected"] - len(listed):
            say(f"  and {more:,} more; --json lists them.", err=True)
