"""One seed's year: a storm, then a calm in which everyone subscribes until their bank is empty."""

import os
import sqlite3
from collections import Counter
from contextlib import closing, contextmanager
from dataclasses import fields, replace
from datetime import timedelta
from itertools import count
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unittest.mock import patch

import stripe

from app.accounts.users import create_account
from app.core import clock, pauses
from app.core.database import db
from app.core.settings import settings
from app.factory import create_app
from app.referrals import sponsors, validation
from app.rewards.outlook import outlook
from jobs.audit import find_problems
from sandbox.faults import Faults
from sandbox.switches import Switches
from tests import shared_work
from tests.conftest import Clock
from tests.money import connected
from tests.simulation import checker
from tests.simulation.crashes import Crashes
from tests.simulation.people import HABITS, PERCENT_PER_PRODUCT, Person

CARDS = ("4242424242424242", "5555555555554444", "4111111111111111")
STORM = timedelta(days=365)
LONGEST_CALM_MONTHS = 24
SETTINGS = {
    "MUNCHABLE_PERCENT_PER_PRODUCT": str(PERCENT_PER_PRODUCT),
    "MUNCHABLE_DAILY_EARNING_LIMIT": "1000",
    "MUNCHABLE_VOUCHER_TIERS": ",".join(map(str, checker.TIERS)),
    "RATELIMIT_ENABLED": "false",
}


def simulate(seed):
    """Raises on a broken promise, and otherwise counts what happened."""
    random, time = Random(seed), Clock()
    switches = Switches(**{switch.name: random.random() < 0.5 for switch in fields(Switches)})
    with (
        TemporaryDirectory() as folder,
        patch.dict(os.environ, SETTINGS, clear=True),
        patch.object(clock, "source", time),
    ):
        settings.cache_clear()
        path = Path(folder, "year.db")
        app = create_app(
            database_url=f"sqlite:///{path}", secret_key="simulation", BASE_URL="http://localhost"
        )
        with app.app_context():
            shared_work.prepare(app)
            with (
                connected(app, time, switches) as world,
                Crashes(random).installed() as crashes,
                closing(sqlite3.connect(path)) as database,
            ):
                try:
                    return Year(seed, random, world, crashes, database).live()
                finally:
                    db.session.remove()
                    db.engine.dispose()


class Year:
    def __init__(self, seed, random, world, crashes, database):
        self.seed, self.random, self.crashes, self.database = seed, random, crashes, database
        self.world = replace(world, send=self._mortal(world.send))
        self.next_number = count(1).__next__
        box = world.stripe
        self.dashboard = stripe.StripeClient(box.key, base_addresses={"api": box.base_url}).v1
        self.dashboard.coupons.create({"id": "friend", "percent_off": 10, "duration": "forever"})
        self.people = []
        self.sponsors = {}
        for card in CARDS:
            self._join(card)
        db.session.commit()
        # It only reads, and is run in full at the end.
        pauses.pause("audit")

    def live(self):
        self._storm()
        storm_ended = clock.now()
        self._calm()
        assert find_problems() == []
        tally = Counter(crashes=self.crashes.count, requests=len(self.world.stripe.requests))
        for person in self.people:
            invoices = person.objects("invoice")
            earned = person.earned_by_contributing() + self._earned_by_referrals(person)
            balance = checker.balance(invoices, earned, self.database)
            tally.update(earned=earned, lost=balance.lost, doubled=balance.doubled)
            tally.update(invoices=len(invoices))
        for referee, sponsor in self.sponsors.items():
            checker.check_referral(referee, sponsor, self.database, storm_ended)
        tally.update(state for (state,) in self.database.execute(checker.STATES))
        return tally

    def until_answered(self, work):
        while not self.crashes.survived(work):
            pass

    @contextmanager
    def stripe_behaving(self):
        """The dashboard does not fail with our requests. Its webhooks are delivered later."""
        box = self.world.stripe
        faults, box.faults = box.faults, Faults()
        try:
            yield
        finally:
            box.faults = faults

    def _storm(self):
        random, end = self.random, clock.now() + STORM
        self.crashes.chance = random.choice([0.002, 0.01, 0.02])
        self.world.stripe.faults = Faults(
            seed=self.seed,
            lose_reply=random.uniform(0, 0.2),
            conflict=random.uniform(0, 0.03),
            rate_limit=random.uniform(0, 0.03),
            server_error=random.uniform(0, 0.15),
            drop_webhook=random.choice([0.05, 0.3, 1]),
            repeat_webhook=0.1,
            shuffle_webhooks=True,
        )
        while clock.now() < end:
            person = random.choice(self.people)
            self._pass_time(person)
            for habit in random.choices(list(HABITS), list(HABITS.values()), k=3):
                habit(person)
            # Now and then nothing of ours runs at all.
            if random.random() < 0.8:
                self.crashes.survived(self.world.catch_up)
            self._check(person)

    def _pass_time(self, person):
        now, renewal = clock.now(), person.next_renewal()
        gap = self.random.choice([1, 50, 200, 400, 500])
        then = now + timedelta(hours=self.random.uniform(0, gap))
        if renewal and now < renewal < now + timedelta(days=12):
            then = renewal
        self.world.move_clock(then.timestamp())
        self.world.stripe.run_due()

    def _calm(self):
        self.crashes.chance, self.world.stripe.faults = 0, Faults()
        # Long enough for the last month to settle.
        self._skip(days=40)
        validation.check_missed()
        for _ in range(LONGEST_CALM_MONTHS):
            owed = [person for person in self.people if outlook(person.id).owed]
            for person in self.people:
                person.mend_card()
            for person in owed:
                person.resume() if person.subscription else person.subscribe()
            self.world.catch_up()
            self._skip(days=31)
            if not owed and not any(outlook(person.id).owed for person in self.people):
                return

    def _skip(self, **span):
        self.world.move_clock((clock.now() + timedelta(**span)).timestamp())
        self.world.catch_up()
        for person in self.people:
            self._check(person)

    def _earned_by_referrals(self, person):
        referees = [referee for referee, sponsor in self.sponsors.items() if sponsor is person]
        return checker.earned_by_referrals(person, referees, self.database)

    def _check(self, person):
        most = person.earned_by_contributing(counting_doubtful=True)
        most += self._earned_by_referrals(person)
        checker.check_so_far(person.objects("invoice"), person.objects("subscription"), most)

    def _join(self, card):
        """Everyone after the first has a sponsor, and a few use that sponsor's card."""
        user = create_account(f"person{len(self.people)}@example.com")
        person = Person(self, user.id, card)
        if self.people:
            sponsor = self.sponsors[person] = self.random.choice(self.people)
            sponsors.attach(person.id, sponsor.id)
            if self.random.random() < 0.15:
                person.card, person.troubled_at = sponsor.card, clock.now()
        self.people.append(person)

    def _mortal(self, send):
        def deliver(url, body, headers):
            statuses = []
            self.crashes.survived(lambda: statuses.append(send(url, body, headers)))
            return statuses[0] if statuses else 502

        return deliver
