"""Migrations, found beside the code whether it runs from a checkout or a wheel.

Every command checks the schema and few change it, so Alembic is loaded only for that.
"""

from importlib import resources

from flask import Flask, current_app
from sqlalchemy import inspect, text

from app.core.database import db
from app.core.errors import Refusal

# A test holds this to the last migration.
NEWEST = "0002"


def init_migrations(app: Flask) -> None:
    from flask_migrate import Migrate

    Migrate(app, db, directory=str(resources.files("migrations")))


def is_current() -> bool:
    with db.engine.connect() as connection:
        if not inspect(connection).has_table("alembic_version"):
            return False
        applied: str = connection.scalar(text("SELECT version_num FROM alembic_version")) or ""
    if applied > NEWEST:
        raise Refusal("newer_database", "This database is from a newer Munchable. Upgrade to it.")
    return applied == NEWEST


def upgrade() -> None:
    import flask_migrate

    if "migrate" not in current_app.extensions:
        init_migrations(current_app)
    flask_migrate.upgrade()
