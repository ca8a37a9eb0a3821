"""A request that should succeed, and how to tell that it did."""

from contextlib import contextmanager

from flask import current_app
from sqlalchemy import select

from app.core.database import db, insert
from tests.production.routes import Visitor


class Write:
    """It must change what a query finds, say something, or send the browser somewhere."""

    def __init__(self, visitor, line, changes=None, says="", goes_to=None, button="", **options):
        assert changes is not None or says or goes_to
        self.visitor, self.options = visitor, options
        self.changes, self.says, self.goes_to = changes, says, goes_to
        self.method, self.path = line.split()
        rule, _ = current_app.url_map.bind("").match(self.path, self.method, return_rule=True)
        self.name = f"{self.method} {rule} {button}".strip()

    def send(self, measuring):
        """Only the request itself happens inside the context manager."""
        before = self._found()
        with measuring:
            response = self.visitor.send(self.method, self.path, **self.options)
        assert response.status_code < 400, f"{self.name}: {response.status} {response.text}"
        assert self.says in response.text, f"{self.name} did not say {self.says!r}"
        assert self.goes_to in (None, response.location), f"{self.name} led to {response.location}"
        assert before is None or self._found() != before, f"{self.name} changed nothing"

    def _found(self):
        found = None if self.changes is None else db.session.execute(self.changes).all()
        db.session.commit()
        return found


def browser(user=None):
    client = current_app.test_client()
    return Visitor(client.sign_in(user) if user else client)


def rows(model, **equal):
    table = getattr(model, "__table__", model)
    return select(table).filter_by(**equal).order_by(*table.primary_key)


@contextmanager
def put_back(*queries):
    """Afterwards these `rows` are as they were, so that the next round has as much to erase."""
    kept = [(query.get_final_froms()[0], db.session.execute(query).all()) for query in queries]
    yield
    for table, found in kept:
        statement = insert(table)
        upsert = statement.on_conflict_do_update(
            index_elements=table.primary_key.c, set_=dict(statement.excluded)
        )
        if found:
            db.session.execute(upsert, [row._asdict() for row in found])
    db.session.commit()
