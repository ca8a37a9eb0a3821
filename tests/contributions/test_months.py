from datetime import UTC, datetime

import pytest
from flask import render_template_string
from sqlalchemy import delete, select

from app.accounts import users
from app.billing.models import Subscription
from app.contributions import announcements, personal_data
from app.contributions.announcements import announce_months, next_announcement
from app.contributions.audit import audit_problems
from app.contributions.models import Contribution, ContributionReward, Earning, LabelKey
from app.contributions.months import months
from app.contributions.oversight import MonthlyTotal, large_months, monthly_totals
from app.contributions.settlement import settle_months
from app.core.database import db
from app.core.models import Mail
from app.rewards import ledger
from app.rewards.models import Allocation, LedgerEntry, Redemption, State
from tests.contributions.support import contribute, contribute_many, dismiss, take_out_of_service


@pytest.fixture
def settle(clock):
    def run():
        clock.set("2027-04-08T04:00")
        settle_months()

    return run


def month(period, products, percent, credit, status):
    names = ("period", "newProducts", "percent", "creditPence", "status")
    return dict(zip(names, (period, products, percent, credit, status), strict=True))


def subscribe(user, renews_on):
    subscription = Subscription(
        id="sub_1",
        user_id=user.id,
        status="active",
        currency="GBP",
        amount=1000,
        monthly=True,
        collecting=True,
        created_at=datetime(2027, 1, 1, tzinfo=UTC),
        period_end=datetime.fromisoformat(renews_on).replace(tzinfo=UTC),
        discounts=[],
    )
    db.session.add(subscription)
    db.session.commit()


def outbox():
    return db.session.scalars(select(Mail).order_by(Mail.id)).all()


def words(html):
    return " ".join(html.split())


@pytest.mark.both_databases
def test_a_client_sees_five_fields_for_each_month_newest_first(client, user, bearer, clock, settle):
    contribute_many(user, 3)
    settle()
    contribute_many(user, 2)
    clock.set("2027-05-02")

    assert client.get("/api/contributions", headers=bearer(user)).json == {
        "current": month("2027-05", 0, 0, 0, "provisional"),
        "history": [
            month("2027-04", 2, 4, 40, "provisional"),
            month("2027-03", 3, 6, 60, "earned"),
        ],
    }


def test_credit_is_in_the_users_currency(client, user, bearer):
    user.currency = "JPY"
    contribute(user)
    current = client.get("/api/contributions", headers=bearer(user)).json["current"]
    assert current["creditPence"] == 38


def test_a_provisional_count_follows_reports(user):
    revision_id = take_out_of_service(contribute(user).barcode)
    assert months(user.id).current.new_products == 0
    dismiss(revision_id)
    assert months(user.id).current.new_products == 1


def test_a_month_is_earned_while_any_part_of_it_is_banked(user, settle):
    revision_id = take_out_of_service(contribute_many(user, 2)[0])
    settle()
    redemption = Redemption(
        user_id=user.id,
        state=State.ATTACHED,
        percent=2,
        coupon=2,
        subscription_id="sub_1",
        after_invoice=0,
    )
    db.session.add(redemption)
    entry_id = db.session.scalar(select(LedgerEntry.id))
    db.session.add(Allocation(redemption_id=redemption.id, entry_id=entry_id, percent=2))

    def status():
        return months(user.id).history[0].status

    assert status() == "applying"
    redemption.state = State.SPENT
    assert status() == "applied"
    dismiss(revision_id)
    assert status() == "earned"
    ledger.withdraw(f"contribution:{user.id}:2027-03:2", "An invented label.")
    assert status() == "withdrawn"


def test_the_progress_card_names_the_bill_after_the_settlement(client, user):
    subscribe(user, renews_on="2027-04-03")
    contribute_many(user, 3)
    page = words(client.sign_in(user).get("/rewards").text)
    assert "3 products · 6% · 60p off" in page
    assert "It settles on 8 April 2027, and comes off your bill of 3 May 2027." in page


