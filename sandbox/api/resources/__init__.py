"""The API's resources. Importing one adds its routes."""

from sandbox.api.resources import (  # noqa: F401
    checkout,
    clocks,
    coupons,
    credit_notes,
    customers,
    events,
    invoices,
    payments,
    portal,
    products,
    subscriptions,
)
