import pytest

from tests.admin.support import open_console


@pytest.fixture
def operator(make_user):
    return make_user("operator@example.com", operator=True, password="a long password")


@pytest.fixture
def console(app, operator):
    """A browser in which an operator has opened the console."""
    client = app.test_client()
    open_console(client, operator)
    return client
