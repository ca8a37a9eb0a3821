"""Alembic migrations. This is a package so that a wheel carries them."""
