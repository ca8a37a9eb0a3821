import re

from sqlalchemy import event

from app.core.database import db
from app.referrals import codes, oversight, overview, personal_data, sponsors
from app.site import everything
from tests.referrals.support import give_voucher


def section(app, person, name, path="/referrals"):
    page = app.test_client().sign_in(person).get(path).text
    found = re.search(rf'<(section|p) id="{name}".*?</\1>', page, re.DOTALL)
    return found and " ".join(re.sub(r"<[^>]+>", " ", found[0]).split())


def test_a_visitor_is_asked_to_sign_in(client):
    assert client.get("/referrals").location.startswith("/login")


def test_an_account_that_never_subscribed_has_a_link_and_a_code(app, client, user):
    page = client.sign_in(user).get("/referrals").text
    assert f'value="http://localhost/r/{codes.code_of(user.id)}"' in page
    assert "Nobody yet" in section(app, user, "friends")
    assert "0 of 3 referrals rewarded" in section(app, user, "vouchers")
    assert section(app, user, "referral-coming", "/rewards") is None


def test_both_sides_follow_a_referral_from_payment_to_reward(configure, app, sponsor, friend):
    configure(MUNCHABLE_VOUCHER_TIERS="1,3")
    assert "50% is expected on 26 March 2027" in section(app, sponsor.user, "friends")
    for path in ("/referrals", "/rewards"):
        coming = section(app, friend.user, "referral-coming", path)
        assert "worth £2.50. Expect it on 26 March 2027" in coming

    friend.cancel()
    friend.reach_day(16)
    assert "until 24 April 2027" in section(app, sponsor.user, "friends")
    assert "no cancellation scheduled" in section(app, friend.user, "referral-coming")

    friend.resume()
    friend.reach_day(17)
    assert "You earned 50% on 27 March 2027" in section(app, sponsor.user, "friends")
    assert section(app, friend.user, "referral-coming") is None
    tiers = section(app, sponsor.user, "vouchers")
    assert "1 of 3 referrals rewarded" in tiers
    assert "100% is kept for your next bill, when you subscribe Pending" in tiers


def test_a_sponsor_cannot_tell_why_a_check_failed(app, world, make_buyer, refer):
    one, other = make_buyer(), make_buyer()
    cancelled, refunded = refer(by=one), refer(by=other)
    cancelled.cancel()
    world.stripe.act.refund(refunded.invoices[0]["id"])
    for day in (16, 45, 46):
        cancelled.reach_day(day)
        assert section(app, one.user, "friends") == section(app, other.user, "friends")
        exports = [personal_data.export(who.id)["sponsored"] for who in (one, other)]
        assert exports[0] == exports[1]
    assert "Did not qualify" in section(app, one.user, "friends")

    own = personal_data.export(refunded.id)["joinedThrough"]["lastChecks"]
    assert {check["name"]: check["result"] for check in own} == {
        "subscription": "passed",
        "invoice": "failed",
        "referee": "passed",
    }


def test_a_reason_for_deleting_a_voucher_is_shown_as_text(client, user):
    oversight.delete_voucher(give_voucher(user.id).id, "<i>Duplicate</i>")
    assert "&lt;i&gt;Duplicate" in client.sign_in(user).get("/referrals").text


def test_deleting_an_account_ends_its_referral_and_what_it_promised_others(app, make_user, user):
    leaver, their_friend = make_user(), make_user()
    own = sponsors.attach(leaver.id, user.id)
    sponsors.attach(their_friend.id, leaver.id)
    codes.code_of(leaver.id)
    assert section(app, their_friend, "referral-coming")

    everything.erase(leaver.id)
    assert (own.state, personal_data.export(leaver.id)["code"]) == ("given_up", None)
    assert section(app, their_friend, "referral-coming") is None


def test_many_referrals_come_a_page_at_a_time_in_the_same_number_of_queries(
    monkeypatch, app, client, make_user, user
):
    monkeypatch.setattr(overview, "PAGE", 4)
    client.sign_in(user).get("/referrals")
    statements, counts = [], []
    event.listen(db.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    for _ in range(6):
        sponsors.attach(make_user().id, user.id)
        db.session.commit()
        statements.clear()
        client.get("/referrals")
        counts.append(len(statements))
    assert len(set(counts)) == 1

    def numbers(page):
        return re.findall(r"Friend (\d)", section(app, user, "friends", f"/referrals?page={page}"))

    assert [numbers(page) for page in (1, 2)] == [list("6543"), list("21")]
    assert [numbers(page) for page in ("-1", "x", "9" * 30)] == [numbers(1), numbers(1), []]


def test_a_referral_that_failed_its_last_check_is_never_shown_as_in_review(app, sponsor, friend):
    friend.cancel()
    friend.reach_day(45)
    friend.set_clock(friend.day(46, hour=1))
    assert friend.state == "pending"
    assert "Did not qualify" in section(app, sponsor.user, "friends")
    assert "did not qualify" in section(app, friend.user, "referral-coming")
