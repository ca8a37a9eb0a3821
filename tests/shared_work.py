"""Each test has an app and a database of its own. What they would all work out alike is done once.

Making routes, tables, SQL and templates afresh would take longer than most tests do.
"""

from functools import cache, partial
from pathlib import Path

from flask import Flask
from jinja2 import BytecodeCache
from sqlalchemy import event
from werkzeug.routing import Rule

from app.core.database import db

_dialects, _statements, _templates = {}, {}, {}
_empty_database = bytearray()


def prepare(app):
    """Give the app its tables. Call it in the app's context, before anything has connected."""
    app.jinja_env.bytecode_cache = KeptTemplates()
    engine = db.engine
    # A compiled statement is kept under the dialect object that compiled it.
    engine.dialect = _dialects.setdefault(engine.name, engine.dialect)
    engine.update_execution_options(compiled_cache=_statements)
    if engine.name == "sqlite":
        event.listen(engine, "connect", _never_wait_for_the_disk)
        _fill(Path(engine.url.database))
    else:
        db.create_all()


def _fill(file):
    if _empty_database:
        file.write_bytes(_empty_database)
    else:
        db.create_all()
        db.engine.dispose()
        _empty_database.extend(file.read_bytes())


def _never_wait_for_the_disk(connection, _record):
    """Tests kill processes, but never the machine."""
    connection.execute("PRAGMA synchronous = OFF")


class KeptTemplates(BytecodeCache):
    def load_bytecode(self, bucket):
        bucket.code = _templates.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket):
        _templates[bucket.key, bucket.checksum] = bucket.code


class LazyRule(Rule):
    """Compiles the function behind `url_for` when it is first called, and few ever are."""

    def _compile_builder(self, append_unknown=True):
        builder = cache(partial(super()._compile_builder, append_unknown))
        return lambda rule, /, **values: builder()(rule, **values)


Flask.url_rule_class = LazyRule
