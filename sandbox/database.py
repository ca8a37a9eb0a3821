"""The SQLite file, which threads and processes share."""

import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

WAIT_SECONDS = 30

SCHEMA = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS objects (
    seq INTEGER PRIMARY KEY, kind TEXT NOT NULL, id TEXT NOT NULL, created INTEGER NOT NULL,
    customer TEXT, parent TEXT, tag TEXT, body TEXT NOT NULL, UNIQUE (id, kind)
);
CREATE INDEX IF NOT EXISTS by_kind ON objects (kind, created, seq, tag);
CREATE INDEX IF NOT EXISTS by_customer ON objects (customer, kind, created)
    WHERE customer IS NOT NULL;
CREATE INDEX IF NOT EXISTS by_parent ON objects (parent, kind, created) WHERE parent IS NOT NULL;
CREATE INDEX IF NOT EXISTS by_tag ON objects (tag, kind, created) WHERE tag IS NOT NULL;

CREATE TABLE IF NOT EXISTS timers (
    seq INTEGER PRIMARY KEY, action TEXT NOT NULL, target TEXT NOT NULL, clock TEXT,
    due INTEGER NOT NULL, UNIQUE (target, action)
);
CREATE INDEX IF NOT EXISTS timers_by_due ON timers (clock, due);

CREATE TABLE IF NOT EXISTS deliveries (
    event TEXT NOT NULL, endpoint TEXT NOT NULL, due INTEGER NOT NULL,
    tries INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (event, endpoint)
);
CREATE INDEX IF NOT EXISTS deliveries_by_due ON deliveries (due);

CREATE TABLE IF NOT EXISTS replies (
    key TEXT PRIMARY KEY, created INTEGER NOT NULL, request TEXT NOT NULL,
    status INTEGER NOT NULL, body BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS replies_by_age ON replies (created);

CREATE TABLE IF NOT EXISTS serial (last INTEGER NOT NULL);
INSERT INTO serial SELECT 0 WHERE NOT EXISTS (SELECT 1 FROM serial);
COMMIT;
"""


class Database:
    def __init__(self, path: Path | None) -> None:
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
        self._lock = threading.Lock()
        self._connection = sqlite3.connect(
            path or ":memory:", timeout=WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        weakref.finalize(self, self._connection.close)
        self._use_write_ahead_log()
        self._connection.execute("PRAGMA synchronous = NORMAL")
        self._connection.executescript(SCHEMA)

    @contextmanager
    def begin(self, write: bool) -> Iterator[sqlite3.Connection]:
        with self._lock, self._connection:
            self._connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield self._connection

    def _use_write_ahead_log(self) -> None:
        # When two processes make this change at once, SQLite fails one without waiting.
        deadline = time.monotonic() + WAIT_SECONDS
        while True:
            try:
                self._connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)
