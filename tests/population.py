"""A whole site's worth of rows, written by the database itself so that a million take seconds.

The `MEMBER` has Premium, and some of everything for each month of history. The clock should stand
after the 8th, because every month before this one is settled.
"""

from dateutil.relativedelta import relativedelta
from sqlalchemy import (
    BigInteger,
    Integer,
    String,
    case,
    cast,
    column,
    func,
    literal,
    select,
    text,
    true,
)

from app.accounts.models import ApiToken, User
from app.admin.models import Action
from app.billing.models import Customer, Invoice, Payment, Subscription
from app.catalog.models import Product, Report, Revision
from app.contributions.models import Contribution, ContributionReward, Earning, Settlement
from app.contributions.periods import period_of
from app.core import clock
from app.core.database import UtcDateTime, db, insert, is_postgres
from app.core.models import Mail
from app.referrals import codes
from app.referrals.models import Decision, Referral, Voucher
from app.rewards.models import Allocation, LedgerEntry, Redemption
from app.scans.models import Profile, SavedProduct, Scan
from tests.contributions.support import FOODS, barcode_number, label

MEMBER = 1
PRODUCTS_PER_USER = 10
# One in so many products is contributed, and one in so many users subscribes.
SOME = 5


def numbers(last):
    if is_postgres():
        return func.generate_series(1, last).table_valued(column("n", Integer)).render_derived().c.n
    counting = select(literal(1).label("n")).cte(recursive=True)
    return counting.union_all(select(counting.c.n + 1).where(counting.c.n < last)).c.n


def fill(model, *where, **columns):
    """Each column is an SQL expression, or one plain value for every row."""
    values = [
        value if hasattr(value, "label") else literal(value, model.__table__.c[name].type)
        for name, value in columns.items()
    ]
    rows = select(*(value.label(name) for name, value in zip(columns, values, strict=True)))
    db.session.execute(insert(model).from_select(list(columns), rows.where(true(), *where)))


def populate(users, months, *, products_a_month, rare):
    """Gives a value for each part of an address. One product in `rare` waits for an operator."""
    db.create_all()
    if is_postgres():
        db.session.execute(text("SET LOCAL session_replication_role = replica"))
    products = users * PRODUCTS_PER_USER
    _add_users(users, months)
    _add_catalog(products, users, months * products_a_month, rare)
    _add_earnings(months)
    _add_billing()
    _add_referrals(users, months)
    _add_health(users, products, months, products_a_month)
    if is_postgres():
        _advance_sequences()
    parts = {
        "barcode": barcode_number(rare),
        "before": 1_000_000,
        "code": codes.code_of(MEMBER),
        "filename": "site.css",
        "page": 2,
        "period": period_of(clock.now()),
        "person_id": users + 1,
        "token": "not-a-token",
        "user_id": MEMBER,
    }
    db.session.commit()
    return parts


def _named(prefix, number, suffix=""):
    return prefix + cast(number, String) + suffix


def _one_of(values, number):
    return case(dict(enumerate(values)), value=number % len(values))


