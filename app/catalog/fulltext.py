"""The full-text index of `products.words`: FTS5 on SQLite, GIN on PostgreSQL."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, Table, text

NAME = "product_search"

_VECTOR = "array_to_tsvector(string_to_array(words, ' '))"
# A canonical barcode read as a number is unique, and unlike a rowid it survives a VACUUM.
_ADD = f"INSERT INTO {NAME} (rowid, words) VALUES (CAST(new.barcode AS INTEGER), new.words);"
_REMOVE = (
    f"INSERT INTO {NAME} ({NAME}, rowid, words)"
    " VALUES ('delete', CAST(old.barcode AS INTEGER), old.words);"
)
_SCHEMA = {
    "sqlite": (
        f"CREATE VIRTUAL TABLE {NAME} USING fts5"
        "(words, content='', tokenize=ascii, prefix='1 2 3', detail=none, columnsize=0)",
        f"CREATE TRIGGER {NAME}_insert AFTER INSERT ON products BEGIN {_ADD} END",
        f"CREATE TRIGGER {NAME}_update AFTER UPDATE OF words ON products"
        f" BEGIN {_REMOVE} {_ADD} END",
    ),
    "postgresql": (f"CREATE INDEX {NAME} ON products USING gin ({_VECTOR})",),
}

_SERVABLE = (
    "EXISTS (SELECT 1 FROM revisions WHERE revisions.barcode = products.barcode"
    " AND confident AND state = 'in_service')"
)
_SQLITE_MATCHES = text(
    f"SELECT barcode, name, brand, products.words FROM {NAME} CROSS JOIN products ON barcode ="
    f" printf(CASE WHEN {NAME}.rowid < 100000000 THEN '%08d' ELSE '%013d' END, {NAME}.rowid)"
    f" WHERE {NAME} MATCH :query AND {_SERVABLE} LIMIT :limit"
)
_POSTGRES_MATCHES = text(
    "SELECT barcode, name, brand, words FROM products"
    f" WHERE {_VECTOR} @@ CAST(:query AS tsquery) AND {_SERVABLE} LIMIT :limit"
)
# Given a LIMIT, the planner bets on meeting matches early in the table, and may read all of it.
_USE_THE_INDEX = text(
    "SELECT set_config('enable_seqscan', :on, true), set_config('enable_mergejoin', :on, true)"
)


class Match(NamedTuple):
    barcode: str
    name: str
    brand: str
    words: str


def create(_products: Table, connection: Connection, **_: object) -> None:
    for statement in _SCHEMA[connection.dialect.name]:
        connection.exec_driver_sql(statement)


def is_part_of_index(name: str | None) -> bool:
    """True for the tables and indexes that no model declares, which Alembic should ignore."""
    return name is not None and name.startswith(NAME)


def matches(
    connection: Connection, whole: Sequence[str], begun: Sequence[str], limit: int
) -> list[Match]:
    """Servable products with each `whole` word, and a word that starts with each `begun` one.

    The words come from `names.words_of`, so they hold no quote and no operator.
    """
    if connection.dialect.name == "sqlite":
        query = " ".join([f'"{word}"' for word in whole] + [f'"{word}"*' for word in begun])
        rows = connection.execute(_SQLITE_MATCHES, {"query": query, "limit": limit}).all()
    else:
        query = " & ".join([f"'{word}'" for word in whole] + [f"'{word}':*" for word in begun])
        connection.execute(_USE_THE_INDEX, {"on": "off"})
        rows = connection.execute(_POSTGRES_MATCHES, {"query": query, "limit": limit}).all()
        connection.execute(_USE_THE_INDEX, {"on": None})
    return list(map(Match._make, rows))
