"""The app, the pretend Stripe and the clock, turned together."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from flask import current_app

from app.core import clock
from app.core.database import db
from jobs import runner, status
from sandbox import Sandbox
from sandbox.webhooks import Send


@dataclass(frozen=True)
class World:
    stripe: Sandbox
    move_clock: Callable[[float], None]
    # Stands in for the HTTP request that carries a webhook.
    send: Send | None = None

    def catch_up(self) -> None:
        """Run the renewals, webhooks and jobs that are due, and whatever they set off."""
        self._turn_stripe()
        while runner.run_due():
            if not self._turn_stripe():
                return

    def _turn_stripe(self) -> bool:
        """Returns whether anything happened there."""
        timers = self.stripe.run_due()
        db.session.rollback()
        return timers + self.stripe.deliver_webhooks(self.send) > 0

    def advance(self, to: datetime) -> None:
        """Move the clock forward, stopping at each moment when something happens."""
        while True:
            self.catch_up()
            if clock.now() >= to:
                return
            job_due = status.next_due() or to
            stripe_due = self.stripe.next_due() or to.timestamp()
            self.move_clock(min(to.timestamp(), job_due.timestamp(), stripe_due))


def current_world() -> World:
    world: World = current_app.extensions["world"]
    return world
