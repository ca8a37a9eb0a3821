"""`munchable run`: one machine, no keys, a pretend Stripe and a clock that can be moved."""
