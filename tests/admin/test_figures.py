import pytest
from sqlalchemy import select, update

from app.accounts.models import User
from app.admin import figures
from app.core.database import db
from app.rewards import ledger
from app.rewards.models import Allocation, LedgerEntry, Redemption, State
from tests.population import populate


@pytest.mark.both_databases
def test_the_totals_are_the_sum_of_what_each_user_is_shown(app):
    populate(100, 6, products_a_month=6, rare=50)
    spent = db.session.scalars(select(Redemption).order_by(Redemption.id)).all()
    spent[0].state, spent[1].state = State.ATTACHED, State.VOIDED
    # Each took only a part of its reward.
    db.session.execute(update(Redemption).values(percent=1))
    db.session.execute(update(Allocation).values(percent=1))
    for withdrawn in (LedgerEntry.id % 2 == 0, LedgerEntry.id % 2 == 1):
        db.session.execute(update(LedgerEntry).values(withdrawal_reason=None))
        db.session.execute(update(LedgerEntry).where(withdrawn).values(withdrawal_reason="Fraud"))
        rewards = [
            r for user in db.session.scalars(select(User.id)) for r in ledger.standings(user)
        ]
        assert any(reward.on_the_way for reward in rewards)
        assert figures.reward_percents() == {
            "banked": sum(reward.banked for reward in rewards),
            "on_the_way": sum(reward.on_the_way for reward in rewards if not reward.withdrawn),
            "spent": sum(reward.spent for reward in rewards),
            "withdrawn": sum(reward.withdrawn for reward in rewards),
        }
