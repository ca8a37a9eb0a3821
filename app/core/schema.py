"""Migrations, found beside the code whether it runs from a checkout or a wheel."""

from importlib import resources

import flask_migrate
from flask import Flask, current_app

from app.core.database import db


def init_migrations(app: Flask) -> None:
    directory = str(resources.files("migrations"))
    flask_migrate.Migrate(app, db, directory=directory, render_as_batch=True)


def upgrade() -> None:
    if "migrate" not in current_app.extensions:
        init_migrations(current_app)
    flask_migrate.upgrade()
