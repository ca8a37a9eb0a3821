"""Puts the app together. Production and local mode differ only in what they pass in."""

import gc
from datetime import timedelta
from importlib import import_module
from urllib.parse import urlsplit

from flask import Flask

from app.accounts.security import init_security
from app.core import clock
from app.core.database import init_database
from app.core.error_pages import init_error_pages
from app.core.guards import init_guards
from app.core.logs import init_logs
from app.core.production import behind_proxies, refuse_unfit
from app.core.settings import settings
from app.core.templates import init_templates
from app.core.throttle import init_throttle
from app.core.web import App, absolute_url
from app.scans.lookup import warm_up
from app.wiring import connect_features

# Each has a `blueprint`.
ROUTES = [
    "app.accounts.routes",
    "app.catalog.routes",
    "app.billing.routes",
    "app.rewards.routes",
    "app.site.rewards_page",
    "app.site.frame",
    "app.site.install",
    "app.site.routes",
    "app.site.onboarding",
    "app.site.account",
    "app.site.unlisted",
    "app.site.openapi",
    "app.scans.routes",
    "app.contributions.routes",
    "app.referrals.routes",
    "app.admin.routes",
]


def create_app(
    *, database_url: str, secret_key: str, redis_url: str = "", **config: object
) -> Flask:
    app = App("app")
    app.config.update(
        SECRET_KEY=secret_key,
        SECRET_KEY_FALLBACKS=settings().secret_key_fallbacks,
        SESSION_COOKIE_NAME="munchable",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=365),
        BASE_URL=settings().base_url,
        REDIS_URL=redis_url,
        STRIPE_SECRET_KEY=settings().stripe_secret_key,
        STRIPE_WEBHOOK_SECRET=settings().stripe_webhook_secret,
        STRIPE_API_BASE=settings().stripe_api_base,
        STRIPE_REQUESTS_PER_SECOND=settings().stripe_requests_per_second,
    )
    app.config.update(config)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals.update(settings=settings(), absolute_url=absolute_url)
    app.jinja_env.filters["day"] = clock.day

    init_database(app, database_url)
    init_throttle(app, redis_url)
    init_guards(app)
    init_security(app)
    init_templates(app)
    init_error_pages(app)
    for module in ROUTES:
        app.register_blueprint(import_module(module).blueprint)
    connect_features()
    return app


def create_production_app() -> Flask:
    config = settings()
    refuse_unfit(config)
    address = urlsplit(config.base_url)
    app = create_app(
        database_url=config.database_url,
        secret_key=config.secret_key,
        redis_url=config.redis_url,
        SESSION_COOKIE_SECURE=address.scheme != "http",
        TRUSTED_HOSTS=[address.hostname] if address.hostname else None,
    )
    init_logs(app)
    app.wsgi_app = behind_proxies(app.wsgi_app, config)  # type: ignore[assignment]
    return app


def get_ready_to_serve() -> None:
    """The last step before a process takes requests."""
    warm_up()
    # What is loaded stays, as do remembered labels. The collector would stall requests on both.
    gc.freeze()
    gc.set_threshold(20_000)
