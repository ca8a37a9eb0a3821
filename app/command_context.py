"""The app that a command works in: production's, or the local one in `MUNCHABLE_HOME`."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from sqlalchemy.exc import OperationalError

from app.core import schema
from app.core.errors import Refusal
from app.core.settings import settings
from app.factory import create_production_app


def command_context() -> AbstractContextManager[None]:
    return production_context() if settings().is_production else local_context()


@contextmanager
def production_context(*, migrate: bool = False) -> Iterator[None]:
    with create_production_app().app_context(), _database_errors_refused():
        if not schema.is_current():
            if not migrate:
                message = "The database is out of date. Run `munchable migrate`."
                raise Refusal("not_migrated", message)
            schema.upgrade()
        yield


@contextmanager
def local_context() -> Iterator[None]:
    # Imported here so that production never loads the sandbox.
    from app.local.factory import local_app

    with _database_errors_refused(), local_app() as app, app.app_context():
        yield


@contextmanager
def _database_errors_refused() -> Iterator[None]:
    try:
        yield
    except OperationalError as error:
        reason = str(error.orig).splitlines()[0]
        raise Refusal("unavailable", f"The database failed: {reason}", 503) from error