def _barcode(number):
    """`barcode_number`, in SQL. The prefix adds 26 to the check digit's sum."""
    total = sum(number // 10**place % 10 * (1 if place % 2 else 3) for place in range(7))
    return cast(
        cast(number, BigInteger) * 10 + (10 - (total + 26) % 10) % 10 + 952 * 10**10, String
    )


def _add_users(users, months):
    n, now = numbers(users), clock.now()
    address, key = _named("user", n, "@example.com"), _named("key", n)
    fill(User, id=n, email=address, fs_uniquifier=key, confirmed_at=now, operator=n == MEMBER)
    fill(Action, n % SOME == 1, operator_id=MEMBER, user_id=n, name="Noted", subject="", reason="")
    fill(ApiToken, user_id=MEMBER, name="Script", digest=_named("", numbers(min(months, 10))))


def _add_catalog(products, users, by_member, rare):
    n = numbers(products)
    name = _one_of(FOODS, n) + " " + _one_of(FOODS[:-1], n) + _named(" pack", n % 997)
    fill(Product, barcode=_barcode(n), name=name, words=name)
    labels = [f"{label(seed)} May contain nuts." for seed in range(47)]
    rows = {"id": n, "barcode": _barcode(n), "text": _one_of(labels, n)}
    contributed = n % SOME == 0
    author = case((n <= SOME * by_member, MEMBER), else_=n // SOME * 7 % (users - 1) + 2)
    fill(
        Revision,
        **rows,
        source=case((contributed, "contribution"), else_="import"),
        kind=case((contributed, "new")),
        confidence=case((contributed, 0.99)),
        user_id=case((contributed, author)),
    )
    n = numbers(products // rare)
    fill(
        Revision,
        id=products + n,
        barcode=_barcode(n * rare),
        text="Wheat flour, milk, salt.",
        source="contribution",
        kind="correction",
        confidence=0.99,
        user_id=n % (users - 1) + 2,
    )
    fill(Report, revision_id=n * rare - 1, reason="Not this pack.", user_id=n % users + 1)


def _add_earnings(months):
    now = clock.now()
    days = [now - relativedelta(months=back) for back in range(months)]
    month = Revision.id // SOME
    day = _one_of([literal(each, UtcDateTime) for each in days], month)
    fill(
        Earning,
        Revision.kind == "new",
        revision_id=Revision.id,
        user_id=Revision.user_id,
        barcode=Revision.barcode,
        period=_one_of([period_of(each) for each in days], month),
        earned_at=day,
    )
    fill(
        Contribution,
        receipt_id=_named("receipt", Earning.revision_id),
        user_id=Earning.user_id,
        barcode=Earning.barcode,
        filled_gap=True,
        reason="new_product",
        points=0,
        saved_at=Earning.earned_at,
    )
    tally = select(Earning.user_id, Earning.period, func.count().label("products"))
    tally = tally.where(Earning.period < period_of(now)).group_by(Earning.user_id, Earning.period)
    user_id, period, count = tally.subquery().c
    fill(ContributionReward, user_id=user_id, period=period, new_products=count, percent=2 * count)
    reward = ContributionReward
    origin = _named("contribution:", reward.user_id, ":") + reward.period
    fill(LedgerEntry, user_id=reward.user_id, origin=origin, percent=reward.percent)
    letter = {"recipient": "someone@example.com", "subject": "Settled", "body": "", "sent_at": now}
    fill(Mail, user_id=LedgerEntry.user_id, once_key=LedgerEntry.origin, **letter, due_at=None)
    for each in days[1:]:
        db.session.add(Settlement(period=period_of(each), settled_at=now, announced_at=now))


def _add_billing():
    """Each subscriber's rewards have been spent, one on each invoice."""
    now, entry = clock.now(), LedgerEntry
    subscribes, spent = User.id % SOME == MEMBER, entry.user_id % SOME == MEMBER
    fill(Customer, subscribes, user_id=User.id, stripe_id=_named("cus_", User.id))
    fill(
        Subscription,
        subscribes,
        id=_named("sub_", User.id),
        user_id=User.id,
        status="active",
        currency="GBP",
        amount=1000,
        monthly=True,
        collecting=True,
        created_at=now,
        period_end=now + relativedelta(days=20),
        discounts=[],
    )
    _add_invoices(spent, entry.id, entry.user_id)
    fill(
        Redemption,
        spent,
        id=entry.id,
        user_id=entry.user_id,
        state="spent",
        percent=entry.percent,
        coupon=entry.percent,
        subscription_id=_named("sub_", entry.user_id),
        after_invoice=0,
        invoice_id=entry.id,
    )
    fill(Allocation, spent, redemption_id=entry.id, entry_id=entry.id, percent=entry.percent)


def _add_invoices(which, number, user_id):
    fill(
        Invoice,
        which,
        id=number,
        stripe_id=_named("in_", number),
        user_id=user_id,
        subscription_id=_named("sub_", user_id),
        status="paid",
        currency="GBP",
        total=900,
        credited=0,
        discounts=[],
        created_at=clock.now(),
    )
    fill(
        Payment,
        which,
        charge_id=_named("ch_", number),
        user_id=user_id,
        invoice_id=number,
        amount=900,
        paid_at=clock.now(),
        method_hash=_named("card", user_id),
        refunded=0,
        disputed=False,
    )


def _add_referrals(users, months):
    """Every other subscriber was referred, and the member has sponsored one a month."""
    n, now = numbers((users - 2) // (2 * SOME)), clock.now()
    referee = n * 2 * SOME + 1
    invoice = referee + db.session.scalar(select(func.max(Invoice.id)))
    _add_invoices(true(), invoice, referee)
    fill(
        Referral,
        id=n,
        sponsor_id=case((n <= months, MEMBER), else_=referee - 1),
        referee_id=referee,
        state=_one_of(["pending", "validated", "waiting", *["validated"] * 5], n),
        sponsor_percent=50,
        referee_percent=25,
        first_check_days=16,
        give_up_days=46,
        invoice_id=invoice,
        paid_at=now,
        validated_at=now,
        first_check_on=(now + relativedelta(days=16)).date(),
    )
    paid = Referral.state == "validated"
    fill(Decision, referral_id=n, outcome="validated", decider="daily job", reason="", checks=[])
    for side, percent in (("sponsor", 50), ("referee", 25)):
        origin = _named(f"referral_{side}:in_", Referral.invoice_id)
        user_id = getattr(Referral, f"{side}_id")
        fill(LedgerEntry, paid, user_id=user_id, origin=origin, percent=percent)
    db.session.add_all(Voucher(user_id=MEMBER, tier=tier) for tier in (3, 10, 25)[: months // 2])
    db.session.flush()
    fill(LedgerEntry, user_id=Voucher.user_id, origin=_named("voucher:", Voucher.id), percent=100)


def _add_health(users, products, months, products_a_month):
    n, now = numbers(users), clock.now()
    fill(Profile, id=n, user_id=n, conditions=["ibs", "coeliac", "milk"])
    relative = numbers(min(months // 2, 4))
    name = _named("Relative ", relative)
    fill(Profile, id=users + relative, user_id=MEMBER, name=name, conditions=["nuts", "reflux"])

    n = numbers(products)
    subscriber = n % (users // SOME - 1) * SOME + SOME + MEMBER
    owner = case((n <= 10 * months * products_a_month, MEMBER), else_=subscriber)
    fill(
        Scan,
        (owner == MEMBER) | (n % 3 == 0),
        profile_id=owner,
        barcode=_barcode(n),
        scanned_at=now,
    )
    fill(
        SavedProduct,
        (n <= 3 * months) | (n % 20 == 0),
        profile_id=case((n <= 3 * months, MEMBER), else_=subscriber),
        barcode=_barcode(n),
        revision_id=n,
        seen_up_to=n,
        mailed_up_to=n,
    )


def _advance_sequences():
    for table in db.metadata.sorted_tables:
        if table.autoincrement_column is not None and "id" in table.c:
            sequence = func.pg_get_serial_sequence(table.name, "id")
            db.session.execute(select(func.setval(sequence, func.max(table.c.id))))
