"""Sponsors, the checks on a referral, tier vouchers and their repair."""
