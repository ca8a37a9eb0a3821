"""Capturing a product, who earns for it, and settling each month into the ledger."""
