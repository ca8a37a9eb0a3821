"""The app as local mode runs it. Only its settings differ from production's."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

from flask import Flask, request
from sqlalchemy import select

from app.billing.models import Customer
from app.core import clock, facts, schema
from app.core.database import db
from app.core.errors import Refusal
from app.core.settings import settings
from app.factory import create_app
from app.local import routes
from app.local.home import MovableClock, home, home_lock, secret_key
from app.local.world import World
from sandbox import Sandbox

# What `munchable run` leaves in the database for its server, and for commands beside it.
ADDRESS = "local-address"
WEBHOOK_SECRET = "local-webhook-secret"
SANDBOX_PORT = "local-sandbox-port"


@contextmanager
def local_app() -> Iterator[Flask]:
    """With a Stripe test key it talks to Stripe, and has no sandbox or movable clock."""
    config = settings()
    if config.has_live_stripe_key:
        raise Refusal("live_key", "Local mode refuses a live Stripe key. Unset STRIPE_SECRET_KEY.")
    app = create_app(
        database_url=config.database_url or f"sqlite:///{home() / 'munchable.db'}",
        secret_key=secret_key(),
        TRUSTED_HOSTS=["127.0.0.1", "localhost"],
    )
    app.before_request(_refuse_other_sites)
    with ExitStack() as stack:
        with app.app_context():
            stack.callback(db.engine.dispose)
            _open_database()
            app.config["BASE_URL"] = facts.read(ADDRESS) or "http://127.0.0.1:8000"
            if not config.stripe_secret_key:
                _add_sandbox(app, stack)
        yield app


def _open_database() -> None:
    if not schema.is_current():
        with home_lock("migrate"):
            schema.upgrade()
    if db.session.scalar(select(Customer.user_id).where(Customer.livemode).limit(1)):
        missing = ", ".join(settings().missing_for_production)
        raise Refusal("live_data", f"This database has real customers, and needs {missing}.")


def _add_sandbox(app: Flask, stack: ExitStack) -> None:
    """Each process serves the sandbox itself, from the one file that holds its state."""
    clock.source = movable = MovableClock()
    stripe = Sandbox(home() / "stripe.db", movable)
    base = _serve(stripe, stack)
    app.extensions["world"] = World(stripe, movable.move_to)
    app.config.update(
        STRIPE_API_BASE=base,
        STRIPE_PAGES=base,
        STRIPE_SECRET_KEY=stripe.key,
        STRIPE_WEBHOOK_SECRET=facts.read(WEBHOOK_SECRET),
        LOCAL_BANNER="local/_banner.html",
        DEMO_PANEL="local/_samples.html",
    )
    app.register_blueprint(routes.blueprint)


def _serve(stripe: Sandbox, stack: ExitStack) -> str:
    """On the same port as before, so that links to checkouts and invoices outlive a restart."""
    usual = facts.read(SANDBOX_PORT)
    try:
        base = stack.enter_context(stripe.serve(int(usual or 0)))
    except OSError:
        # The server has it, and this is a command beside it.
        return stack.enter_context(stripe.serve())
    if usual is None:
        facts.write(SANDBOX_PORT, str(urlsplit(base).port))
        db.session.commit()
    return base


def _refuse_other_sites() -> None:
    """A page on the web can send requests to 127.0.0.1, and `/sandbox` asks for no password."""
    if request.method != "GET" and request.origin not in (None, request.host_url.rstrip("/")):
        raise Refusal("other_site", "Local mode takes no requests from other sites.", 403)
