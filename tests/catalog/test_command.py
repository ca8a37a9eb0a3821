import gzip
import json

import pytest
from click.testing import CliRunner
from sqlalchemy import text

from app.catalog.commands import import_export
from app.catalog.search import search
from app.core import schema
from app.core.database import db
from tests.catalog.support import BARCODE, RICE, imported, json_lines

DEFINITIONS = {
    "sqlite": "SELECT sql FROM sqlite_master WHERE name LIKE 'product_search%' ORDER BY name",
    "postgresql": "SELECT indexdef FROM pg_indexes WHERE indexname = 'product_search'",
}


def test_the_command_prints_one_record_and_keeps_progress_to_standard_error(tmp_path, clock):
    export = tmp_path / "misnamed.csv"
    rows = json_lines(*({"code": code, "ingredients_text": RICE} for code in (BARCODE, "12")))
    export.write_bytes(gzip.compress(rows.encode()))
    result = CliRunner().invoke(import_export, [str(export), "--json"], catch_exceptions=False)
    assert json.loads(result.stdout) == {
        "imported": 1,
        "skipped": 1,
        "reasons": {"barcode_length": 1},
    }
    assert "100% 1 imported, 1 skipped" in result.stderr


@pytest.mark.both_databases
def test_migrations_make_the_same_search_index_as_the_models(app):
    definitions = text(DEFINITIONS[db.engine.dialect.name])
    from_models = db.session.scalars(definitions).all()
    db.session.commit()
    db.drop_all()
    schema.upgrade()
    assert db.session.scalars(definitions).all() == from_models
    imported(product_name="Rice cakes")
    assert [hit.barcode for hit in search("cake")] == [BARCODE]
