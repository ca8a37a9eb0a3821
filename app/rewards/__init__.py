"""The ledger of what users are owed, and how it reaches their invoices."""
