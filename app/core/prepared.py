"""Queries of every request and tick, where SQLAlchemy's work around one costs more than it does."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from sqlalchemy import Dialect, Select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.sql.compiler import SQLCompiler

from app.core.database import db

First = TypeVar("First")


class _Compiled(NamedTuple):
    sql: str
    # The order of the values, for a driver that takes them by position.
    order: list[str] | None
    converters: Sequence[tuple[int, Callable[[Any], Any]]]


class Prepared(Generic[First]):
    """A SELECT that is compiled once and handed straight to the driver.

    It runs in the session's transaction, and its columns come back as their types say. Every value
    must be a named `bindparam` that is given as a plain string or number.
    """

    def __init__(self, statement: Select[First, *tuple[Any, ...]]) -> None:
        self._statement = statement
        self._compiled: WeakKeyDictionary[Dialect, _Compiled] = WeakKeyDictionary()

    def rows(self, **values: str | int | None) -> list[list[Any]]:
        connection = db.session().connection()
        dialect = connection.dialect
        sql, order, converters = self._compiled.get(dialect) or self._compile(dialect)
        try:
            cursor = connection.connection.cursor()
            cursor.execute(sql, [values[name] for name in order] if order else values)
            rows = list(map(list, cursor.fetchall()))
        except dialect.loaded_dbapi.Error as error:
            if dialect.is_disconnect(error, connection.connection, None):
                connection.invalidate()
            raise DBAPIError.instance(sql, None, error, dialect.loaded_dbapi.Error) from error
        for row in rows:
            for place, convert in converters:
                row[place] = convert(row[place])
        return rows

    def value(self, **values: str | int | None) -> First | None:
        """The first column of the first row, or None."""
        rows = self.rows(**values)
        return rows[0][0] if rows else None

    def _compile(self, dialect: Dialect) -> _Compiled:
        compiled: SQLCompiler = self._statement.compile(dialect=dialect)
        types = (column.type.dialect_impl(dialect) for column in self._statement.selected_columns)
        processors = enumerate(each.result_processor(dialect, None) for each in types)
        converters = [(place, convert) for place, convert in processors if convert]
        self._compiled[dialect] = _Compiled(compiled.string, compiled.positiontup, converters)
        return self._compiled[dialect]
