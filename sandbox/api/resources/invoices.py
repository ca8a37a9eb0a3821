"""Invoices."""

from sandbox.api import fields
from sandbox.api.lists import PAGING, off_test_clocks, page
from sandbox.api.routing import retrievable, route
from sandbox.billing import collection, discounts, endings, invoices, methods, subscriptions
from sandbox.errors import ApiError, not_modelled
from sandbox.kinds import HOUR, Json
from sandbox.transaction import Transaction

retrievable("invoices", "invoice")


@route("GET invoices", "InvoiceList", f"{PAGING} collection_method customer status subscription")
def list_invoices(tx: Transaction, params: Json) -> Json:
    filters = fields.picked(params, "collection_method customer status subscription:_subscription")
    return page(tx, params, "invoices", "invoice", **off_test_clocks(filters))


@route("GET invoices/{invoice}/lines", "InvoiceLineItemList")
def list_lines(tx: Transaction, params: Json, invoice: Json) -> Json:
    return dict(invoice["lines"])


@route(
    "POST invoices/create_preview",
    "InvoiceCreatePreview",
    "customer discounts subscription",
    leaves_no_trace=True,
)
def preview(tx: Transaction, params: Json) -> Json:
    """Run the renewal, show its invoice, and take it all back."""
    if "subscription" not in params:
        raise not_modelled("a preview without a subscription", "subscription")
    subscription = tx.follow(tx.get("subscription", params["subscription"], "subscription"))
    if params.get("customer", subscription["customer"]) != subscription["customer"]:
        raise ApiError("The subscription belongs to another customer.", param="customer")
    period_end = invoices.item_of(subscription)["current_period_end"]
    if subscription["ended_at"] or 0 < (subscription["cancel_at"] or 0) <= period_end:
        message = f"No upcoming invoices for customer: {subscription['customer']}"
        raise ApiError(message, status=404, code="invoice_upcoming_none")
    latest = tx.load("invoice", subscription["latest_invoice"])
    if latest["status"] == "draft":
        collection.finalise(tx, latest)
    tx.now = period_end
    invoice = subscriptions.renew(tx, subscription)
    _set_discounts(tx, params, invoice)
    shown = invoice | {"id": f"upcoming_{invoice['id']}", "billing_reason": "upcoming"}
    tx.keep(shown, tx.now)
    return shown


@route("POST invoices/{invoice}", "InvoiceUpdate", "auto_advance description discounts metadata")
def update(tx: Transaction, params: Json, invoice: Json) -> Json:
    if "discounts" in params:
        _refuse_unless_draft(invoice)
    _set_discounts(tx, params, invoice)
    if params.get("auto_advance", invoice["auto_advance"]) != invoice["auto_advance"]:
        _set_auto_advance(tx, invoice, params["auto_advance"])
    return fields.assign(invoice, params, "description")


@route("DELETE invoices/{invoice}", "InvoiceDelete")
def delete(tx: Transaction, params: Json, invoice: Json) -> Json:
    raise ApiError("You can't delete invoices created by subscriptions.")


@route("POST invoices/{invoice}/finalize", "InvoiceFinalizeInvoice", "auto_advance")
def finalise(tx: Transaction, params: Json, invoice: Json) -> Json:
    _refuse_unless_draft(invoice)
    collection.finalise(tx, invoice)
    if invoice["status"] == "open":
        _set_auto_advance(tx, invoice, (invoice | params)["auto_advance"])
    return invoice


@route("POST invoices/{invoice}/pay", "InvoicePay", "off_session paid_out_of_band payment_method")
def pay(tx: Transaction, params: Json, invoice: Json) -> Json:
    if invoice["status"] == "draft" and finalise(tx, {}, invoice)["status"] == "paid":
        return invoice
    if params.get("paid_out_of_band"):
        collection.refuse_unless_payable(tx, invoice)
        collection.mark_paid(tx, invoice, out_of_band=True)
        return invoice
    id = params.get("payment_method")
    method = methods.owned(tx, id, invoice["customer"], "payment_method") if id else None
    return collection.pay(tx, invoice, method)


@route("POST invoices/{invoice}/void", "InvoiceVoidInvoice")
def void(tx: Transaction, params: Json, invoice: Json) -> Json:
    return collection.void(tx, invoice)


@route("POST invoices/{invoice}/mark_uncollectible", "InvoiceMarkUncollectible")
def write_off(tx: Transaction, params: Json, invoice: Json) -> Json:
    return collection.write_off(tx, invoice)


def _set_discounts(tx: Transaction, params: Json, invoice: Json) -> None:
    if "discounts" in params:
        subscription = tx.load("subscription", invoice["_subscription"])
        kept = invoice["discounts"] + subscription["discounts"]
        invoice["discounts"] = discounts.resolve(tx, params["discounts"] or [], subscription, kept)
        invoices.add_up(tx, invoice)


def _set_auto_advance(tx: Transaction, invoice: Json, on: bool) -> None:
    if not on:
        endings.stop_collecting(tx, invoice)
    elif invoice["status"] == "draft":
        invoice.update(auto_advance=True, automatically_finalizes_at=tx.now + HOUR)
        tx.schedule("end_draft", invoice["id"], tx.now + HOUR)
    elif invoice["status"] == "open" and collection.can_be_paid(tx, invoice):
        invoice["auto_advance"] = True
        collection.collect_at(tx, invoice, tx.now + HOUR)
    else:
        raise ApiError("This invoice has nothing left to collect.", param="auto_advance")


def _refuse_unless_draft(invoice: Json) -> None:
    if invoice["status"] != "draft":
        raise ApiError("This invoice is already finalized.", code="invoice_not_editable")
