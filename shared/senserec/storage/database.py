"""Connections and transactions."""

import errno
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import Connection

from senserec.errors import Problem
from senserec.storage import schema

# A writer waits this long for the others, and PostgreSQL ends one that stalls for as long.
PATIENCE_SECONDS = 8
WRITERS = 8  # at once on PostgreSQL, so that those who wait for a lock leave connections for reads
# Free pages that SQLite may keep, and those that one turn gives back: 1 MB and 8 MB.
SPARE_PAGES, VACUUMED_PAGES = 256, 2_048
UPKEEP_REST = 4  # after a turn of upkeep, other writers get this many times as long

# Faults of the database, not of the work: what met one is tried again.
UNAVAILABLE = (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.TimeoutError, Timeout)
NO_ROOM = errno.ENOSPC, errno.EDQUOT, errno.EFBIG
READ_ONLY = "25006"  # PostgreSQL's SQLSTATE for a write to a standby or a read-only database


def _read_only() -> Problem:
    detail = "The database is read-only. Writes will work once it accepts them again."
    return Problem("database_unavailable", detail, 503)


def unavailable(error: Exception) -> Problem:
    cause = getattr(error, "orig", None)
    # SQLite reports a quota, or a full disk under its shared-memory file, as an I/O error.
    name = getattr(cause, "sqlite_errorname", "")
    full = getattr(cause, "sqlstate", "") == "53100" or getattr(error, "errno", 0) in NO_ROOM
    if full or name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        detail = "The database's disk is full or cannot be written. Free some space and try again."
        return Problem("disk_full", detail, 507)
    if getattr(cause, "sqlstate", "") == READ_ONLY or name.startswith("SQLITE_READONLY"):
        return _read_only()
    return Problem("database_unavailable", "The database is not answering. Try again shortly.", 503)


@contextmanager
def giving_way() -> Iterator[None]:
    """Around one turn of upkeep, so that most live writes never meet it."""
    start = time.monotonic()
    yield
    time.sleep(min(UPKEEP_REST * (time.monotonic() - start), 1))


