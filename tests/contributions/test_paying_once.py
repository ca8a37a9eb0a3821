"""A list is reported out of service, and someone else adds the same barcode."""

from itertools import permutations, takewhile

import pytest

from app.catalog import reports, revisions
from app.contributions import personal_data, settlement, top_ups
from app.contributions.months import months
from app.contributions.oversight import held_by_reports, large_months
from app.contributions.settlement import settle_months
from app.core.database import db
from app.rewards import ledger
from tests.contributions.support import (
    at_once,
    contribute,
    dismiss,
    label,
    ledger_entries,
    take_out_of_service,
)

pytestmark = [pytest.mark.both_databases, pytest.mark.usefixtures("the_audit_agrees_afterwards")]

SETTLEMENT = "2027-04-08T04:00"
EVENTS = ("report", "add again", "settle", "settle", "dismiss", "retire")


def paid(user):
    return sum(reward.percent for reward in ledger.standings(user.id))


def shown(user):
    theirs = months(user.id)
    return sum(month.percent for month in (theirs.current, *theirs.history))


class Story:
    """One barcode, and who should have its 2% by now, worked out with no app code."""

    def __init__(self, order, first, second):
        self.order, self.people = order, (first, second)
        self.barcode = contribute(first).barcode
        self.revision_id = revisions.history(self.barcode)[0].id
        self.state, self.replaced, self.payee = "in service", False, None
        self.months_settled = 0

    def live(self, event):
        if event == "report" and self.state != "retired":
            self.state = "out"
            take_out_of_service(self.barcode, self.revision_id)
        elif event == "add again":
            earned = contribute(self.people[1], self.barcode, label("another")).reason.earned
            assert earned == (self.state != "in service" and not self.payee), self.order
            self.replaced = earned
        elif event == "dismiss":
            dismiss(self.revision_id)
            self.state = "in service" if self.state == "out" else self.state
            if self.months_settled and self.state == "in service":
                self.payee = self.due
        elif event == "retire":
            reports.retire(self.revision_id)
            db.session.commit()
            self.state = "retired"

    def settled(self):
        self.months_settled += 1
        self.payee = self.due

    @property
    def due(self):
        first, second = self.people
        return self.payee or (first if self.state == "in service" else self.replaced and second)

    def check(self):
        for person in self.people:
            expected = 2 * (person is self.payee), 2 * (person is self.due)
            assert (paid(person), shown(person)) == expected, self.order


def test_in_every_order_a_barcode_is_promised_to_one_person_and_paid_once(make_user, clock):
    every = sorted(set(permutations(EVENTS)))
    orders = [order for order in every if order.index("report") < order.index("add again")]
    # The stories share each settlement, and live through their other events in between.
    stories = [Story(order, make_user(), make_user()) for order in orders]
    chapters = [iter(story.order) for story in stories]
    for moment in (SETTLEMENT, "2027-05-08T04:00", "2027-06-08T04:00"):
        for story, events in zip(stories, chapters, strict=True):
            for event in takewhile("settle".__ne__, events):
                story.live(event)
                story.check()
        clock.set(moment)
        settle_months()
        for story in stories:
            story.settled()
            story.check()


@pytest.fixture
def rivals(make_user):
    """Two people and their revisions of one barcode. The first is out of service."""
    first, second = make_user(), make_user()
    barcode = contribute(first).barcode
    reported = take_out_of_service(barcode)
    assert contribute(second, barcode, label("another")).reason.earned
    return first, second, barcode, reported


def test_of_two_lists_left_out_only_the_first_to_be_dismissed_is_paid(rivals, clock):
    first, second, barcode, reported = rivals
    replacement = take_out_of_service(barcode)
    clock.set(SETTLEMENT)
    settle_months()
    dismiss(replacement)
    assert held_by_reports(first.id) == 0
    dismiss(reported)
    assert settle_months() == {}
    assert (paid(first), paid(second)) == (0, 2)


@pytest.mark.parametrize("hindrance", ["confirmed_at", "active"])
def test_someone_who_cannot_be_paid_holds_up_nobody_and_is_not_paid_later(rivals, clock, hindrance):
    first, second, _, reported = rivals
    before = getattr(first, hindrance)
    setattr(first, hindrance, False if hindrance == "active" else None)
    dismiss(reported)
    clock.set(SETTLEMENT)
    settle_months()
    setattr(first, hindrance, before)
    assert settle_months() == {}
    assert (paid(first), shown(first), paid(second)) == (0, 0, 2)


def test_a_barcode_stays_paid_when_its_payee_leaves(rivals, clock):
    first, second, _, reported = rivals
    clock.set(SETTLEMENT)
    settle_months()
    ledger_before = ledger_entries()
    personal_data.erase(second.id)
    second.deleted_at = clock.now
    dismiss(reported)
    assert not top_ups.pay_again(first.id, f"contribution:{first.id}:2027-03", 2)
    assert ledger_entries() == ledger_before


def test_operators_are_not_shown_a_product_that_will_not_be_paid(rivals, clock, configure):
    first, _, _, reported = rivals
    configure(MUNCHABLE_LARGE_MONTH_PRODUCTS=1)
    dismiss(reported)
    assert [month.user_id for month in large_months()] == [first.id]
    clock.set(SETTLEMENT)
    assert settle_months(dry_run=True) == {"settled": 1}


def test_a_dismissal_in_the_middle_of_the_pass_pays_one_person(rivals, clock, monkeypatch):
    first, second, _, reported = rivals
    leave_out = settlement._leave_out_what_does_not_count
    monkeypatch.setattr(
        settlement,
        "_leave_out_what_does_not_count",
        lambda period: leave_out(period) or dismiss(reported),
    )
    clock.set(SETTLEMENT)
    settle_months()
    assert (paid(first), paid(second)) == (2, 0)


def test_a_dismissal_and_the_pass_at_once_pay_one_person(rivals, clock):
    *_, reported = rivals
    clock.set(SETTLEMENT)
    at_once(settle_months, lambda: dismiss(reported))
    assert list(ledger_entries().values()) == [2]
