"""Stripe's conventions: parameters, refusals, expansion and lists."""

import pytest
import requests
import stripe

from sandbox.api import forms
from sandbox.errors import ApiError
from tests.contract.shop import DAY, connect, refusal
from tests.sandbox.conftest import START


def raw(world, method, path, **options):
    options.setdefault("auth", (world.box.key, ""))
    return requests.request(method, f"{world.base}/v1/{path}", **options)


@pytest.mark.parametrize(
    ("form", "code", "param"),
    [
        ("nope=1", "parameter_unknown", "nope"),
        ("line_items[0][nope]=1", "parameter_unknown", "line_items[0][nope]"),
        ("api_key=x", "parameter_unknown", "api_key"),
        ("line_items[0][quantity]=one", None, "line_items[0][quantity]"),
        ("line_items=x", None, "line_items"),
        ("mode=rental", None, "mode"),
        ("allow_promotion_codes=yes", None, "allow_promotion_codes"),
        ("customer=", "parameter_invalid_empty", "customer"),
        ("automatic_tax[liability][type]=self", "parameter_missing", "automatic_tax[enabled]"),
        (
            "phone_number_collection[enabled]=true",
            "sandbox_not_modelled",
            "phone_number_collection",
        ),
        ("line_items[0][tax_rates][0]=x", "sandbox_not_modelled", "line_items.tax_rates"),
        ("mode=payment", "sandbox_not_modelled", "mode"),
    ],
)
def test_a_bad_parameter_is_refused_by_name(world, form, code, param):
    reply = raw(world, "POST", "checkout/sessions", data=form)
    error = reply.json()["error"]
    assert (reply.status_code, error.get("code"), error["param"]) == (400, code, param)


def test_forms_nest_as_any_client_writes_them():
    assert forms.parse("e[]=a&e[]=b&d%5B0%5D%5Bc%5D=x+y&z=") == {
        "e": {"0": "a", "1": "b"},
        "d": {"0": {"c": "x y"}},
        "z": "",
    }
    for bad in ("a=1&a[b]=2", "a[=1", "a" + "[b]" * 50 + "=1", "a=1&" * 3000):
        with pytest.raises(ApiError):
            forms.parse(bad)


def test_a_wrong_key_an_unknown_path_and_a_huge_body_are_refused(world):
    error = refusal(connect("sk_test_other", world.base).customers.list)
    assert isinstance(error, stripe.AuthenticationError)
    assert raw(world, "GET", "customers", auth=None).status_code == 401
    assert "Unrecognized" in raw(world, "GET", "payouts").text
    assert raw(world, "POST", "customers", headers={"Transfer-Encoding": "x"}).status_code == 411
    huge = requests.Request("POST", f"{world.base}/v1/customers").prepare()
    huge.headers["Content-Length"] = str(10**8)
    assert requests.Session().send(huge).status_code == 413


@pytest.mark.parametrize("header", [{"Host": "shop.invalid"}, {"Origin": "https://shop.invalid"}])
def test_other_sites_and_host_names_are_refused(world, header):
    assert raw(world, "GET", "customers", headers=header).status_code == 403


@pytest.mark.parametrize(
    "path", ["nope", "status", "latest_invoice.customer.discount.source.coupon"]
)
def test_a_bad_expansion_undoes_the_whole_request(world, path):
    subscription = world.buy()
    change = {"metadata": {"a": "b"}, "expand": [path]}
    assert refusal(world.api.subscriptions.update, subscription.id, change).param == "expand"
    assert "a" not in world.again(subscription).metadata


@pytest.mark.parametrize(
    "metadata", [{"k" * 41: "v"}, {"k": "v" * 501}, {str(n): "v" for n in range(51)}]
)
def test_metadata_past_stripes_limits_is_refused(world, metadata):
    assert "etadata" in str(refusal(world.api.customers.create, {"metadata": metadata}))


def test_lists_filter_by_time_and_page_both_ways(world):
    made = []
    for _ in range(4):
        made += [world.customer(), world.customer()]
        world.wait(DAY)

    def ids(**query):
        return [customer.id for customer in world.api.customers.list(query)]

    assert ids(created={"gt": START, "lte": START + 2 * DAY}) == made[5:1:-1]
    assert ids(created=START) == [made[1], made[0]]
    assert ids(limit=2, starting_after=made[5]) == [made[4], made[3]]
    assert ids(limit=2, ending_before=made[2]) == [made[4], made[3]]
    assert refusal(world.api.customers.list, {"limit": 101}).param == "limit"


def test_later_pages_of_a_customers_cards_are_still_theirs(world):
    mine, other = world.customer(), world.customer()
    cards = [world.use_card(customer, "visa").id for customer in (mine, other, mine)]
    page = world.api.customers.payment_methods.list(mine, {"limit": 1})
    assert [card.id for card in page.auto_paging_iter()] == [cards[2], cards[0]]


def test_a_lookup_key_finds_one_price_and_moves_only_when_told_to(world):
    world.new_price(1000, lookup_key="monthly")
    assert refusal(lambda: world.new_price(1100, lookup_key="monthly")).param == "lookup_key"
    new = world.new_price(1100, lookup_key="monthly", transfer_lookup_key=True)
    assert [price.id for price in world.api.prices.list({"lookup_keys": ["monthly"]})] == [new]
    exclusive = {"tax_behavior": "exclusive"}
    assert refusal(world.api.prices.update, world.price, exclusive).param == "tax_behavior"


def test_a_coupon_shows_the_products_that_it_is_limited_to_only_when_asked(world):
    coupon = world.coupon(10, applies_to={"products": [world.product]})
    assert "applies_to" not in world.api.coupons.retrieve(coupon)
    expanded = world.api.coupons.retrieve(coupon, {"expand": ["applies_to"]})
    assert expanded.applies_to.products == [world.product]
    refused = refusal(lambda: world.checkout(discounts=[{"coupon": coupon}]))
    assert refused.code == "sandbox_not_modelled"


def test_requests_are_logged_with_their_parameters(world):
    world.customer(metadata={"a": "b"})
    [request] = world.box.requests
    assert request[:3] == ("POST", "/v1/customers", {"metadata": {"a": "b"}})
