from sqlalchemy import select

from app.core.database import db


def tables():
    """Every table's rows as text, by its name."""
    db.session.commit()
    return {
        name: repr(db.session.execute(select(table)).all())
        for name, table in db.metadata.tables.items()
    }


def tables_holding(text):
    return {name for name, rows in tables().items() if text in rows}
