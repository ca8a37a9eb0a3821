"""An invoice from its draft until it is final."""

from sandbox.billing import customers, discounts, money, prices
from sandbox.kinds import Json, listing
from sandbox.transaction import Transaction


def item_of(subscription: Json) -> Json:
    item: Json = subscription["items"]["data"][0]
    return item


def list_amount(tx: Transaction, subscription: Json) -> int:
    """What a whole period costs, before discounts."""
    item = item_of(subscription)
    option = prices.option(tx.load("price", item["price"]["id"]), subscription["currency"])
    return int(option["unit_amount"] * item["quantity"])


def line(tx: Transaction, subscription: Json, amount: int, proration: str = "") -> Json:
    """A line from now to the period's end. `proration` is the wording that makes it one."""
    item = item_of(subscription)
    price = item["price"]
    name = tx.load("product", price["product"])["name"]
    return {
        "id": tx.new_id("il"),
        "object": "line_item",
        "livemode": False,
        "amount": amount,
        "subtotal": amount,
        "currency": subscription["currency"],
        "description": f"{proration} {name}" if proration else f"{item['quantity']} × {name}",
        "discountable": not proration,
        "discounts": [],
        "metadata": dict(subscription["metadata"]),
        "period": {"start": tx.now, "end": item["current_period_end"]},
        "quantity": item["quantity"],
        "pricing": {
            "type": "price_details",
            "price_details": {"price": price["id"], "product": price["product"]},
        },
        "parent": {
            "type": "subscription_item_details",
            "invoice_item_details": None,
            "subscription_item_details": {
                "proration": bool(proration),
                "subscription": subscription["id"],
                "subscription_item": item["id"],
            },
        },
    }


def draft(
    tx: Transaction,
    subscription: Json,
    reason: str,
    lines: list[Json],
    *,
    takes_discounts: bool = True,
    since: int | None = None,
    final_at: int | None = None,
) -> Json:
    """A draft of these lines, after any prorations that were waiting for an invoice."""
    customer = tx.load("customer", subscription["customer"])
    price = tx.load("price", item_of(subscription)["price"]["id"])
    id = tx.new_id("in")
    lines = [each | {"invoice": id} for each in subscription.pop("_waiting_lines", []) + lines]
    invoice = tx.build(
        "invoice",
        id=id,
        status="draft",
        billing_reason=reason,
        customer=customer["id"],
        customer_email=customer["email"],
        customer_name=customer["name"],
        currency=subscription["currency"],
        collection_method="charge_automatically",
        auto_advance=True,
        automatically_finalizes_at=final_at,
        next_payment_attempt=final_at,
        automatic_tax=subscription["automatic_tax"],
        attempt_count=0,
        attempted=False,
        amount_paid=0,
        amount_paid_off_stripe=0,
        amount_overpaid=0,
        amount_shipping=0,
        pre_payment_credit_notes_amount=0,
        post_payment_credit_notes_amount=0,
        default_tax_rates=[],
        discounts=discounts.for_invoice(tx, subscription) if takes_discounts else [],
        issuer={"type": "self"},
        lines=listing(lines, f"/v1/invoices/{id}/lines"),
        metadata={},
        parent=_parent(subscription),
        payment_settings={"payment_method_types": None},
        period_start=since or tx.now,
        period_end=tx.now,
        status_transitions=dict.fromkeys(
            ("finalized_at", "marked_uncollectible_at", "paid_at", "voided_at")
        ),
        test_clock=customer["test_clock"],
        _subscription=subscription["id"],
        _tax_behavior=prices.tax_behavior(price, subscription["currency"], subscription),
    )
    add_up(tx, invoice)
    tx.add(invoice)
    subscription["latest_invoice"] = id
    if final_at:
        tx.schedule("end_draft", id, final_at)
    if not tx.switches.discount_listed_during_draft:
        discounts.use_up(tx, invoice, subscription)
    return invoice


