"""An operator's reason for deciding a referral may be about either of its two people."""

import pytest

from app.referrals import sponsors
from app.site import everything
from tests.site.support import tables_holding

REASON = "Sam Smith disputed the payment"


@pytest.fixture
def pair(console, make_user):
    """The ids of the two sides of a referral that an operator has refused."""
    ids = {"sponsor": make_user().id, "referee": make_user().id}
    referral = sponsors.attach(ids["referee"], ids["sponsor"])
    console.submit(f"/admin/referrals/{referral.id}", {"decision": "refuse", "reason": REASON})
    assert tables_holding(REASON)
    return ids


def test_neither_side_can_export_it(pair):
    exports = {side: str(everything.export(user_id)) for side, user_id in pair.items()}
    assert "Refused" in exports["sponsor"]
    assert REASON not in exports["sponsor"] + exports["referee"]


@pytest.mark.both_databases
@pytest.mark.parametrize("side", ["sponsor", "referee"])
def test_it_is_erased_with_either_account(pair, side):
    everything.erase(pair[side])
    assert tables_holding(REASON) == set()
