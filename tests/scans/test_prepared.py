import pytest
from sqlalchemy import bindparam, column, select, table
from sqlalchemy.exc import DBAPIError

from app.accounts.models import User
from app.core.database import db
from app.core.prepared import Prepared
from app.scans.models import Profile


@pytest.mark.both_databases
def test_a_prepared_query_gives_what_sqlalchemy_would_in_the_same_transaction(user):
    db.session.add(Profile(user_id=user.id, name="100% 'Sam'", conditions=["milk"]))
    db.session.flush()
    values = {"name": "100% 'Sam'", "id": user.id}
    query = select(Profile.__table__).where(
        Profile.user_id == bindparam("id"), Profile.name == bindparam("name")
    )

    [row] = Prepared(query).rows(**values)

    assert list(map(repr, row)) == list(map(repr, db.session.execute(query, values).one()))


@pytest.mark.both_databases
def test_a_prepared_query_fails_as_any_other_does_and_hides_its_values(app):
    query = select(table("nowhere", column("x"))).where(column("x") == bindparam("x"))
    with pytest.raises(DBAPIError) as failure:
        Prepared(query).rows(x="coeliac")
    assert "coeliac" not in str(failure.value)


def test_a_session_ends_at_once_when_its_user_is_suspended_or_signed_out_everywhere(new_shopper):
    for change in ({"active": False}, {"fs_uniquifier": "another"}):
        shopper = new_shopper().has("milk")
        assert shopper.client.get("/api/profile").json["consent"]
        db.session.query(User).filter_by(id=shopper.user.id).update(change)
        assert not shopper.client.get("/api/profile").json["consent"]
