"""The pretend pages that a buyer sees: checkout, the billing portal and an invoice."""
