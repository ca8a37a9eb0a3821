from app.billing import inbox
from sandbox.faults import Faults


def test_the_sweep_stores_each_event_that_no_webhook_brought_once(world, buyer, monkeypatch):
    monkeypatch.setattr(inbox, "SWEEP_BATCH", 2)
    buyer.subscribe()
    received = inbox.sweep()["already received"]
    assert received > inbox.SWEEP_BATCH
    world.stripe.faults = Faults(drop_webhook=1)
    world.stripe.act.refund(buyer.invoices[0]["id"])
    assert inbox.sweep() == {"missed": 1, "already received": received}
    assert inbox.sweep() == {"already received": received + 1}
