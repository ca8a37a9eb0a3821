from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import event, update

from app.accounts.caller import Caller
from app.admin import chart, figures
from app.catalog import reports, revisions
from app.catalog.models import State
from app.core.database import db
from app.core.pauses import is_paused
from app.referrals import vouchers
from app.rewards import ledger
from app.rewards.models import LedgerEntry
from app.scans.profiles import save_profile
from app.site import everything
from jobs import runner
from jobs.audit import find_problems
from tests.admin.support import logged_actions, words
from tests.contributions.support import (
    caller_of,
    contribute,
    contribute_many,
    dismiss,
    take_out_of_service,
)
from tests.referrals.support import Friend, new_card, rewards

WHY = {"reason": "Asked by e-mail"}
APRIL_8 = datetime(2027, 4, 8, 5, tzinfo=UTC)


def page_of(console, buyer):
    return words(console.get(f"/admin/users/{buyer.id}"))


@pytest.mark.both_databases
def test_one_page_follows_a_reward_from_its_products_to_its_invoice(console, buyer):
    barcodes = contribute_many(buyer.user, 3)
    contribute(buyer.user, barcodes[0])
    buyer.subscribe()
    found = console.get("/admin/users?q= USER1@example.com ", follow_redirects=True)
    assert "6% waiting to settle" in words(found)
    assert "Settles on 8 April 2027" in words(found)
    assert "1 × We already had this product" in words(found)

    buyer.skip_to(APRIL_8)
    assert "6% was put on the subscription" in page_of(console, buyer)
    assert "comes off from the bill of 10 April 2027" in page_of(console, buyer)
    assert figures.reward_percents() == {"banked": 0, "on_the_way": 6, "spent": 0, "withdrawn": 0}

    buyer.renew()
    assert "6% came off the invoice of 10 April 2027, which was for £9.40" in page_of(
        console, buyer
    )
    assert buyer.invoices[-1]["id"] in page_of(console, buyer)
    buyer.grant(50)
    overview = words(console.get("/admin"))
    assert "Products, March 2027: 3" in overview
    assert "For products, March 2027: 60p" in overview
    assert "Referrals and vouchers, April 2027: £5" in overview
    assert figures.reward_percents() == {"banked": 50, "on_the_way": 0, "spent": 6, "withdrawn": 0}


def test_the_page_says_what_holds_a_reward_up(console, buyer):
    buyer.grant(20)
    console.submit("/admin/jobs/apply-rewards/pause", WHY)
    assert "They have no subscription" in page_of(console, buyer)
    assert "The job apply-rewards is paused" in page_of(console, buyer)


@pytest.mark.both_databases
def test_the_page_says_when_reports_keep_a_product_from_earning(console, buyer):
    reported = take_out_of_service(buyer.contribute(2)[0])
    assert "Reports have put 1 of their products" in page_of(console, buyer)
    dismiss(reported)
    assert "Reports have put" not in page_of(console, buyer)


def test_a_reward_on_an_open_checkout_is_said_to_wait_for_it(console, buyer):
    buyer.grant(20)
    buyer.checkout()
    assert "20% comes off when that checkout is paid" in page_of(console, buyer)


def test_a_user_is_found_by_number_or_stripe_id_and_a_miss_says_so(console, buyer):
    buyer.checkout()
    for typed in (buyer.id, buyer.customer):
        assert console.get(f"/admin/users?q={typed}").location == f"/admin/users/{buyer.id}"
    assert "Nobody has that address" in console.get("/admin/users?q=no@example.com").text


def test_a_users_page_takes_no_more_queries_as_their_history_grows(console, buyer, make_user):
    def queries():
        seen = []
        path = f"/admin/users/{buyer.id}"
        event.listen(db.engine, "before_cursor_execute", note := lambda *_: seen.append(1))
        words(console.get(path))
        event.remove(db.engine, "before_cursor_execute", note)
        return len(seen)

    def live_a_month():
        buyer.grant(10)
        Friend(buyer.world, make_user(), buyer)
        buyer.renew()

    buyer.subscribe()
    live_a_month()
    before = queries()
    live_a_month()
    live_a_month()
    assert queries() == before