def test_the_rewards_page_shows_earlier_months_and_what_points_are_worth(client, user, settle):
    contribute(user)
    settle()
    page = words(client.sign_in(user).get("/rewards").text)
    assert "March 2027</strong> <small>1 product · 2% · 20p off" in page
    assert 'data-status="earned"' in page
    assert "no money value" in page


@pytest.mark.parametrize("fragment", ["_progress", "_months"])
def test_a_visitor_without_an_account_sees_neither_fragment(app, fragment):
    with app.test_request_context():
        drawn = render_template_string(f"{{% include 'contributions/{fragment}.html' %}}")
    assert not drawn.strip()


@pytest.mark.both_databases
def test_each_settled_month_is_announced_once(make_user, settle, clock, monkeypatch):
    monkeypatch.setattr(announcements, "CHUNK", 2)
    contributors = [make_user() for _ in range(4)]
    for contributor in contributors:
        contribute(contributor)
    assert next_announcement() is None
    settle()
    assert next_announcement() == clock.now

    assert outbox() == []
    assert [announce_months()["announced"] for _ in range(4)] == [2, 2, 0, 0]
    assert next_announcement() is None
    assert [mail.recipient for mail in outbox()] == [user.email for user in contributors]


@pytest.mark.parametrize(
    ("renews_on", "bill"),
    [("2027-04-20", "your bill of 20 April 2027"), (None, "your first bill when you subscribe")],
)
def test_the_mail_names_the_money_and_the_bill(user, settle, renews_on, bill):
    if renews_on:
        subscribe(user, renews_on)
    barcodes = contribute_many(user, 3)
    settle()
    announce_months()

    (mail,) = outbox()
    assert mail.subject == "You earned 6% off in March 2027"
    assert "worth 60p" in mail.body
    assert bill in mail.body
    assert not any(barcode in mail.body for barcode in barcodes)


def test_a_top_up_has_its_own_mail_and_no_percent_is_announced_twice(user, settle):
    revision_id = take_out_of_service(contribute_many(user, 3)[0])
    settle()
    dismiss(revision_id)
    announce_months()
    assert [mail.subject for mail in outbox()] == [
        "Another 2% off for March 2027",
        "You earned 4% off in March 2027",
    ]


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        (delete(LedgerEntry), "earned 4% in 2027-03, but the ledger holds 0%"),
        (delete(ContributionReward), "earned 0% in 2027-03, but the ledger holds 4%"),
        (delete(Earning), "paid for 2 products in 2027-03, but 0 count"),
    ],
    ids=["entry lost", "month lost", "count wrong"],
)
def test_the_audit_finds_a_month_that_disagrees(user, settle, damage, problem):
    contribute_many(user, 2)
    settle()
    ledger.grant(user.id, "voucher:1", 100)
    assert audit_problems() == []
    db.session.execute(damage)
    assert problem in audit_problems()[0]


@pytest.mark.both_databases
def test_operators_see_large_months_before_they_settle_and_totals_after(
    make_user, settle, configure
):
    configure(MUNCHABLE_LARGE_MONTH_PRODUCTS=3)
    keen, casual = make_user(), make_user()
    contribute_many(keen, 3)
    contribute_many(casual, 2)
    assert [(large.email, large.percent) for large in large_months()] == [(keen.email, 6)]
    assert monthly_totals() == []

    settle()

    assert large_months() == []
    assert monthly_totals() == [MonthlyTotal("2027-03", 2, 5, 10)]


@pytest.mark.both_databases
def test_a_user_can_export_their_contributions_and_erasing_unlinks_every_product(user, settle):
    paid = contribute(user).barcode
    settle()
    unpaid = contribute(user).barcode
    exported = personal_data.export(user.id)
    assert [saved["barcode"] for saved in exported["saved"]] == [paid, unpaid]
    assert [each["status"] for each in exported["months"]] == ["provisional", "earned"]

    personal_data.erase(user.id)
    users.erase(user.id)
    announce_months()

    for model in (Contribution, Earning, LabelKey):
        assert not db.session.scalars(select(model).where(model.user_id == user.id)).all()
    assert db.session.scalars(select(Earning.barcode)).all() == [paid]
    assert outbox() == []
    assert audit_problems() == []
