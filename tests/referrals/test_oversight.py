import pytest

from app.core.errors import Refusal
from app.referrals import oversight, sponsors
from app.site import everything
from tests.referrals.support import alerts, mail_to, problems, rewards


def test_a_referral_with_no_fingerprint_waits_for_an_operator_and_never_lapses(configure, refer):
    configure(MUNCHABLE_REFERRALS_WITHOUT_FINGERPRINT=1)
    first, second = refer("link"), refer("link")
    first.reach_day(16)
    assert (first.state, second.state, alerts()) == ("validated", "waiting", ["referral-waiting"])
    first.reach_day(47)
    (case,) = oversight.queue()
    assert case.referral.id == second.referral_id
    assert case.decisions[0].checks[-1]["result"] == "needs an operator"

    oversight.approve(second.referral_id, " A colleague. ")
    assert (second.decisions[-1].decider, second.decisions[-1].reason) == (
        "operator",
        "A colleague.",
    )
    assert (rewards(second), oversight.queue()) == ([("referral_referee", 25)], [])
    with pytest.raises(Refusal, match="only once"):
        oversight.approve(second.referral_id, "Again.")


def test_approving_overrides_a_check_and_pays_nothing_to_a_deleted_sponsor(sponsor, friend):
    everything.erase(sponsor.id)
    oversight.approve(friend.referral_id, "Not the friend's fault.")
    assert list(friend.faults) == ["sponsor"]
    assert (sponsor.statuses, friend.statuses) == (["withdrawn"], ["earned"])
    assert (mail_to(sponsor), problems()) == ([], [])


def test_refusing_a_rewarded_referral_withdraws_what_is_unspent_for_good(sponsor, friend):
    friend.reach_day(16)
    sponsor.subscribe()
    oversight.refuse(friend.referral_id, "The sponsor's second account.")
    friend.world.catch_up()
    friend.renew()
    assert (sponsor.statuses, friend.statuses) == (["applied"], ["withdrawn"])
    assert friend.bills == [1000, 1000]
    assert "second account" not in str(everything.export(friend.id))
    with pytest.raises(Refusal, match="only once"):
        oversight.approve(friend.referral_id, "On second thoughts.")
    assert problems() == []


def test_a_referral_refused_before_its_payment_is_never_checked(invite):
    friend = invite()
    oversight.refuse(friend.referral_id, "Spam.")
    friend.subscribe()
    assert (friend.state, friend.referral.due_at) == ("refused", None)

    oversight.approve(friend.referral_id, "It was not spam.")
    assert rewards(friend) == [("referral_referee", 25)]


def test_a_decision_needs_a_reason_a_row_and_something_to_decide(make_user):
    referral_id = sponsors.attach(make_user().id, make_user().id).id

    def refusal(action, row_id, reason="Because."):
        with pytest.raises(Refusal) as refused:
            action(row_id, reason)
        return refused.value.error

    for action in (oversight.approve, oversight.refuse, oversight.delete_voucher):
        assert refusal(action, referral_id, " ") == "reason_required"
        assert refusal(action, 99).startswith("no_such_")
    assert refusal(oversight.approve, referral_id) == "no_payment"
    oversight.refuse(referral_id, "Spam.")
    assert refusal(oversight.refuse, referral_id) == "already_decided"
