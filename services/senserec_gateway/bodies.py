"""Request bodies, read within the limits."""

import gzip
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256
from io import BytesIO
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import flask
import orjson
from pydantic import Field

from senserec import limits
from senserec.api.rows import check_nesting
from senserec.errors import Problem
from senserec.ledger.jobs import Idempotency
from senserec.reading.files import Reading, open_rows
from senserec.reading.options import ImportOptions, ReadOptions
from senserec_gateway.shapes import rows_body
from senserec_gateway.visitors.tokens import Visitor

CHUNK = 1 << 20
KEY_CHARACTERS = 255
LINE_TYPES = {"application/x-ndjson", "application/jsonl", "application/jsonlines"}
# Browsers give a CSV file any of several types, so the content decides among these.
FILE_TYPES = (
    "text/csv",
    "text/tab-separated-values",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "application/vnd.ms-excel",
    "application/vnd.apache.parquet",
    "application/gzip",
    "application/x-gzip",
    "application/octet-stream",
)


class Upload(ReadOptions, ImportOptions):
    filename: str | None = Field(None, description="Marks the body as a file of any format.")
    create: bool = Field(False, description="Create the collection, if any row is taken.")
    reviewed: bool = Field(False, description="The sender has reviewed these and further rows.")

    def spell(self, option: str, value: str = "") -> str:
        return f"`{option}={value or 'true'}`"


def upload_body(row: dict[str, Any]) -> dict[str, Any]:
    """For the OpenAPI document."""
    body = rows_body(row)
    body["content"] |= {
        name: {"schema": {"type": "string", "format": "binary"}} for name in FILE_TYPES
    }
    return body


def _too_large(limit: int) -> Problem:
    size = f"{limit >> 20} MB" if limit >> 20 else f"{limit >> 10} KB"
    detail = f"The request is larger than the limit of {size}. Send it in parts."
    return Problem("request_too_large", detail, 413)


class Request(flask.Request):
    # These are set for a token or a public key, whose body is checked before the route reads it.
    visitor: Visitor | None = None
    checked_json: dict[str, Any] | None = None
    _checked_rows: bytes | None = None

    def _chunks(self, limit: int) -> Iterator[bytes]:
        if self._checked_rows is not None:
            yield self._checked_rows
            return
        limit = limit if self.visitor is None else limits.VISITOR_BYTES
        if ((length := self.content_length) or 0) > limit:
            raise _too_large(limit)
        encoding = (self.environ.get("HTTP_CONTENT_ENCODING") or "identity").lower()
        if encoding not in ("identity", "gzip"):
            raise Problem("unsupported_encoding", "Content-Encoding may only be gzip.", 415)
        stream, size, digest = self.stream, 0, None
        if encoding == "gzip":
            stream, length = gzip.GzipFile(fileobj=stream), None  # type: ignore[assignment]
        if "HTTP_IDEMPOTENCY_KEY" in self.environ:
            digest = self._digest = sha256(f"{self.method} {self.full_path}".encode())
        try:
            # Each read lets go of the GIL, so none is made only to find the end.
            while size != length and (chunk := stream.read(min(CHUNK, length or CHUNK))):
                if (size := size + len(chunk)) > limit:
                    raise _too_large(limit)
                if digest:
                    digest.update(chunk)
                yield chunk
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise Problem("malformed_gzip", "The body is not whole, valid gzip.", 400) from None
        if size < (length or 0):
            raise Problem("incomplete_body", "The body ended early. Send it again.", 400)

    def get_json(self, force: bool = False, silent: bool = False, cache: bool = True) -> Any:
        """Strict JSON whatever the content type says, so that a bare `curl -d` works."""
        if self.checked_json is not None:
            return self.checked_json
        try:
            body = orjson.loads(b"".join(self._chunks(limits.QUERY_BYTES)) or b"{}")
            if not isinstance(body, dict):
                raise ValueError("it is not an object")
            check_nesting(body)
        except ValueError as error:
            raise Problem("malformed_json", f"The body cannot be read: {error}.", 400) from None
        return body

    def json_rows(self) -> list[dict[str, Any]]:
        """A small JSON array, one object or JSON Lines, whole."""
        body = b"".join(self._chunks(limits.QUERY_BYTES))
        try:
            is_lines = self.mimetype in LINE_TYPES
            rows = [*map(orjson.loads, body.splitlines())] if is_lines else orjson.loads(body)
            rows = [rows] if isinstance(rows, dict) else rows
            if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
                raise ValueError("it is not a list of objects")
            check_nesting(rows)
        except ValueError as error:
            raise Problem("malformed_json", f"The body cannot be read: {error}.", 400) from None
        return rows

    def replace_rows(self, rows: list[dict[str, Any]]) -> None:
        """The route will read just these, as JSON, whatever the body's type was."""
        self._checked_rows = orjson.dumps(rows)
        self.environ["CONTENT_TYPE"] = "application/json"
        vars(self).pop("_parsed_content_type", None)  # Werkzeug has kept the old one

    @contextmanager
    def upload(self) -> Iterator[IO[bytes]]:
        with SpooledTemporaryFile(4 * CHUNK) as file:
            for chunk in self._chunks(limits.REQUEST_BYTES):
                file.write(chunk)
            yield file

    def few_rows(self, most_bytes: int) -> list[Any]:
        """The rows of a short body of plain JSON, or none. The body can then be read again."""
        mimetype, size = self.mimetype, self.content_length or 0
        if not 0 < size <= most_bytes or self.content_encoding or mimetype in FILE_TYPES:
            return []
        self.stream = BytesIO(body := b"".join(self._chunks(most_bytes)))
        try:
            lines = body.splitlines() if mimetype in LINE_TYPES else None
            found = [*map(orjson.loads, lines)] if lines else orjson.loads(body)
        except ValueError:
            return []
        return found if type(found) is list else [found]

    def file_name(self, query: Upload) -> str:
        """Empty, unless the body is a file."""
        return query.filename or ("upload" if self.mimetype in FILE_TYPES else "")

    @contextmanager
    def rows(self, kind: str, query: Upload, known: Sequence[str]) -> Iterator[Reading]:
        """The rows of the body, which is a JSON array unless its type or file name says more."""
        name = self.file_name(query)
        if not name:
            query.format = query.format or ("jsonl" if self.mimetype in LINE_TYPES else "json")
        with (
            self.upload() as file,
            open_rows(file, kind, query, name, known, limits.REQUEST_BYTES) as reading,
        ):
            # The server reports a chunked body that was cut off just as one that has ended.
            packed = (self.content_encoding or "").lower() == "gzip"
            if self.content_length is None and not (reading.shows_its_end or packed):
                detail = (
                    "CSV and JSON Lines do not show whether they have come whole. Send them with"
                    " a Content-Length, or gzipped."
                )
                raise Problem("length_required", detail, 411)
            yield reading

    def idempotency(self) -> Idempotency | None:
        """Call it once the body, if the route takes one, has been read."""
        if not (key := self.headers.get("Idempotency-Key")):
            return None
        if len(key) > KEY_CHARACTERS or not key.isprintable():
            detail = f"Idempotency-Key may hold at most {KEY_CHARACTERS} printable characters."
            raise Problem("invalid_request", detail)
        if not hasattr(self, "_digest"):
            self.get_json()
        if self.visitor is not None:
            key = self.visitor.idempotency_key(key)
        return Idempotency(key, self._digest.hexdigest())


request: Request = flask.request  # type: ignore[assignment]
