import sqlite3

import pytest
from sqlalchemy import func, select

from app.catalog import importer, reports
from app.catalog.export_formats import read_export
from app.catalog.models import Revision
from app.catalog.search import search
from app.core.database import db
from tests.catalog.support import (
    BARCODE,
    MAIZE,
    RICE,
    RICE_MISREAD,
    WHEAT,
    barcode,
    imported,
    json_lines,
    load,
    opened,
    read,
    seen_by,
)

TEN = json_lines(*({"code": barcode(n), "ingredients_text": f"{RICE}\0"} for n in range(10)))


def revision_count():
    return db.session.scalar(select(func.count(Revision.id)))


@pytest.mark.both_databases
def test_an_interrupted_import_keeps_its_batches_and_a_second_run_adds_the_rest(app, monkeypatch):
    monkeypatch.setattr(importer, "BATCH_ROWS", 4)
    next(importer.import_rows(read_export(opened(TEN)), importer.Tally()))
    db.session.rollback()
    assert revision_count() == 4
    tally = load(TEN + "{}\n")
    assert (tally.imported, tally.skipped) == (6, 5)
    assert tally.reasons == {"already_imported": 4, "no_ingredients": 1}
    assert revision_count() == 10


def test_long_texts_make_smaller_batches(app, monkeypatch):
    monkeypatch.setattr(importer, "BATCH_CHARACTERS", 2 * len(RICE))
    next(importer.import_rows(read_export(opened(TEN)), importer.Tally()))
    assert revision_count() == 3


@pytest.mark.both_databases
def test_a_changed_row_is_a_new_revision_and_a_changed_name_is_not(app, clock):
    imported(WHEAT, product_name="Loaf", brands="Alder", allergens_tags=["en:gluten"])
    clock.advance(days=1)
    assert imported(RICE).imported == 1
    assert imported(RICE, traces_tags=["en:nuts"]).imported == 1
    assert imported(RICE, product_name="Cakes", traces_tags=["en:nuts"]).imported == 0
    now = seen_by()
    assert (now.text, now.other_texts, now.read_at) == (RICE, (WHEAT,), clock.now)
    assert (now.allergen_tags, now.trace_tags) == (("en:gluten",), ("en:nuts",))
    assert (now.name, now.brand, now.source, now.unconfirmed) == ("Cakes", "Alder", "import", False)
    assert (search("loaf"), len(search("cakes"))) == ([], 1)


@pytest.mark.both_databases
def test_one_barcode_spelt_twice_in_a_file_is_one_product_with_both_lists(app):
    export = json_lines(
        {"code": BARCODE, "ingredients_text": WHEAT},
        {"code": f"0{BARCODE}", "ingredients_text": WHEAT},
        {"code": BARCODE, "ingredients_text": MAIZE},
    )
    assert (load(export).imported, load(export).imported) == (2, 0)
    assert (seen_by().text, seen_by().other_texts) == (MAIZE, (WHEAT,))


def test_an_import_never_overwrites_a_contribution(account):
    read(account(), name="Rice cakes")
    for name in ("Loaf", "Bread"):
        imported(WHEAT, product_name=name, brands="Alder")
    now = seen_by()
    assert (now.text, now.source, now.other_texts) == (RICE, "contribution", (WHEAT,))
    assert (now.name, now.brand) == ("Rice cakes", "Alder")


def test_the_database_is_free_to_write_while_the_file_is_being_read(app, monkeypatch):
    monkeypatch.setattr(importer, "BATCH_ROWS", 4)
    site = sqlite3.connect(db.engine.url.database, timeout=0)

    def rows_with_a_write_between():
        for number, row in enumerate(read_export(opened(TEN))):
            with site:
                site.execute("INSERT INTO facts VALUES (?, '')", [number])
            yield row

    list(importer.import_rows(rows_with_a_write_between(), importer.Tally()))
    site.close()
    assert revision_count() == 10


@pytest.mark.both_databases
def test_a_row_that_changes_back_is_current_again(app):
    assert [imported(text).imported for text in (WHEAT, RICE, WHEAT, WHEAT)] == [1, 1, 1, 0]
    assert (seen_by().text, seen_by().other_texts) == (WHEAT, (RICE,))


@pytest.mark.parametrize("batch_rows", [1, 2, 10])
def test_the_last_of_a_barcode_s_rows_is_current_and_a_second_run_adds_nothing(
    app, monkeypatch, batch_rows
):
    monkeypatch.setattr(importer, "BATCH_ROWS", batch_rows)
    export = json_lines(*({"code": BARCODE, "ingredients_text": t} for t in (RICE, WHEAT, RICE)))
    load(export)
    again = load(export)
    assert (seen_by().text, again.imported, again.skipped) == (RICE, 0, 3)


@pytest.mark.both_databases
@pytest.mark.parametrize(
    "again", [{"text": RICE_MISREAD}, {"text": RICE, "allergens_tags": ["en:celery"]}]
)
def test_a_retired_list_that_is_imported_with_a_small_change_waits_for_an_operator(app, again):
    imported(RICE)
    reports.retire(seen_by().revision_id)
    assert (imported(RICE).imported, seen_by()) == (0, None)
    imported(**again)
    assert seen_by().reported


def test_a_retired_import_does_not_come_back_and_casts_no_doubt_on_another_list(app):
    imported(RICE)
    reports.retire(seen_by().revision_id)
    imported(MAIZE)
    assert (imported(RICE).imported, seen_by().text, seen_by().reported) == (0, MAIZE, False)
