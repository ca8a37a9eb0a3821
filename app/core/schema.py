"""Migrations, found beside the code whether it runs from a checkout or a wheel.

Every command checks the schema and few change it, so Alembic is loaded only for that.
"""

from importlib import resources

from flask import Flask, current_app
from sqlalchemy import inspect, text

from app.core.database import db

FOLDER = resources.files("migrations")


def init_migrations(app: Flask) -> None:
    from flask_migrate import Migrate

    Migrate(app, db, directory=str(FOLDER))


def newest() -> str:
    """A migration's file begins with its number, which `migrations/env.py` gives it."""
    names = (file.name for file in (FOLDER / "versions").iterdir())
    return max(name.partition("_")[0] for name in names if name.endswith(".py"))


def is_current() -> bool:
    with db.engine.connect() as connection:
        if not inspect(connection).has_table("alembic_version"):
            return False
        return bool(connection.scalar(text("SELECT version_num FROM alembic_version")) == newest())


def upgrade() -> None:
    import flask_migrate

    if "migrate" not in current_app.extensions:
        init_migrations(current_app)
    flask_migrate.upgrade()
