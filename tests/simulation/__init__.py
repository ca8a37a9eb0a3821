"""A seeded year of users, a misbehaving Stripe, and a process that keeps dying."""
