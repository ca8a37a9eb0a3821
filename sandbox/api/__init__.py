"""Stripe's HTTP API: its conventions here, and its resources in `resources`."""
