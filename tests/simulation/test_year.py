import pytest

from app.rewards import decisions
from tests.simulation.year import simulate


@pytest.mark.parametrize("seed", range(3))
def test_a_year_of_faults_loses_nothing_and_doubles_nothing(seed):
    tally = simulate(seed)
    assert (tally["lost"], tally["doubled"]) == (0, 0)
    assert min(tally["earned"], tally["crashes"], tally["redemption spent"]) > 0


def test_control_the_checker_catches_a_ledger_that_ignores_invoices(monkeypatch):
    monkeypatch.setattr(decisions, "_account_for_invoices", lambda _position: None)
    with pytest.raises(AssertionError, match="has come off bills"):
        simulate(0)