def test_withdrawing_takes_the_coupon_off_stripe_and_is_logged(console, operator, buyer):
    buyer.subscribe()
    buyer.grant(40)
    buyer.world.catch_up()
    entry_id = ledger.standings(buyer.id)[0].id
    console.submit(f"/admin/rewards/{entry_id}/withdraw", WHY)
    buyer.world.catch_up()
    buyer.renew()
    assert buyer.bills == [1000, 1000]
    assert logged_actions() == [(operator.id, "Withdrew", f"reward {entry_id}", "Asked by e-mail")]
    assert "operator@example.com Withdrew reward" in words(console.get("/admin/log"))
    assert figures.reward_percents()["withdrawn"] == 40
    assert find_problems() == []


def test_nothing_is_done_without_a_reason(console):
    for reason in ("", " \n", "x" * 501):
        assert console.submit("/admin/jobs/audit/pause", {"reason": reason}).status_code == 422
    assert not is_paused("audit")
    assert logged_actions() == []


def test_a_paused_job_waits_and_catches_up_when_resumed(console, buyer):
    contribute(buyer.user)
    assert "Last runNot yet Next run 11 Mar 2027, 04:00" in words(console.get("/admin/jobs"))
    console.submit("/admin/jobs/settle-rewards/pause", WHY)
    buyer.skip_to(APRIL_8)
    assert buyer.statuses == []
    assert "Paused: settle-rewards" in words(console.get("/admin"))
    console.submit("/admin/jobs/settle-rewards/resume", WHY)
    runner.run_due()
    assert buyer.statuses == ["earned"]
    assert "Last run8 Apr 2027, 05:00 Outcome1 settled" in words(console.get("/admin/jobs"))


def test_dismissing_reports_after_settlement_pays_the_missing_percent(console, buyer):
    revision_id = take_out_of_service(contribute_many(buyer.user, 2)[0])
    buyer.skip_to(APRIL_8)
    assert "Not this pack." in words(console.get("/admin/reports"))
    console.submit(f"/admin/revisions/{revision_id}", {**WHY, "decision": "dismiss"})
    assert rewards(buyer) == [("contribution", 2)] * 2
    assert "No open reports" in words(console.get("/admin/reports"))


@pytest.mark.parametrize(("decision", "state"), [("vouch", "in_service"), ("retire", "retired")])
def test_a_correction_waits_until_it_is_approved_or_retired(console, make_user, decision, state):
    barcode = contribute(make_user(), text="Rice, sugar, salt.").barcode
    contribute(make_user(), barcode, "Rice, sugar, salt, peanuts, honey.")
    correction = revisions.history(barcode)[0]
    assert "peanuts" in words(console.get("/admin/corrections"))
    assert figures.waiting()["corrections"] == 1
    console.submit(f"/admin/revisions/{correction.id}", {**WHY, "decision": decision})
    assert (correction.state, figures.waiting()["corrections"]) == (State(state), 0)
    assert "No corrections" in words(console.get("/admin/corrections"))


def test_a_large_month_can_be_read_and_cut_down_before_it_settles(console, buyer, configure):
    configure(MUNCHABLE_LARGE_MONTH_PRODUCTS=3)
    invented = revisions.history(contribute_many(buyer.user, 3)[0])[0]
    assert "user1@example.com 2027-03 Read all 3" in words(console.get("/admin/months"))
    assert invented.text in words(console.get(f"/admin/months/{buyer.id}/2027-03"))
    console.submit(f"/admin/revisions/{invented.id}", {**WHY, "decision": "retire"})
    buyer.skip_to(APRIL_8)
    assert rewards(buyer) == [("contribution", 4)]


def test_a_suspended_user_is_shut_out_and_paid_once_reinstated(app, console, buyer, bearer):
    contribute(buyer.user)
    browser, token = app.test_client().sign_in(buyer.user), bearer(buyer.user)
    console.submit(f"/admin/users/{buyer.id}/suspend", WHY)
    assert browser.get("/rewards").location.startswith("/login")
    assert browser.get("/api/contributions", headers=token).status_code == 401
    buyer.skip_to(APRIL_8)
    assert buyer.statuses == []
    console.submit(f"/admin/users/{buyer.id}/reinstate", WHY)
    buyer.skip_to(APRIL_8.replace(day=9))
    assert buyer.statuses == ["earned"]


