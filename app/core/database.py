"""The database handle, and what differs between SQLite and PostgreSQL.

Both behave as READ COMMITTED: a read sees the latest commit, so code that decides and then writes
takes `lock` first. On SQLite a transaction begins with its first write, which is why nothing here
uses savepoints; `insert(...).on_conflict_do_nothing()` does that job on both.
"""

import sqlite3
import zlib
from datetime import UTC, datetime
from enum import Enum as PythonEnum
from typing import Any, ClassVar

from flask import Flask
from flask_sqlalchemy import SQLAlchemy
from sqlalchemy import (
    DateTime,
    Dialect,
    Enum,
    Index,
    MetaData,
    TypeDecorator,
    event,
    func,
    select,
    text,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.engine import make_url
from sqlalchemy.orm import DeclarativeBase

SQLITE_WAIT_SECONDS = 30


class UtcDateTime(TypeDecorator[datetime]):
    """An aware time in Python, stored as plain UTC whatever the server's zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Model(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ck": "ck_%(table_name)s_%(constraint_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        datetime: UtcDateTime,
        PythonEnum: Enum(
            PythonEnum,
            native_enum=False,
            length=32,
            values_callable=lambda members: [member.value for member in members],
        ),
    }


db = SQLAlchemy(metadata=Model.metadata)


def sparse_index(table: str, column: str, *then: str) -> Index:
    """An index of only the rows that have a value, for a column in which most have none."""
    name, present = f"ix_{table}_{column}", text(f"{column} IS NOT NULL")
    return Index(name, column, *then, sqlite_where=present, postgresql_where=present)


def init_database(app: Flask, address: str) -> None:
    url = make_url(address)
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    on_sqlite = url.get_backend_name() == "sqlite"
    app.config["SQLALCHEMY_DATABASE_URI"] = url
    app.config["SQLALCHEMY_ENGINE_OPTIONS"] = {
        # A failed statement is logged, and its parameters may be someone's conditions.
        "hide_parameters": True,
        "pool_pre_ping": not on_sqlite,
        # Those beyond the pool are closed after each use, so it has one for each web thread.
        "pool_size": 10,
        "max_overflow": 25,
        "connect_args": (
            {"timeout": SQLITE_WAIT_SECONDS, "isolation_level": "IMMEDIATE"}
            if on_sqlite
            else {"connect_timeout": 5}
        ),
    }
    db.init_app(app)
    if on_sqlite:
        with app.app_context():
            event.listen(db.engine, "connect", _configure_sqlite)


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")


def is_postgres() -> bool:
    return db.engine.dialect.name == "postgresql"


def insert(model: Any) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that offers `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return postgresql.insert(model) if is_postgres() else sqlite.insert(model)


def lock(kind: str, *keys: int | str) -> None:
    """Hold these things, such as `lock("user", 4, 9)`, until the transaction ends.

    Whatever was loaded before is read afresh afterwards. Keys are taken in order, so two callers
    cannot deadlock. SQLite has only one lock, for the whole database.
    """
    if is_postgres():
        for number in sorted(_lock_number(key) for key in keys):
            db.session.execute(select(func.pg_advisory_xact_lock(_lock_number(kind), number)))
    else:
        connection = db.session.connection()
        if not connection.connection.in_transaction:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
    db.session.flush()
    db.session.expire_all()


def _lock_number(key: int | str) -> int:
    return key if isinstance(key, int) else zlib.crc32(key.encode()) >> 1
