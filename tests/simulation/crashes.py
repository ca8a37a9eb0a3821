"""Kills "the process" just before or just after a commit or a request to Stripe."""

from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import stripe
from sqlalchemy.orm import Session

from app.billing.client import PacedHttp
from app.core.database import db


class Died(BaseException):
    """Not an Exception, so that none of the app's handlers gets to tidy up."""


class Crashes:
    def __init__(self, random):
        self.random = random
        self.chance = 0
        self.count = 0
        self._armed = False

    @contextmanager
    def installed(self):
        with ExitStack() as patches:
            for owner, name in ((Session, "commit"), (PacedHttp, "request")):
                patches.enter_context(patch.object(owner, name, self._mortal(getattr(owner, name))))
            patches.enter_context(
                patch.object(stripe.HTTPClient, "_sleep_time_seconds", lambda *_, **__: 0)
            )
            yield self

    def survived(self, work):
        """Run app code that may die. Only what it committed is left afterwards."""
        was_armed, self._armed = self._armed, True
        try:
            work()
        except Died:
            db.session.remove()
            return False
        finally:
            self._armed = was_armed
        return True

    def _mortal(self, step):
        def between_two_chances(*args, **kwargs):
            self._maybe_die()
            result = step(*args, **kwargs)
            self._maybe_die()
            return result

        return between_two_chances

    def _maybe_die(self):
        if self._armed and self.random.random() < self.chance:
            self.count += 1
            raise Died