def test_a_refused_action_changes_nothing_and_is_not_logged(console, operator, user):
    everything.erase(user.id)
    assert console.submit(f"/admin/users/{user.id}/reinstate", WHY).status_code == 409
    assert console.submit(f"/admin/users/{operator.id}/suspend", WHY).status_code == 409
    assert (user.active, operator.active, logged_actions()) == (False, True, [])


def test_reading_stripe_again_finds_what_no_webhook_brought(console, buyer):
    buyer.subscribe()
    buyer.world.stripe.act.cancel_in_portal(buyer.subscription["id"])
    console.submit(f"/admin/users/{buyer.id}/reread", WHY)
    runner.run_due()
    assert "ends on 10 April 2027" in page_of(console, buyer)


def test_a_missed_referral_is_approved_once_and_its_voucher_withdrawn(
    console, buyer, make_user, configure
):
    configure(MUNCHABLE_VOUCHER_TIERS=1)
    friend = Friend(buyer.world, make_user(), buyer)
    friend.subscribe(new_card())
    friend.reach_day(50)
    assert "Missed" in words(console.get("/admin/referrals"))
    path = f"/admin/referrals/{friend.referral_id}"
    statuses = [console.submit(path, {**WHY, "decision": "approve"}).status_code for _ in "12"]
    assert statuses == [303, 409]
    assert rewards(buyer) == [("referral_sponsor", 50), ("voucher", 100)]
    assert "Own methodat each payment, and nowPassed" in page_of(console, buyer)

    console.submit(f"/admin/vouchers/{vouchers.owned_by(buyer.id)[0].id}/withdraw", WHY)
    assert buyer.statuses == ["earned", "withdrawn"]
    console.submit(path, {**WHY, "decision": "refuse"})
    assert buyer.statuses == ["withdrawn"] * 2
    assert [name for _, name, *_ in logged_actions()] == ["Approved", "Withdrew", "Refused"]
    assert find_problems() == []


def test_the_audits_findings_lead_to_the_user(console, buyer):
    assert "has not run yet" in words(console.get("/admin/audit"))
    buyer.grant(30)
    buyer.subscribe()
    db.session.execute(update(LedgerEntry).values(percent=10))
    runner.run_now("audit")
    assert "found 1 problem" in words(console.get("/admin"))
    assert f'<a href="/admin/users/{buyer.id}">User' in console.get("/admin/audit").text


def test_no_page_shows_health_data_or_who_reported(app, console, buyer, make_user, bearer):
    scanned = contribute(make_user(), text="Wheat flour, lupin flour.").barcode
    save_profile(caller_of(buyer.user), ["coeliac", "lupin"], consent=True)
    buyer.subscribe()
    app.test_client().get(f"/api/lookup?barcode={scanned}", headers=bearer(buyer.user))
    page = console.get(f"/admin/users/{buyer.id}").text.partition("<main")[2].lower()
    assert not [word for word in ("coeliac", "lupin", "avoid", scanned) if word in page]

    reports.report(scanned, Caller(user_id=buyer.id, confirmed=True), "<b>It made me ill</b>")
    page = console.get("/admin/reports").text
    assert "&lt;b&gt;It made me ill" in page
    assert buyer.user.email not in page
    assert "/admin/users/" not in page


def test_erasing_a_user_takes_what_operators_wrote_about_them(console, user):
    console.submit(f"/admin/users/{user.id}/suspend", {"reason": "Sam Smith asked"})
    assert "Sam Smith" in str(everything.export(user.id))
    everything.erase(user.id)
    assert "Sam Smith" not in words(console.get("/admin/log"))
    assert "Deleted user" in words(console.get(f"/admin/users/{user.id}"))


@given(st.lists(st.lists(st.integers(0, 10**9), min_size=2, max_size=2), min_size=1, max_size=12))
def test_bars_stay_inside_the_chart_and_in_proportion(columns):
    drawn = chart.stacked(columns)
    top, _ = drawn.grid[-1]
    assert max(map(sum, columns)) <= top <= max(4, 2.5 * max(map(sum, columns)))
    for bar in drawn.bars:
        assert chart.TOP <= bar.y <= bar.y + bar.height <= chart.BOTTOM + 0.2
        assert bar.height == pytest.approx(bar.value / top * (chart.BOTTOM - chart.TOP), abs=0.06)
