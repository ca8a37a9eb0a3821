import socket

import click
from flask import current_app

from app.billing import setup
from app.billing.client import client, listed, stripe_errors_refused
from app.command_context import local_context
from app.core import facts
from app.core.database import db
from app.core.errors import Refusal
from app.core.output import emit, json_option
from app.local import demo, factory, server


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option("--empty", is_flag=True, help="Add no demo data.")
@json_option
def run(port: int, empty: bool, as_json: bool) -> None:
    """Serve on 127.0.0.1 with a pretend Stripe, the schedule and demo data."""
    try:
        socket.create_server((server.HOST, port)).close()
    except OSError:
        raise Refusal("port_taken", f"Port {port} is in use. Choose another with --port.") from None
    address = f"http://{server.HOST}:{port}"
    lines = [f"Munchable is at {address}"]
    with local_context(), stripe_errors_refused():
        facts.write(factory.ADDRESS, address)
        db.session.commit()
        if "world" in current_app.extensions:
            _set_up_sandbox(f"{address}/webhooks/stripe")
            lines.append(f"Move the clock and read mail at {address}/sandbox")
            if not empty:
                demo.add_once()
                lines.append(f"Sign up, or sign in as {demo.EMAIL} with password {demo.PASSWORD}")
        else:
            setup.set_up(webhook_url=None)
    emit(as_json, {"url": address}, "\n".join(lines))
    server.serve(port)


def _set_up_sandbox(webhook_url: str) -> None:
    for endpoint in list(listed("webhook_endpoints")):
        if endpoint["url"] != webhook_url:
            client().v1.webhook_endpoints.delete(endpoint["id"])
    for step in setup.set_up(webhook_url):
        if step.secret:
            facts.write(factory.WEBHOOK_SECRET, step.secret)
    db.session.commit()
