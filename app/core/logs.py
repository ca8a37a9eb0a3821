"""Production's logs: one JSON object a line, on standard error.

A path can hold a barcode or a reset link's token, so a request is named by its route's template.
"""

import json
import logging
import sys
import traceback
from datetime import UTC, datetime

from flask import Flask, has_request_context, request

# Libraries are heard only when they warn: below that, Stripe's logs every address that it asks for.
OURS = ("app", "jobs")


class JsonLines(logging.Formatter):
    """Further fields come from `extra={"fields": {...}}`."""

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if has_request_context():
            line.update(method=request.method, route=route_template())
        if record.exc_info and (error := record.exc_info[1]):
            line.update(error=type(error).__name__, stack=_stack(error))
            # An error's own words may quote what someone sent us, such as their conditions.
            if not has_request_context():
                line["detail"] = gist(error)
        return json.dumps(line, default=str)


def init_logs(app: Flask) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.captureWarnings(True)
    for name in OURS:
        logging.getLogger(name).setLevel(logging.INFO)

    # Flask's own message for this names the path.
    app.log_exception = lambda exc_info: app.logger.error(  # type: ignore[method-assign]
        "A request failed", exc_info=exc_info
    )


def gist(error: BaseException) -> str:
    """The first line. PostgreSQL goes on to quote the row that it refused."""
    return str(error).partition("\n")[0]


def route_template() -> str:
    return request.url_rule.rule if request.url_rule else "unmatched"


def _stack(error: BaseException) -> list[str]:
    frames = traceback.extract_tb(error.__traceback__)
    return [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames]
