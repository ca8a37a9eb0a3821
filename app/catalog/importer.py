"""Storing an export's rows, a batch to a transaction so that the site keeps serving.

A batch goes into a temporary table, and from there by one statement for each real table. That
spares a round trip a row, and lets the full-text index take the whole batch at once.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter

from sqlalchemy import Column, MetaData, Table, Text, exists, literal, or_, select, true

from app.catalog.export_rows import Row, Skip
from app.catalog.models import Product, Revision, Source
from app.core.database import db, insert, is_postgres, lock

BATCH_ROWS = 25_000
BATCH_CHARACTERS = 10_000_000
# Enough for the barcode indexes of a million products, which unsorted rows touch all over.
SQLITE_CACHE_KB = 48_000

_incoming = Table(
    "incoming", MetaData(), *(Column(name, Text) for name in Row._fields), prefixes=["TEMPORARY"]
)


@dataclass
class Tally:
    imported: int = 0
    reasons: Counter[str] = field(default_factory=Counter)

    @property
    def skipped(self) -> int:
        return self.reasons.total()


def import_rows(rows: Iterable[Row | str], tally: Tally) -> Iterator[None]:
    """Store rows and count them in `tally`, pausing after each committed batch."""
    batch: list[Row] = []
    characters = 0
    for number, row in enumerate(rows, 1):
        if isinstance(row, str):
            tally.reasons[row] += 1
        else:
            batch.append(row)
            characters += len(row.text) + len(row.allergen_tags) + len(row.trace_tags)
        if number % BATCH_ROWS == 0 or characters > BATCH_CHARACTERS:
            _store(batch, tally)
            batch, characters = [], 0
            yield
    _store(batch, tally)
    yield


def _store(rows: list[Row], tally: Tally) -> None:
    if not rows:
        return
    # Rows that differ only in name are one revision. Indexes fill fastest in order.
    distinct = sorted({row[:4]: row for row in rows}.values(), key=attrgetter("barcode"))
    if not is_postgres():
        for pragma in (f"cache_size = -{SQLITE_CACHE_KB}", "temp_store = MEMORY"):
            db.session.connection().exec_driver_sql(f"PRAGMA {pragma}")
    lock("import", 0)
    _stage(distinct)
    _rename_products()
    _add_products()
    added = _add_revisions()
    _incoming.drop(db.session.connection())
    db.session.commit()
    tally.imported += added
    tally.reasons += Counter({Skip.ALREADY_IMPORTED: len(rows) - added})


def _stage(rows: list[Row]) -> None:
    connection = db.session.connection()
    _incoming.create(connection)
    if is_postgres():
        with connection.connection.cursor().copy("COPY incoming FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
        connection.exec_driver_sql("ANALYZE incoming (barcode)")
    else:
        marks = ", ".join("?" * len(Row._fields))
        connection.exec_driver_sql(f"INSERT INTO incoming VALUES ({marks})", rows)


def _rename_products() -> None:
    renamed = (
        select(Product, _incoming.c.name, _incoming.c.brand)
        .join_from(_incoming, Product, Product.barcode == _incoming.c.barcode)
        .where(or_(Product.name != _incoming.c.name, Product.brand != _incoming.c.brand))
        .with_for_update(of=Product)
    )
    for product, name, brand in db.session.execute(renamed).all():
        product.offer_name(name, brand, by_import=True)
    db.session.flush()


def _add_products() -> None:
    columns = ("barcode", "name", "brand", "words")
    # SQLite cannot parse ON CONFLICT after a SELECT that has no WHERE.
    products = select(*_incoming.c[columns], true()).where(true())
    statement = insert(Product).from_select([*columns, "named_by_import"], products)
    db.session.execute(statement.on_conflict_do_nothing())


def _add_revisions() -> int:
    columns = ("barcode", "text", "allergen_tags", "trace_tags")
    held = Revision.__table__.alias("held")
    same = (held.c[name] == _incoming.c[name] for name in columns)
    new = select(*_incoming.c[columns], literal(Source.IMPORT.value)).where(
        ~exists().where(held.c.source == Source.IMPORT, *same)
    )
    statement = insert(Revision).from_select([*columns, "source"], new)
    counted = statement.execution_options(preserve_rowcount=True)
    return db.session.connection().execute(counted).rowcount
