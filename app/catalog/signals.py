"""Moments that other features act on. Receivers write, and the sender's caller commits."""

from blinker import Signal

back_in_service = Signal("An operator put a revision back in service. Sent with its id.")
