"""What production refuses to start with, and what it believes about a request."""

from collections.abc import Iterable, Iterator
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.middleware.proxy_fix import ProxyFix

from app.core.errors import Refusal
from app.core.settings import Settings

SHORTEST_KEY = 32
PROBES = ("/healthz", "/metrics")
POSTGRESQL = ("postgresql", "postgres", "postgresql+psycopg")


def refuse_unfit(config: Settings) -> None:
    """Name every problem at once, so that nobody finds them one deploy at a time."""
    problems = [*_unusable(config), *(_unsafe(config) if config.has_live_stripe_key else ())]
    if missing := config.missing_for_production:
        problems.insert(0, f"Production needs {', '.join(missing)}.")
    if problems:
        raise Refusal("missing_settings" if missing else "bad_setting", " ".join(problems), 500)


def behind_proxies(app: WSGIApplication, config: Settings) -> WSGIApplication:
    """Only what our own proxies add to `X-Forwarded-For` is believed. A client writes the rest."""
    if hops := config.trusted_proxies:
        app = ProxyFix(app, x_for=hops, x_proto=1)
    if not (host := urlsplit(config.base_url).netloc):
        return app

    def admit_probes(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        # They ask for one machine by its address, and any other request for that is refused.
        if environ["PATH_INFO"] in PROBES:
            environ["HTTP_HOST"] = host
        return app(environ, start_response)

    return admit_probes


def _unusable(config: Settings) -> Iterator[str]:
    # A rehearsal with a test key may keep its data in a file, and do without TLS.
    live = config.has_live_stripe_key
    for name, address, schemes in (
        ("DATABASE_URL", config.database_url, POSTGRESQL if live else (*POSTGRESQL, "sqlite")),
        ("REDIS_URL", config.redis_url, ("redis", "rediss", "unix")),
        ("SMTP_URL", config.smtp_url, ("smtp", "smtps")),
        ("MUNCHABLE_BASE_URL", config.base_url, ("https",) if live else ("https", "http")),
    ):
        if address and _scheme(address) not in schemes:
            yield f"{name} must be an address that starts with {schemes[0]}://."


def _unsafe(config: Settings) -> Iterator[str]:
    if 0 < len(config.secret_key) < SHORTEST_KEY:
        yield f"SECRET_KEY must be at least {SHORTEST_KEY} characters."
    if config.stripe_api_base != Settings.model_fields["stripe_api_base"].default:
        yield "A live Stripe key goes only to Stripe: unset MUNCHABLE_STRIPE_API_BASE."
    if config.mail_from == Settings.model_fields["mail_from"].default:
        yield "MUNCHABLE_MAIL_FROM must be an address of yours."


def _scheme(address: str) -> str | None:
    try:
        return urlsplit(address).scheme if "://" in address else None
    except ValueError:
        return None
