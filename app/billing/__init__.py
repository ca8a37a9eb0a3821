"""Prices, the only code that calls Stripe, the webhook inbox, and our copy of what Stripe holds."""
