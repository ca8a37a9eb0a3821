"""Migrations, found beside the code whether it runs from a checkout or a wheel."""

from importlib import resources

import flask_migrate
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from flask import Flask, current_app

from app.core.database import db

DIRECTORY = str(resources.files("migrations"))


def init_migrations(app: Flask) -> None:
    flask_migrate.Migrate(app, db, directory=DIRECTORY)


def is_current() -> bool:
    with db.engine.connect() as connection:
        applied = MigrationContext.configure(connection).get_current_revision()
    return applied == ScriptDirectory(DIRECTORY).get_current_head()


def upgrade() -> None:
    if "migrate" not in current_app.extensions:
        init_migrations(current_app)
    flask_migrate.upgrade()
