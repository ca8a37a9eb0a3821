"""What Stripe's documentation leaves open. Each default is the likelier answer."""

from dataclasses import asdict, dataclass


@dataclass(frozen=True)
class Switches:
    # Off: the checkout is accepted, and what it leaves to pay joins the next invoice.
    checkout_refuses_below_minimum: bool = True
    # Off: it reports `no_payment_required`.
    free_checkout_reports_paid: bool = True
    # Off: adding a coupon to a running Managed Payments subscription is a 400.
    managed_subscription_takes_coupons: bool = True
    # Off: it bills the price's default currency, and converts that for the buyer.
    managed_checkout_keeps_currency: bool = True
    # On: a checkout that leaves out `managed_payments` gets it.
    managed_payments_on_by_default: bool = False
    # On: an invoice of nothing but prorations uses up a once discount, for nothing off.
    proration_invoice_takes_discount: bool = True
    # On: so does the zero invoice that starts a trial.
    trial_invoice_takes_discount: bool = False
    # On: voiding an invoice puts its once discounts back on the subscription.
    void_restores_discount: bool = False
    # On: changing a subscription's discounts also changes its draft invoice's.
    draft_takes_late_discount: bool = False
    # Off: a once discount leaves the subscription when the draft is made, not when it is final.
    discount_listed_during_draft: bool = True
    # Off: an invoice shows a copy of each discount, under a new id.
    invoice_keeps_discount_id: bool = True
    # Off: `discounts` is emptied when a subscription ends.
    ended_subscription_lists_discounts: bool = True
    # Off: half a minor unit of discount is dropped.
    discount_rounds_half_up: bool = True
    # On: Link and Apple Pay payments show the fingerprint of the card behind them.
    wallets_show_card_fingerprint: bool = False
    # On: when the last retry fails, the invoice becomes `uncollectible` instead of staying `open`.
    last_failure_writes_off: bool = False
    # Off: paying an `uncollectible` invoice is a 400.
    uncollectible_can_be_paid: bool = True
    # Off: once a coupon is deleted, its discounts have a null `source.coupon`.
    discount_names_deleted_coupon: bool = True

    @classmethod
    def opposite(cls) -> "Switches":
        """Every default, flipped."""
        return cls(**{name: not value for name, value in asdict(cls()).items()})
