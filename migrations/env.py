"""Runs migrations on the app's own database connection."""

from typing import Any, Literal

from alembic import context

from app.catalog.fulltext import is_part_of_index
from app.core.database import db


def is_declared_by_a_model(name: str | None, _kind: str, _parents: object) -> bool:
    return not is_part_of_index(name)


def render_plain_type(kind: str, item: Any, _context: object) -> str | Literal[False]:
    """A migration names the stored type, so that it never imports code that may change."""
    stored = getattr(item, "impl_instance", None) if kind == "type" else None
    return False if stored is None else f"sa.{stored!r}"


with db.engine.connect() as connection:
    context.configure(
        connection=connection,
        target_metadata=db.metadata,
        include_name=is_declared_by_a_model,
        render_item=render_plain_type,
        render_as_batch=True,
    )
    with context.begin_transaction():
        context.run_migrations()
