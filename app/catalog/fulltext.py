"""The full-text index of `products.words`: FTS5 on SQLite, GIN on PostgreSQL."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, Table, text

NAME = "product_search"
# FTS5 keeps an index of prefixes up to this long.
INDEXED_LETTERS = 4
MAX_COMPLETIONS = 50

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
        "(words, content='', tokenize=ascii, prefix='1 2 3 4', detail=none, columnsize=0)",
        f"CREATE VIRTUAL TABLE {NAME}_terms USING fts5vocab({NAME}, instance)",
        f"CREATE TRIGGER {NAME}_insert AFTER INSERT ON products BEGIN {_ADD} END",
        f"CREATE TRIGGER {NAME}_update AFTER UPDATE OF words ON products"
        f" BEGIN {_REMOVE} {_ADD} END",
    ),
    "postgresql": (f"CREATE INDEX {NAME} ON products USING gin ({_VECTOR})",),
}

# Not EXISTS, which PostgreSQL turns into a join that it may start from the wrong table.
_SERVABLE = (
    "1 = (SELECT 1 FROM revisions WHERE revisions.barcode = products.barcode"
    " AND confident AND state = 'in_service' LIMIT 1)"
)
_SQLITE_MATCHES = text(
    f"SELECT barcode, name, brand, products.words FROM {NAME} CROSS JOIN products ON barcode ="
    f" printf(CASE WHEN {NAME}.rowid < 100000000 THEN '%08d' ELSE '%013d' END, {NAME}.rowid)"
    f" WHERE {NAME} MATCH :query AND {_SERVABLE} LIMIT :limit"
)
# Hops from one indexed word to the next. "!" sorts before every letter and digit.
_SQLITE_COMPLETIONS = text(
    "WITH RECURSIVE hop(after, term) AS (SELECT :start, NULL UNION ALL SELECT NULL,"
    f" (SELECT term FROM {NAME}_terms WHERE term >= coalesce(after, hop.term || '!') LIMIT 1)"
    " FROM hop WHERE after IS NOT NULL OR term GLOB :start || '*' LIMIT :limit + 1)"
    " SELECT term FROM hop WHERE term GLOB :start || '*'"
)
_POSTGRES_MATCHES = text(
    "SELECT barcode, name, brand, words FROM products"
    f" WHERE {_VECTOR} @@ CAST(:query AS tsquery) AND {_SERVABLE} LIMIT :limit"
)
# Given a LIMIT, the planner bets on meeting matches early in the table, and may read all of it.
# Its estimate for a short prefix can also set off a JIT compilation slower than the query.
_USE_THE_INDEX = text(
    "SELECT set_config('enable_seqscan', :on, true), set_config('jit', :on, true)"
)


class Match(NamedTuple):
    barcode: str
    name: str
    brand: str
    words: str


def create(_products: Table, connection: Connection, **_: object) -> None:
    for statement in _SCHEMA[connection.dialect.name]:
        connection.exec_driver_sql(statement)


def drop(_products: Table, connection: Connection, **_: object) -> None:
    """FTS5's tables do not go with `products`, as its triggers and PostgreSQL's index do."""
    for table in (f"{NAME}_terms", NAME):
        connection.exec_driver_sql(f"DROP TABLE IF EXISTS {table}")


def tune_for_batches(connection: Connection) -> None:
    """FTS5's defaults would write a batch in many pieces, and then merge them again and again."""
    setting = text(f"INSERT INTO {NAME} ({NAME}, rank) VALUES (:name, :value)")
    for name, value in (("hashsize", 8 << 20), ("automerge", 16)):
        connection.execute(setting, {"name": name, "value": value})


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
        starts = [_starting_with(connection, word) for word in begun]
        query = " AND ".join([f'"{word}"' for word in whole] + starts)
        rows = connection.execute(_SQLITE_MATCHES, {"query": query, "limit": limit}).all()
    else:
        query = " & ".join([f"'{word}'" for word in whole] + [f"'{word}':*" for word in begun])
        connection.execute(_USE_THE_INDEX, {"on": "off"})
        rows = connection.execute(_POSTGRES_MATCHES, {"query": query, "limit": limit}).all()
        connection.execute(_USE_THE_INDEX, {"on": None})
    return list(map(Match._make, rows))


def _starting_with(connection: Connection, start: str) -> str:
    """FTS5 loads every match of a long prefix before it gives one. Whole words it reads lazily."""
    if len(start) > INDEXED_LETTERS:
        found = connection.scalars(_SQLITE_COMPLETIONS, {"start": start, "limit": MAX_COMPLETIONS})
        if 0 < len(words := [f'"{word}"' for word in found]) < MAX_COMPLETIONS:
            return f"({' OR '.join(words)})"
    return f'"{start}"*'
