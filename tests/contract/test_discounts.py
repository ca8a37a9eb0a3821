from tests.contract.shop import refusal, unique


def test_a_once_coupon_comes_off_one_invoice(shop):
    subscription = shop.subscribe()
    shop.discount(subscription, 34)
    assert shop.api.invoices.create_preview({"subscription": subscription.id}).total == 660
    invoice = shop.renew(subscription)
    assert (invoice.status, invoice.amount_paid) == ("paid", 660)
    assert [taken.amount for taken in invoice.total_discount_amounts] == [340]
    assert shop.again(subscription).discounts == []
    assert shop.renew(subscription).amount_paid == 1000


def test_a_coupon_from_sign_up_is_already_gone_and_shows_on_the_invoice(shop):
    coupon = shop.coupon(6)
    subscription = shop.subscribe(discounts=[{"coupon": coupon}])
    assert shop.again(subscription).discounts == []
    invoice = shop.api.invoices.retrieve(subscription.latest_invoice, {"expand": ["discounts"]})
    assert (invoice.total, invoice.discounts[0].source.coupon) == (940, coupon)


def test_a_discount_is_used_up_by_finalising_even_if_payment_fails(shop):
    subscription = shop.subscribe()
    shop.discount(subscription, 30)
    invoice = shop.fail_renewal(subscription)
    assert (invoice.status, invoice.total) == ("open", 700)
    assert shop.again(subscription).discounts == []


def test_a_list_of_discounts_replaces_the_old_one_and_an_empty_string_clears_it(shop):
    subscription = shop.subscribe()
    shop.discount(subscription, 10, "forever")
    second = shop.discount(subscription, 20)
    assert shop.update(subscription, discounts=[], metadata={"a": "b"}).discounts == [second]
    assert shop.update(subscription, discounts="").discounts == []


def test_a_kept_discount_and_a_new_coupon_multiply(shop):
    subscription = shop.subscribe()
    forever = shop.discount(subscription, 10, "forever")
    shop.update(subscription, discounts=[{"discount": forever}, {"coupon": shop.coupon(20)}])
    assert [shop.renew(subscription).total for _ in range(2)] == [720, 900]


def test_a_coupon_cannot_sit_beside_its_own_discount(shop):
    coupon = shop.coupon(10, "forever")
    subscription = shop.subscribe(discounts=[{"coupon": coupon}])
    both = {"discounts": [{"discount": subscription.discounts[0]}, {"coupon": coupon}]}
    assert refusal(shop.api.subscriptions.update, subscription.id, both).http_status == 400


def test_a_discount_that_was_removed_cannot_be_kept(shop):
    subscription = shop.subscribe()
    kept = {"discounts": [{"discount": shop.discount(subscription, 10)}]}
    shop.update(subscription, discounts="")
    assert refusal(shop.api.subscriptions.update, subscription.id, kept).http_status == 400


def test_a_draft_invoice_takes_discounts_and_a_final_one_does_not(shop):
    draft = shop.draft(shop.subscribe())
    discounts = {"discounts": [{"coupon": shop.coupon(25)}]}
    assert shop.api.invoices.update(draft.id, discounts).total == 750
    assert shop.api.invoices.finalize_invoice(draft.id).amount_due == 750
    assert refusal(shop.api.invoices.update, draft.id, discounts).http_status == 400


def test_an_unknown_coupon_is_missing_and_a_taken_id_already_exists(shop):
    missing = refusal(shop.api.coupons.retrieve, unique("none"))
    assert (missing.http_status, missing.code) == (404, "resource_missing")
    taken = refusal(shop.api.coupons.create, {"id": shop.coupon(5), "percent_off": 5})
    assert (taken.http_status, taken.code) == (400, "resource_already_exists")


def test_a_coupon_name_has_at_most_forty_characters(shop):
    assert refusal(shop.api.coupons.create, {"percent_off": 5, "name": "x" * 41}).param == "name"


def test_a_discount_keeps_its_terms_when_its_coupon_is_recreated(shop, switches):
    subscription, coupon = shop.subscribe(), shop.coupon(34)
    shop.update(subscription, discounts=[{"coupon": coupon}])
    shop.api.coupons.delete(coupon)
    shop.api.coupons.create({"id": coupon, "percent_off": 90, "duration": "forever"})
    shown = shop.api.subscriptions.retrieve(
        subscription.id, {"expand": ["discounts.source.coupon"]}
    )
    if switches.discount_names_deleted_coupon:
        assert shown.discounts[0].source.coupon.percent_off == 34
    assert [shop.renew(subscription).total for _ in range(2)] == [660, 1000]
