"""Storing an export's rows, a batch to a transaction so that the site keeps serving.

A batch goes into a temporary table, and from there by one statement for each real table. That
spares a round trip a row, and lets the full-text index take the whole batch at once.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from sqlalchemy import (
    Column,
    ColumnElement,
    Insert,
    MetaData,
    Table,
    Text,
    case,
    exists,
    func,
    literal,
    or_,
    select,
    true,
)

from app.catalog import fulltext, reports
from app.catalog.export_rows import Row, Skip
from app.catalog.models import Product, Revision, Source, State
from app.core.database import db, insert, is_postgres, lock

BATCH_ROWS = 25_000
BATCH_CHARACTERS = 10_000_000
# Unsorted rows touch the barcode indexes all over. The cache holds those of a million products,
# and the log takes several batches before their pages are copied back, once.
SQLITE_PRAGMAS = ("cache_size = -48000", "wal_autocheckpoint = 50000", "temp_store = MEMORY")

_incoming = Table(
    "incoming", MetaData(), *(Column(name, Text) for name in Row._fields), prefixes=["TEMPORARY"]
)
_held = Revision.__table__.alias("held")
# What makes two imported revisions the same, and the first fields of a Row.
_IDENTITY = ("barcode", "text", "allergen_tags", "trace_tags")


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
    # Held back until the end, since a later row for the same barcode would overrule them.
    changed_back: dict[str, Row] = {}
    for number, row in enumerate(rows, 1):
        if isinstance(row, str):
            tally.reasons[row] += 1
        else:
            batch.append(row)
            characters += len(row.text) + len(row.allergen_tags) + len(row.trace_tags)
        if number % BATCH_ROWS == 0 or characters > BATCH_CHARACTERS:
            _store(batch, tally, changed_back)
            batch, characters = [], 0
            yield
    _store(batch, tally, changed_back)
    yield
    waiting = list(changed_back.values())
    for start in range(0, len(waiting), BATCH_ROWS):
        _restore(waiting[start : start + BATCH_ROWS], tally)
        yield


def _store(rows: list[Row], tally: Tally, changed_back: dict[str, Row]) -> None:
    if not rows:
        return
    # Rows that differ only in name are one revision. Indexes fill fastest in order, and to the
    # full-text one a barcode is a number.
    distinct = sorted({row[:4]: row for row in rows}.values(), key=lambda row: int(row.barcode))
    with _staged(distinct):
        if _add_products() == len(distinct):
            added = _insert_revisions(true())  # All are new, so there is nothing to compare with.
        else:
            _rename_products()
            added = _add_revisions(~_held_before())
        behind = _superseded() if added < len(rows) else set()
    for row in rows if behind or changed_back else ():
        changed_back.pop(row.barcode, None)
        if row[:4] in behind:
            changed_back[row.barcode] = row
    tally.imported += added
    tally.reasons += Counter({Skip.ALREADY_IMPORTED: len(rows) - added})


def _restore(rows: list[Row], tally: Tally) -> None:
    with _staged(rows):
        added = _add_revisions(_is_superseded())
    tally.imported += added
    tally.reasons -= Counter({Skip.ALREADY_IMPORTED: added})


@contextmanager
def _staged(rows: list[Row]) -> Iterator[None]:
    """One transaction, with these rows in the temporary table."""
    connection = db.session.connection()
    for pragma in () if is_postgres() else SQLITE_PRAGMAS:
        connection.exec_driver_sql(f"PRAGMA {pragma}")
    lock("import", 0)
    _incoming.create(connection)
    if is_postgres():
        with connection.connection.cursor().copy("COPY incoming FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
        connection.exec_driver_sql("ANALYZE incoming (barcode)")
    else:
        fulltext.tune_for_batches(connection)
        marks = ", ".join("?" * len(Row._fields))
        connection.exec_driver_sql(f"INSERT INTO incoming VALUES ({marks})", rows)
    yield
    _incoming.drop(connection)
    db.session.commit()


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


def _add_products() -> int:
    columns = ("barcode", "name", "brand", "words")
    # SQLite cannot parse ON CONFLICT after a SELECT that has no WHERE.
    products = select(*_incoming.c[columns], true()).where(true())
    statement = insert(Product).from_select([*columns, "named_by_import"], products)
    return _rows_inserted(statement.on_conflict_do_nothing())


def _add_revisions(wanted: ColumnElement[bool]) -> int:
    first_id = (db.session.scalar(select(func.max(Revision.id))) or 0) + 1
    added = _insert_revisions(wanted)
    retired = exists().where(
        _held.c.barcode == Revision.barcode, _held.c.id < first_id, _held.c.state == State.RETIRED
    )
    beside_retired = select(Revision.barcode).where(Revision.id >= first_id, retired)
    for barcode in set(db.session.scalars(beside_retired)):
        reports.flag_copies_of_retired(barcode, first_id)
    return added


def _insert_revisions(wanted: ColumnElement[bool]) -> int:
    new = select(*_incoming.c[_IDENTITY], literal(Source.IMPORT.value)).where(wanted)
    return _rows_inserted(insert(Revision).from_select([*_IDENTITY, "source"], new))


def _rows_inserted(statement: Insert) -> int:
    counted = statement.execution_options(preserve_rowcount=True)
    return db.session.connection().execute(counted).rowcount


def _same_import() -> list[ColumnElement[bool]]:
    same = (_held.c[name] == _incoming.c[name] for name in _IDENTITY)
    return [_held.c.source == Source.IMPORT, *same]


def _held_before() -> ColumnElement[bool]:
    return exists().where(*_same_import())


def _is_superseded() -> ColumnElement[bool]:
    """The row was imported before and never retired, and a different one has been since."""
    never_retired = func.count().filter(_held.c.state == State.RETIRED) == 0
    its_own = select(case((never_retired, func.max(_held.c.id)))).where(*_same_import())
    newest = select(func.max(Revision.id).filter(Revision.source == Source.IMPORT)).where(
        Revision.barcode == _incoming.c.barcode, Revision.state != State.RETIRED
    )
    return its_own.scalar_subquery() < newest.scalar_subquery()


def _superseded() -> set[tuple[str, ...]]:
    return set(
        map(tuple, db.session.execute(select(*_incoming.c[_IDENTITY]).where(_is_superseded())))
    )
