import gc
import os
from datetime import UTC, datetime, timedelta

import pytest
from flask.testing import FlaskClient
from hypothesis import settings as hypothesis_settings

from app.accounts import tokens, users
from app.core import clock as app_clock
from app.core.database import db
from app.core.settings import settings
from app.factory import create_app
from tests import shared_work
from tests.servers import Postgres, Redis

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

pytest_plugins = ["tests.money"]

OUR_VARIABLES = ("MUNCHABLE_", "STRIPE_SECRET", "STRIPE_WEBHOOK", "SECRET_KEY", "RATELIMIT_")
OUR_SERVERS = ("DATABASE_URL", "REDIS_URL", "SMTP_URL")


@pytest.fixture(autouse=True)
def configure(monkeypatch, tmp_path):
    """Gives each test a clean environment, and a way to set variables: `configure(NAME=1)`."""

    def set_variables(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))
        settings.cache_clear()

    for name in list(os.environ):
        if name.startswith(OUR_VARIABLES + OUR_SERVERS):
            monkeypatch.delenv(name)
    set_variables(MUNCHABLE_HOME=tmp_path / "home")
    yield set_variables
    settings.cache_clear()


class Clock:
    def __init__(self):
        self.now = datetime(2027, 3, 10, 12, tzinfo=UTC)

    def __call__(self):
        return self.now.timestamp()

    def set(self, moment):
        self.now = datetime.fromisoformat(moment).replace(tzinfo=UTC)

    def advance(self, **span):
        self.now += timedelta(**span)


@pytest.fixture
def clock(monkeypatch):
    """The app's clock, standing at noon on 10 March 2027 until the test moves it."""
    monkeypatch.setattr(app_clock, "source", Clock())
    return app_clock.source


@pytest.fixture(scope="session")
def postgres():
    server = Postgres()
    yield server
    server.close()


@pytest.fixture
def redis():
    server = Redis()
    yield server
    server.stop()


def pytest_configure(config):
    config.addinivalue_line("markers", "both_databases: run on SQLite and on PostgreSQL")


def pytest_collection_finish():
    # What has been imported by now stays, so the collector need never walk through it again.
    gc.freeze()
    gc.set_threshold(50_000)


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_databases"):
        metafunc.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)


@pytest.fixture
def database_url(request, tmp_path):
    """An empty database: SQLite, or each kind in turn for a test marked `both_databases`."""
    if getattr(request, "param", "sqlite") == "postgresql":
        return request.getfixturevalue("postgres").new_database()
    return f"sqlite:///{tmp_path}/test.db"


class Client(FlaskClient):
    """Gives each request its own app context, as a server does, and can send the CSRF token."""

    def open(self, *args, **kwargs):
        db.session.commit()
        with self.application.app_context():
            return super().open(*args, **kwargs)

    def submit(self, path, data=None, **kwargs):
        """Post a form as a browser that has just loaded one of our pages would."""
        page = self.get("/reset", follow_redirects=True).text
        token = page.split('name="csrf-token" content="')[1].split('"')[0]
        return self.post(path, data={"csrf_token": token, **(data or {})}, **kwargs)

    def sign_in(self, user):
        with self.session_transaction() as session:
            session["_user_id"] = user.fs_uniquifier
            session["fs_paa"] = datetime.now(UTC).timestamp()
        return self


@pytest.fixture
def app(database_url, clock):
    """The app on an empty database, with a context pushed so that tests can call features."""
    app = create_app(
        database_url=database_url,
        secret_key="only for tests",
        TESTING=True,
        BASE_URL="http://localhost",
        SECURITY_PASSWORD_HASH_PASSLIB_OPTIONS={"argon2__rounds": 1, "argon2__memory_cost": 64},
    )
    app.test_client_class = Client
    with app.app_context():
        shared_work.prepare(app)
        yield app
        db.session.remove()
        db.engine.dispose()


@pytest.fixture
def client(app):
    return app.test_client()


@pytest.fixture
def make_user(app):
    """Makes confirmed accounts: `make_user()`, or `make_user("someone@example.com")`."""
    numbers = iter(range(1, 1_000_000))

    def make(email=None, **options):
        user = users.create_account(email or f"user{next(numbers)}@example.com", **options)
        db.session.commit()
        return user

    return make


@pytest.fixture
def user(make_user):
    return make_user()


@pytest.fixture
def bearer(app):
    """Headers with a new token: `bearer(user)` for an account, `bearer()` for a device."""

    def headers(user=None):
        token = tokens.issue_api_token(user.id, "test") if user else tokens.register_device()[1]
        return {"Authorization": f"Bearer {token}"}

    return headers
