import flask_migrate
import pytest
from sqlalchemy import inspect, text

from app.core import schema
from app.core.database import db
from app.core.errors import Refusal
from app.factory import create_app


def shape():
    """What Alembic's own comparison leaves out: checks, and the conditions of partial indexes."""
    found = inspect(db.engine)
    return {
        table: (
            sorted(
                (check["name"], check["sqltext"]) for check in found.get_check_constraints(table)
            ),
            sorted(
                (index["name"], *sorted(map(str, index.get("dialect_options", {}).values())))
                for index in found.get_indexes(table)
            ),
        )
        for table in db.metadata.tables
    }


@pytest.mark.both_databases
def test_the_migrations_build_what_the_models_declare(app, request, tmp_path):
    declared = shape()
    on_postgres = db.engine.dialect.name == "postgresql"
    empty = request.getfixturevalue("postgres").new_database() if on_postgres else None
    migrated = create_app(database_url=empty or f"sqlite:///{tmp_path}/new.db", secret_key="x")
    with migrated.app_context():
        assert not schema.is_current()
        schema.upgrade()
        assert schema.is_current()
        flask_migrate.check()
        assert shape() == declared

        db.session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
        db.session.commit()
        with pytest.raises(Refusal, match="newer Munchable"):
            schema.is_current()
        db.engine.dispose()
