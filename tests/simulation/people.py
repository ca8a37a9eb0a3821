"""What one person does, and the simulation's own account of what that earns them."""

from collections import Counter
from contextlib import suppress
from datetime import timedelta

import stripe
from sqlalchemy import text

from app.accounts.caller import Caller
from app.billing.models import Customer
from app.catalog import reports, revisions
from app.core import clock
from app.core.database import db
from app.core.errors import Refusal
from app.rewards.checkout import checkout_url
from sandbox import ApiError
from sandbox.billing import cards
from sandbox.faults import SERVER_ERRORS
from tests.money import contribute

# At the usual 2%, a month of 98% or past the cap would cost the simulation fifty saves.
PERCENT_PER_PRODUCT = 14
ENDED = ("canceled", "incomplete_expired")


class Person:
    def __init__(self, year, user_id, card):
        self.year, self.id, self.card = year, user_id, card
        self.random, self.box = year.random, year.world.stripe
        self.products = {}
        self.uncounted = set()
        self.checkouts = []
        # When they first did something that could fairly cost them a referral.
        self.troubled_at = None
        # When each invoice was first refunded, disputed or credited.
        self.reversed_at = {}

    # What they have earned

    def earned_by_contributing(self, *, counting_doubtful=False):
        months = Counter(
            period
            for barcode, period in self.products.items()
            if counting_doubtful or barcode not in self.uncounted
        )
        return sum(min(100, PERCENT_PER_PRODUCT * count) for count in months.values())

    # What they see at Stripe

    @property
    def customer(self):
        row = db.session.get(Customer, self.id)
        return row and row.stripe_id

    def objects(self, kind):
        return self.box.objects(kind, customer=self.customer) if self.customer else []

    @property
    def subscription(self):
        return next((s for s in self.objects("subscription") if s["status"] not in ENDED), None)

    def latest_invoice(self, status):
        return next((i for i in self.objects("invoice")[::-1] if i["status"] == status), None)

    # What they do on our site

    def contribute(self):
        for _ in range(self.random.choice([1, 1, 1, 1, 2, 3, 7])):
            self.products[contribute(self.id, self.year.next_number())] = f"{clock.now():%Y-%m}"

    def get_reported(self):
        """Two accounts report a product of this month, so it is out before the month settles."""
        this_month = [b for b, period in self.products.items() if period == f"{clock.now():%Y-%m}"]
        if barcode := self._any_of(set(this_month) - self.uncounted):
            for other in [person for person in self.year.people if person is not self][:2]:
                reports.report(barcode, Caller(user_id=other.id, confirmed=True), "It is wrong.")
            db.session.commit()
            self.uncounted.add(barcode)

    def get_reports_dismissed(self):
        if barcode := self._any_of(self.uncounted):

            def dismiss():
                reports.dismiss(revisions.history(barcode)[0].id)
                db.session.commit()

            self.year.until_answered(dismiss)
            self.uncounted.remove(barcode)

    def start_checkout(self):
        def ask():
            with suppress(Refusal, stripe.StripeError):
                self.checkouts.append(checkout_url(self.id, "GBP", managed=False))

        self.year.crashes.survived(ask)
        db.session.rollback()

    def subscribe(self):
        if not self.subscription:
            self.start_checkout()
        self._pay_checkout(self.checkouts[-1:], self.card)

    def subscribe_by_debit_that_fails(self):
        self.troubled_at = self.troubled_at or clock.now()
        self.start_checkout()
        self._pay_checkout(self.checkouts[-1:], cards.FAILING_BANK_DEBIT)

    def pay_in_an_old_tab(self):
        self._pay_checkout(self.checkouts[-3:], self.card)

    # What they, their bank or our staff do at Stripe

    def cancel(self):
        self._on_subscription(self.box.act.cancel_in_portal)

    def resume(self):
        self._on_subscription(self.box.act.resume_in_portal)

    def change_plan(self):
        self._on_subscription(self.box.act.change_plan)

    def get_mid_cycle_invoice(self):
        self._on_subscription(self.box.act.mid_cycle_invoice)

    def get_cancelled_at_once(self):
        self._on_subscription(self.year.dashboard.subscriptions.cancel)

    def get_discounts_edited(self):
        change = {"discounts": self.random.choice(["", [{"coupon": "friend"}]])}
        self._on_subscription(lambda found: self.year.dashboard.subscriptions.update(found, change))

    def let_card_fail(self):
        self._use_card(cards.FAILS_LATER)

    def mend_card(self):
        self._use_card(self.card)
        self._on_invoice("open", lambda invoice: self.box.act.pay_invoice(invoice, self.card))

    def get_refund(self):
        self._reverse(lambda invoice: self.box.act.refund(invoice, self.random.choice([None, 30])))

    def dispute(self):
        self._reverse(self.box.act.dispute)

    def get_credit_note(self):
        notes = self.year.dashboard.credit_notes
        self._reverse(
            lambda i: notes.create({"invoice": i, "amount": 30, "out_of_band_amount": 30})
        )

    def get_invoice_voided(self):
        self._on_invoice("open", self.year.dashboard.invoices.void_invoice)

    def borrow_a_card(self):
        self._use_card(self.random.choice(self.year.people).card)

    # What goes wrong for them alone

    def meet_a_failing_write(self):
        """Chance alone seldom strikes the one request that matters most."""
        fault = self.random.choice([*SERVER_ERRORS, "lose_reply"])
        for _ in range(2 if fault == "lose_reply" else 1):
            self.box.fail_next(fault, method="POST", path="/v1/subscriptions/")

    def lose_voucher_uses(self):
        """Someone deletes rows by hand."""
        uses = "SELECT id FROM ledger_entries WHERE user_id = :id AND origin LIKE 'voucher:%'"
        for table, column in (("allocations", "entry_id"), ("ledger_entries", "id")):
            deletion = text(f"DELETE FROM {table} WHERE {column} IN ({uses})")
            db.session.execute(deletion, {"id": self.id})
        db.session.commit()

    def next_renewal(self):
        """The hours around it are when a mistake is likeliest."""
        if subscription := self.subscription:
            period_end = clock.at(subscription["items"]["data"][0]["current_period_end"])
            return period_end + timedelta(minutes=self.random.randint(-90, 90))
        return None

    def _any_of(self, barcodes):
        return self.random.choice(sorted(barcodes)) if barcodes else None

    def _pay_checkout(self, urls, card):
        for url in urls:
            with suppress(ApiError):
                self.box.act.pay_checkout(url, card)

    def _reverse(self, act):
        def act_and_note(invoice):
            act(invoice)
            self.reversed_at.setdefault(invoice, clock.now())

        self._on_invoice("paid", act_and_note)

    def _use_card(self, card):
        if self.customer:
            self.troubled_at = self.troubled_at or clock.now()
            self.box.act.change_card(self.customer, card)

    def _on_subscription(self, act):
        self._attempt(act, self.subscription)

    def _on_invoice(self, status, act):
        self._attempt(act, self.latest_invoice(status))

    def _attempt(self, act, target):
        if target:
            self.troubled_at = self.troubled_at or clock.now()
            with self.year.stripe_behaving(), suppress(ApiError, stripe.StripeError):
                act(target["id"])


HABITS = {
    Person.contribute: 10,
    Person.get_reported: 2,
    Person.get_reports_dismissed: 1,
    Person.start_checkout: 2,
    Person.subscribe: 8,
    Person.subscribe_by_debit_that_fails: 1,
    Person.pay_in_an_old_tab: 2,
    Person.cancel: 2,
    Person.resume: 2,
    Person.change_plan: 1,
    Person.get_mid_cycle_invoice: 1,
    Person.get_cancelled_at_once: 1,
    Person.get_discounts_edited: 1,
    Person.let_card_fail: 2,
    Person.mend_card: 2,
    Person.get_refund: 1,
    Person.dispute: 1,
    Person.get_credit_note: 1,
    Person.get_invoice_voided: 1,
    Person.borrow_a_card: 1,
    Person.meet_a_failing_write: 4,
    Person.lose_voucher_uses: 1,
}
