from datetime import timedelta
from itertools import count

from sqlalchemy import delete, select

from app.core import clock
from app.core.database import db
from app.core.models import Alert, Mail
from app.referrals import audit, decisions, oversight, sponsors
from app.referrals.models import Voucher
from app.rewards import audit as ledger_audit
from app.rewards import ledger
from app.rewards.models import Allocation, LedgerEntry
from tests.money import Buyer

_serials = count(1)


def new_card():
    """A valid card number that nobody has used."""
    stem = f"411111{next(_serials):09}"
    total = sum(sum(divmod(int(digit) * (2 - i % 2), 10)) for i, digit in enumerate(stem))
    return f"{stem}{-total % 10}"


class Friend(Buyer):
    """A buyer who signed up with a sponsor."""

    def __init__(self, world, user, sponsor):
        super().__init__(world, user)
        self.referral_id = sponsors.attach(self.id, sponsor.id).id
        db.session.commit()

    @property
    def referral(self):
        db.session.commit()
        return sponsors.referral_of(self.id)

    @property
    def state(self):
        return self.referral.state

    @property
    def faults(self):
        """The reason for each check that did not pass last time, by its name."""
        checks = decisions.last_checks(self.referral)
        return {check["name"]: check["reason"] for check in checks if check["reason"]}

    @property
    def decisions(self):
        return oversight.referrals_of(self.id)[0].decisions[::-1]

    def day(self, number, hour=5):
        """A moment so many calendar days after the payment: the morning run, by default."""
        return self.referral.paid_at.replace(hour=hour, minute=0, second=0) + timedelta(number)

    def reach_day(self, number):
        self.skip_to(self.day(number))

    def set_clock(self, moment):
        """Move time without running a job, a renewal or a webhook."""
        assert moment >= clock.now()
        db.session.commit()
        self.world.move_clock(moment.timestamp())

    def cancel(self):
        self.world.stripe.act.cancel_in_portal(self.subscription["id"])

    def resume(self):
        self.world.stripe.act.resume_in_portal(self.subscription["id"])


def rewards(buyer):
    """The kind and percent of each ledger entry, oldest first."""
    return [(r.origin.partition(":")[0], r.percent) for r in ledger.standings(buyer.id)]


def mail_to(buyer):
    return db.session.scalars(select(Mail).where(Mail.user_id == buyer.id).order_by(Mail.id)).all()


def alerts():
    return [key.partition(":")[0] for key in db.session.scalars(select(Alert.once_key))]


def problems():
    return [*audit.audit_problems(), *ledger_audit.audit_problems()]


def give_voucher(user_id, tier=3):
    """As if the tier had been reached, without the cost of the referrals."""
    voucher = Voucher(user_id=user_id, tier=tier)
    db.session.add(voucher)
    db.session.flush()
    ledger.grant(user_id, voucher.origin, 100)
    db.session.commit()
    return voucher


def delete_entry(origin):
    """What someone at an SQL prompt would have to do."""
    entry = select(LedgerEntry.id).where(LedgerEntry.origin == origin)
    db.session.execute(delete(Allocation).where(Allocation.entry_id.in_(entry)))
    db.session.execute(delete(LedgerEntry).where(LedgerEntry.origin == origin))
    db.session.commit()
