"""Each test has an app and a database of its own. What they would all work out alike is done once.

Making routes, tables and SQL afresh would take longer than most tests do.
"""

import shutil
from functools import cache, partial

from flask import Flask
from jinja2 import FileSystemBytecodeCache
from sqlalchemy import event
from werkzeug.routing import Rule

from app.core.database import db


class LazyRule(Rule):
    """Compiles the function behind `url_for` when it is first called, and few ever are."""

    def _compile_builder(self, append_unknown=True):
        builder = cache(partial(super()._compile_builder, append_unknown))
        return lambda rule, /, **values: builder()(rule, **values)


Flask.url_rule_class = LazyRule


class SharedWork:
    def __init__(self, folder):
        self._templates = FileSystemBytecodeCache(folder)
        self._empty_tables = folder / "empty.db"
        self._dialects, self._statements = {}, {}

    def prepare(self, app):
        """Call it in the app's context, while its database is empty."""
        app.jinja_env.bytecode_cache = self._templates
        engine = db.engine
        # A compiled statement is kept under the dialect object that compiled it.
        engine.dialect = self._dialects.setdefault(engine.name, engine.dialect)
        engine.update_execution_options(compiled_cache=self._statements)
        if engine.name == "sqlite":
            event.listen(engine, "connect", _never_wait_for_the_disk)
            self._copy_tables(engine.url.database)
        else:
            db.create_all()

    def _copy_tables(self, path):
        if self._empty_tables.exists():
            shutil.copy(self._empty_tables, path)
        else:
            db.create_all()
            db.engine.dispose()
            shutil.copy(path, self._empty_tables)


def _never_wait_for_the_disk(connection, _record):
    """Tests kill processes, but never the machine."""
    connection.execute("PRAGMA synchronous = OFF")