def add_up(tx: Transaction, invoice: Json) -> None:
    """Work out a draft's amounts from its lines, its discounts and the customer's balance."""
    lines, behavior = invoice["lines"]["data"], invoice["_tax_behavior"]
    subtotal = sum(each["amount"] for each in lines)
    discountable = sum(each["amount"] for each in lines if each["discountable"])
    coupons = discounts.terms(tx, invoice["discounts"])
    offs, tax, total = money.totals(
        discountable,
        subtotal - discountable,
        coupons,
        behavior,
        tx.switches.discount_rounds_half_up,
    )
    taken = [
        {"amount": off, "discount": id} for id, off in zip(invoice["discounts"], offs, strict=True)
    ]
    for each in lines:
        each["discount_amounts"] = taken if each["discountable"] else []
    vat = {
        "amount": tax,
        "tax_behavior": behavior,
        "taxability_reason": "standard_rated",
        "taxable_amount": total - tax,
        "type": "tax_rate_details",
    }
    balance = customers.balance(tx.load("customer", invoice["customer"]), invoice["currency"])
    owed = total + balance
    due = 0 if money.below_minimum(owed, invoice["currency"]) else max(owed, 0)
    included = money.totals(subtotal, 0, [], behavior, True).tax if behavior == "inclusive" else 0
    invoice.update(
        subtotal=subtotal,
        subtotal_excluding_tax=subtotal - included,
        total_discount_amounts=taken,
        total_taxes=[vat] if behavior else [],
        total_excluding_tax=total - tax,
        total=total,
        starting_balance=balance,
        amount_due=due,
        amount_remaining=due,
    )


def follow_subscription(tx: Transaction, subscription: Json, new_discounts: bool) -> None:
    """Bring a draft into line with its changed subscription, as far as Stripe does."""
    invoice = tx.load("invoice", subscription["latest_invoice"])
    if invoice["status"] != "draft":
        return
    invoice["parent"] = _parent(subscription)
    if new_discounts and tx.switches.draft_takes_late_discount:
        invoice["discounts"] = discounts.for_invoice(tx, subscription)
        add_up(tx, invoice)


def finalise(tx: Transaction, invoice: Json) -> None:
    """Fix the amounts, take the balance and use up once discounts, whether or not it is paid."""
    subscription = tx.load("subscription", invoice["_subscription"])
    customer = tx.load("customer", invoice["customer"])
    add_up(tx, invoice)
    _use_balance(tx, invoice, customer)
    customer["_invoices"] += 1
    invoice.update(
        status="open",
        number=f"{customer['invoice_prefix']}-{customer['_invoices']:04}",
        effective_at=tx.now,
        automatically_finalizes_at=None,
        hosted_invoice_url=f"/invoice/{invoice['id']}",
        parent=_parent(subscription),
    )
    invoice["status_transitions"]["finalized_at"] = tx.now
    tx.unschedule(invoice["id"])
    discounts.use_up(tx, invoice, subscription)
    for each in invoice["lines"]["data"]:
        if each["discountable"]:
            off = sum(taken["amount"] for taken in each["discount_amounts"])
            subscription["_period_cost"] = each["amount"] - off
    tx.emit("invoice.finalized", invoice)


def _use_balance(tx: Transaction, invoice: Json, customer: Json) -> None:
    starting, currency = invoice["starting_balance"], invoice["currency"]
    ending = invoice["ending_balance"] = invoice["total"] + starting - invoice["amount_due"]
    if ending != starting:
        type = "invoice_too_small" if ending > 0 else "applied_to_invoice"
        customers.move_balance(
            tx, customer, ending - starting, currency, type, invoice=invoice["id"]
        )


def _parent(subscription: Json) -> Json:
    details = {"subscription": subscription["id"], "metadata": dict(subscription["metadata"])}
    return {"type": "subscription_details", "quote_details": None, "subscription_details": details}
