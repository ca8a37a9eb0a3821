import pytest
import requests

from sandbox.billing import cards
from tests.contract.shop import DAY, HOUR


def post(url, **form):
    return requests.post(url, form, allow_redirects=False)


def portal(world, subscription, **more):
    params = {"customer": subscription.customer, "return_url": "http://127.0.0.1/back", **more}
    return world.api.billing_portal.sessions.create(params).url


@pytest.mark.parametrize("card", ["4242 4242 4242 4242", " 4012-8888-8888-1881", "378282246310005"])
def test_any_valid_card_pays_and_a_second_click_does_not_pay_again(world, card):
    session = world.checkout(6)
    assert "£9.40" in requests.get(session.url).text
    for _ in range(2):
        reply = post(session.url, card=card)
        assert reply.status_code == 303
        assert reply.headers["Location"] == f"http://127.0.0.1/thanks?session={session.id}"
    assert [charge["amount"] for charge in world.box.objects("charge")] == [940]


@pytest.mark.parametrize("card", [*cards.DECLINES, "4242424242424241", "", "４２４２" * 4])
def test_a_refused_card_leaves_the_checkout_open_and_says_why(world, card):
    session = world.checkout()
    reply = post(session.url, card=card)
    assert reply.status_code == 402
    assert 'role="alert"' in reply.text
    assert world.box.objects("subscription") == []
    assert post(session.url, card=cards.VISA).status_code == 303


def test_a_promotion_code_works_only_where_the_box_is_on(world):
    promotion = {"type": "coupon", "coupon": world.coupon(10, "forever")}
    world.api.promotion_codes.create({"promotion": promotion, "code": "TEN"})
    form = {"card": cards.VISA, "promotion_code": "ten"}
    assert post(world.checkout().url, **form).status_code == 400
    assert post(world.checkout(allow_promotion_codes=True).url, **form).status_code == 303
    assert world.box.objects("invoice")[0]["total"] == 900


def test_an_expired_checkout_says_so_and_takes_no_card(world):
    session = world.checkout()
    world.wait(DAY)
    reply = post(session.url, card=cards.VISA)
    assert reply.status_code == 400
    assert "has expired" in reply.text
    assert "<form" not in reply.text


@pytest.mark.parametrize(
    ("currency", "shown"),
    [("jpy", "¥1,900 "), ("isk", "ISK19 "), ("kwd", "1.900 ")],
)
def test_an_amount_is_shown_with_stripes_decimals_for_its_currency(world, currency, shown):
    session = world.checkout(price=world.new_price(1900, currency=currency))
    assert shown in requests.get(session.url).text


def test_the_portal_cancels_resumes_and_changes_card(world):
    subscription = world.buy()
    url = portal(world, subscription)
    mine = {"subscription": subscription.id}
    assert "Ends on 28 February 2027" in requests.post(url, {"action": "cancel", **mine}).text
    assert "Renews on 28 February 2027" in requests.post(url, {"action": "resume", **mine}).text
    assert "Mastercard ending 4444" in requests.post(url, {"card": cards.MASTERCARD}).text
    assert post(url, action="cancel", subscription=world.buy().id).status_code == 400
    world.wait(HOUR + 1)
    assert post(url, action="cancel", **mine).status_code == 410
    assert world.again(subscription).cancel_at is None


def test_the_portal_offers_only_what_its_configuration_allows(world):
    subscription = world.buy()
    features = {"subscription_cancel": {"enabled": True, "mode": "immediately"}}
    configuration = world.api.billing_portal.configurations.create({"features": features})
    url = portal(world, subscription, configuration=configuration.id)
    assert post(url, card=cards.VISA).status_code == 400
    post(url, action="cancel", subscription=subscription.id)
    assert world.again(subscription).status == "canceled"


def test_an_open_invoice_is_paid_on_its_page_and_a_decline_is_on_record(world):
    subscription = world.subscribe()
    url = world.fail_renewal(subscription).hosted_invoice_url
    assert post(url, card=cards.DECLINED).status_code == 402
    assert len(world.box.objects("charge", status="failed")) == 2
    assert "<form" not in requests.post(url, {"card": cards.VISA}).text
    assert world.again(subscription).status == "active"
    assert post(url, card=cards.VISA).status_code == 400


def test_every_page_says_it_is_pretend_and_keeps_text_as_text(world):
    world.api.products.update(world.product, {"name": "<script>Plan"})
    subscription = world.buy(percent=6, managed=True)
    urls = [
        world.checkout().url,
        portal(world, subscription),
        world.latest_invoice(subscription).hosted_invoice_url,
        f"{world.base}/checkout/<script>Plan",
    ]
    for url in urls:
        reply = requests.get(url)
        assert "Pretend Stripe" in reply.text
        assert "Plan" in reply.text
        assert "<script" not in reply.text
        assert "style=" not in reply.text
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
    assert requests.get(f"{world.base}/style.css").headers["Content-Type"] == "text/css"
