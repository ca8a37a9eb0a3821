from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller

from tests.production.deployment import Deployment
from tests.servers import free_port


@pytest.fixture
def deployment(tmp_path, postgres, redis):
    """Its clock stands 100 days ago, until the test moves it."""
    since = datetime.now(UTC) - timedelta(days=100)
    with Deployment(tmp_path, postgres.new_database(), redis.url).opened(since) as opened:
        yield opened


class Mailbox:
    """A real SMTP server on loopback. It refuses any address that starts with "nobody"."""

    def __init__(self):
        self.port, self.messages = free_port(), []
        self.url = f"smtp://127.0.0.1:{self.port}"

    @contextmanager
    def open(self, **options):
        server = Controller(self, hostname="127.0.0.1", port=self.port, ready_timeout=30, **options)
        server.start()
        try:
            yield self
        finally:
            server.stop()

    def to(self, address):
        return [message for message in self.messages if message["To"] == address]

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody"):
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


@pytest.fixture
def mailbox():
    with Mailbox().open() as opened:
        yield opened
