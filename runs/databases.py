"""Where saved runs are kept, SQLite or Postgres: opening each, its leases, and what its errors mean."""

import logging
import sqlite3
import time
from collections.abc import Generator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..config.extras import require
from ..config.settings import Settings
from ..report.report import Report
from ..schema.errors import InputError, StorageError, VmaoError
from ..schema.record import content_id
from .store import Runs

log = logging.getLogger(__name__)


def open_runs(settings: Settings) -> AbstractContextManager[Runs]:
    """Open the saved runs for a `with` block, inside which an error of their database becomes a `StorageError`."""
    url = settings.database_url
    log.debug("Runs are kept in %s.", "Postgres" if url else settings.home)
    return _postgres(url.get_secret_value(), settings) if url else _sqlite(settings.home / "runs.sqlite", settings)


def saved_report(run_id: str, settings: Settings) -> Report:
    """Return a finished run's report, with its sign-offs. Raises `InputError` if there is none."""
    with open_runs(settings) as runs:
        return runs.report(run_id)


@contextmanager
def _sqlite(path: Path, settings: Settings) -> Generator[Runs]:
    from langgraph.checkpoint.sqlite import SqliteSaver
    from langgraph.store.sqlite import SqliteStore

    def connect(**options: Any) -> sqlite3.Connection:
        return stack.enter_context(closing(sqlite3.connect(path, timeout=60, check_same_thread=False, **options)))

    @contextmanager
    def lease(run_id: str) -> Generator[None]:
        # Named by a hash, since a file system may not tell `Q3` from `q3`.
        with ExitStack() as held:
            try:
                held.enter_context(FileLock(path.with_name(".leases") / content_id("", run_id), timeout=0))
            except Timeout:
                raise _running_already(run_id) from None
            except OSError as error:
                raise _write_error(path, error) from None
            yield

    with ExitStack() as stack:
        try:
            try:
                path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                # Two first runs at once would both create the tables.
                with FileLock(path.with_suffix(".lock")):
                    checkpointer, store = SqliteSaver(connect()), SqliteStore(connect(isolation_level=None))
                    checkpointer.setup()
                    store.setup()
            except OSError as error:
                raise _write_error(path, error) from None
            yield Runs(settings, checkpointer, store, lease)
        except VmaoError:
            raise
        except Exception as error:
            # Damage also shows as a record that can't be decoded, so the file itself is asked.
            if _is_damaged(path):
                raise StorageError(
                    f"{path} is damaged. Restore it from a backup, or move it and its -wal and -shm files away to "
                    "start with no saved runs. The command `.recover` of sqlite3 may rescue some."
                ) from None
            if isinstance(error, sqlite3.OperationalError):
                raise _write_error(path, error) from None
            raise


def _is_damaged(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as connection:
            return connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",)
    except sqlite3.Error as error:
        return error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def _write_error(path: Path, error: Exception) -> StorageError:
    return StorageError(
        f"Can't keep runs in {path} ({error}). If its disk is full, free some space. "
        "Otherwise set VMAO_HOME to a folder that you can write."
    )


@contextmanager
def _postgres(url: str, settings: Settings) -> Generator[Runs]:
    require("postgres", "database_url")
    import psycopg
    from langgraph.checkpoint.postgres import PostgresSaver
    from langgraph.store.postgres import PostgresStore

    def call_lock(function: str, key: str, name: str) -> bool:
        # On the checkpointer's own connection, so that a process which has lost its lease can't save a step.
        with checkpointer.lock:
            connection: Any = checkpointer.conn
            return connection.execute(f"SELECT {function}({key}) AS done", [name]).fetchone()["done"]

    @contextmanager
    def lease(run_id: str) -> Generator[None]:
        key = ("hashtextextended(%s, 0)", f"vmao run {run_id}")
        if not call_lock("pg_try_advisory_lock", *key):
            raise _running_already(run_id)
        try:
            yield
        finally:
            call_lock("pg_advisory_unlock", *key)

    try:
        with PostgresSaver.from_conn_string(url) as checkpointer, PostgresStore.from_conn_string(url) as store:
            # Two first runs at once would both create the tables. Polled, since a wait would deadlock their indexes.
            while not call_lock("pg_try_advisory_lock", "hashtext(%s)", "vmao"):
                time.sleep(0.05)
            checkpointer.setup()
            store.setup()
            call_lock("pg_advisory_unlock", "hashtext(%s)", "vmao")
            yield Runs(settings, checkpointer, store, lease)
    except psycopg.Error as error:
        # The driver's message can repeat the URL, password and all.
        raise StorageError(f"Can't use the Postgres at database_url ({type(error).__name__}): check it.") from None


def _running_already(run_id: str) -> InputError:
    return InputError(f"Run {run_id} is running already. Wait for it to end, or stop the process that runs it.")
