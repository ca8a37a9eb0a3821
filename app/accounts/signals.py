"""Moments that other features act on. Receivers write, and the sender commits."""

from blinker import Signal

signed_up = Signal("A user registered through the form. Sent with the new user's id.")
device_claimed = Signal("A device's owner signed up or in. Sent with their id and `device_id`.")