class Database:
    def __init__(self, address: str) -> None:
        url = sa.make_url(address)
        self.file = Path(url.database or "") if url.get_backend_name() == "sqlite" else None
        # Only the one in use is imported, since psycopg is an optional extra.
        dialect = import_module(f"senserec.storage.{'sqlite' if self.file else 'postgresql'}")
        # Reads need no transaction; `write` and `snapshot` open theirs by hand.
        self.engine: sa.Engine = dialect.create_engine(
            url, PATIENCE_SECONDS, isolation_level="AUTOCOMMIT", hide_parameters=True
        )
        self._lock: threading.Semaphore | BaseFileLock = threading.Semaphore(WRITERS)
        if self.file:
            self.file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            # SQLite before 3.51.3 can lose a commit when one process checkpoints as another
            # writes. The lock also serves waiting writers far sooner than SQLite's own backoff.
            self._lock = FileLock(f"{self.file}.lock", poll_interval=0.001)

    def read(self) -> Connection:
        """Each statement sees all that was committed before it."""
        return self.engine.connect()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        if not self._lock.acquire(timeout=PATIENCE_SECONDS):
            raise sa.exc.TimeoutError("other writers are in the way")
        try:
            yield
        finally:
            self._lock.release()

    def _allow_silence(self, connection: Connection) -> None:
        if not self.file:
            driver: Any = connection.connection.driver_connection
            driver.patient = True

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with self.engine.connect() as connection:
            try:
                connection.exec_driver_sql(begin)
                yield connection
                connection.exec_driver_sql("COMMIT")
            except BaseException as error:
                # Closing the connection rolls back, whatever its state. After a failover, it also
                # lets the next one find the new primary.
                connection.invalidate()
                if isinstance(error, sa.exc.DBAPIError) and (
                    error.connection_invalidated or getattr(error.orig, "sqlstate", "") == READ_ONLY
                ):
                    raise sa.exc.OperationalError(None, None, error.orig or error) from error
                raise

    @contextmanager
    def write(self, patient: bool = False) -> Iterator[Connection]:
        """A transaction. Only a `patient` one may pause, or run a statement of any length."""
        limit = 0 if patient else PATIENCE_SECONDS * 1000
        begin = "BEGIN IMMEDIATE"
        if not self.file:
            begin = (
                f"BEGIN; SET LOCAL idle_in_transaction_session_timeout = {limit};"
                f" SET LOCAL lock_timeout = {limit}"
            )
        with self._turn(), self._transaction(begin) as connection:
            if patient:
                self._allow_silence(connection)
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Every statement sees the database as it was at the first, and may take any time."""
        repeatable = {"isolation_level": "REPEATABLE READ"}
        with (
            self._transaction("BEGIN")
            if self.file
            else self.engine.execution_options(**repeatable).begin()
        ) as connection:
            self._allow_silence(connection)
            yield connection

    def check_writable(self) -> None:
        """Raises unless the tables can be read, and a write would be accepted."""
        with self.read() as connection:
            connection.exec_driver_sql("SELECT 1 FROM collections LIMIT 1")
            if self.file:
                writable = os.access(self.file, os.W_OK)
            else:
                writable = connection.scalar(sa.text("SHOW transaction_read_only")) == "off"
            if not writable:
                connection.invalidate()  # the next one may find a new primary
                raise _read_only()

    def _check_encoding(self) -> None:
        with self.read() as connection:
            encoding = connection.scalar(sa.text("SHOW server_encoding"))
        if encoding != "UTF8":
            self.close()
            detail = (
                f"senserec needs a UTF8 database, and this one is {encoding}."
                " Make one with `createdb --encoding UTF8 --template template0 NAME`."
            )
            raise Problem("database_unsupported", detail)

    def revision(self) -> str | None:
        with self.read() as connection:
            if not sa.inspect(connection).has_table("alembic_version"):
                return None
            return connection.scalar(sa.text("SELECT version_num FROM alembic_version"))

    def migrate(self) -> None:
        """Bring the tables up to date. Safe to call from many processes at once."""
        if not self.file:
            self._check_encoding()
        found = self.revision()
        if found == schema.REVISION:
            return
        if found is not None and found > schema.REVISION:
            detail = f"This data is from a newer senserec (format {found}). Upgrade to open it."
            raise Problem("data_too_new", detail, 409)
        from alembic import command, config  # slow to import, and seldom needed

        if self.file:
            with self._turn(), self.read() as connection:
                # This takes hold in a new file only. An older one reuses its free pages.
                connection.exec_driver_sql("PRAGMA auto_vacuum=INCREMENTAL")
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        with self.write(patient=True) as connection:
            if not self.file:
                connection.exec_driver_sql("SELECT pg_advisory_xact_lock(8700)")
            settings = config.Config(attributes={"connection": connection})
            settings.set_main_option("script_location", "senserec.storage:migrations")
            command.upgrade(settings, "head")

    def shrink(self) -> None:
        """Give SQLite's free pages and its log back to the file system, in short turns."""
        while self.file:
            with giving_way(), self.read() as connection:
                free, enabled = (
                    connection.exec_driver_sql(f"PRAGMA {name}").scalar_one()
                    for name in ("freelist_count", "auto_vacuum")
                )
                if not enabled or free < SPARE_PAGES:
                    return
                driver: Any = connection.connection.driver_connection
                script = f"PRAGMA incremental_vacuum({VACUUMED_PAGES});"
                if free < VACUUMED_PAGES + SPARE_PAGES:  # the last turn; it waits for no reader
                    script += "PRAGMA busy_timeout=0; PRAGMA wal_checkpoint(TRUNCATE);"
                try:
                    with self._turn():
                        driver.executescript(script)
                finally:
                    driver.execute(f"PRAGMA busy_timeout={PATIENCE_SECONDS * 1000}")

    def close(self) -> None:
        self.engine.dispose()
