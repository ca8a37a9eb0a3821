"""Moments that other features act on. Receivers write, and the sender commits."""

from blinker import Signal

payments_stored = Signal("Our copy has payments that it did not have. Sent with the payer's id.")
