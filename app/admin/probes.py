"""`/healthz` for a load balancer, and `/metrics` for Prometheus."""

import hmac
import logging
from contextlib import suppress
from typing import cast

from flask import Blueprint, Flask, Response, current_app, request
from flask.blueprints import BlueprintSetupState
from flask.typing import ResponseReturnValue
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from redis import RedisError
from sqlalchemy.exc import DBAPIError

from app.admin.metrics import Scrape
from app.admin.traffic import init_traffic
from app.core.errors import Refusal
from app.core.logs import gist
from app.core.redis import impatient_redis
from app.core.settings import settings
from jobs.status import statuses

log = logging.getLogger(__name__)

blueprint = Blueprint("probes", __name__)


@blueprint.record_once
def _install(state: BlueprintSetupState) -> None:
    url = state.app.config["REDIS_URL"]
    redis = state.app.extensions["redis"] = impatient_redis(url) if url else None
    init_traffic(cast(Flask, state.app), redis)


@blueprint.get("/healthz")
def health() -> ResponseReturnValue:
    """Only the database can fail this. Pages work without Redis and jobs, and must stay up."""
    try:
        late = any(status.overdue_since for status in statuses())
    except DBAPIError as error:
        log.error("The database is down, or has not been migrated: %s", gist(error))
        return {"status": "down", "database": "down"}, 503
    parts = {"database": "ok", "redis": redis_state(), "jobs": "overdue" if late else "ok"}
    return {"status": "degraded" if late or parts["redis"] == "down" else "ok", **parts}


@blueprint.get("/metrics")
def metrics() -> Response:
    token, sent = settings().metrics_token, request.headers.get("Authorization", "")
    if not (token and hmac.compare_digest(sent.encode(), f"Bearer {token}".encode())):
        raise Refusal("forbidden", "Send MUNCHABLE_METRICS_TOKEN as a bearer token.", 403)
    scrape = Scrape(current_app.extensions["traffic"].totals(), redis_up=redis_state() == "ok")
    return Response(generate_latest(scrape), content_type=CONTENT_TYPE_PLAIN_0_0_4)


def redis_state() -> str:
    if (redis := current_app.extensions["redis"]) is None:
        return "unused"
    with suppress(RedisError):
        redis.ping()
        return "ok"
    return "down"
