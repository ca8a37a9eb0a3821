import pytest
from prometheus_client.parser import text_string_to_metric_families

from app.core import pauses
from jobs import runner
from jobs.audit import find_problems

TOKEN = {"Authorization": "Bearer s3cret"}


def scraped(text):
    return {
        (sample.name, *(sample.labels[label] for label in sorted(sample.labels))): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def test_health_says_when_jobs_are_overdue_and_stays_in_service(client, clock):
    assert client.get("/healthz").json["status"] == "ok"
    clock.advance(days=1)
    answer = client.get("/healthz")
    assert (answer.status_code, answer.json["status"], answer.json["jobs"]) == (
        200,
        "degraded",
        "overdue",
    )


def test_metrics_need_their_token_and_are_closed_without_one(client, configure):
    for token in ("", "s3cret"):
        configure(MUNCHABLE_METRICS_TOKEN=token)
        for sent in ("", "Bearer ", "Bearer wrong", "s3cret", "Bearer é"):
            assert client.get("/metrics", headers={"Authorization": sent}).status_code == 403


@pytest.mark.both_databases
def test_gauges_come_from_the_database_and_labels_name_no_barcode(client, configure, buyer, clock):
    configure(MUNCHABLE_METRICS_TOKEN="s3cret")
    buyer.subscribe()
    buyer.grant(30)
    runner.run_now("settle-rewards")
    pauses.pause("apply-rewards")
    buyer.grant(10)
    find_problems()
    for path in ("/products/5000112637922", "/products/5000112637939", "/5000112637922"):
        client.get(path)
    client.open("/", method="5000112637922")
    clock.advance(hours=20)

    text = client.get("/metrics", headers=TOKEN).text
    found = scraped(text)
    assert "50001126" not in text
    requests = "munchable_request_seconds_count"
    assert sum(n for key, n in found.items() if key[:3] == (requests, "GET", "unmatched")) == 1
    assert sum(n for key, n in found.items() if key[0] == requests and "/products" in key[2]) == 2
    assert found["munchable_reward_percent", "on_the_way"] == 30
    assert found["munchable_reward_percent", "banked"] == 10
    assert found["munchable_waiting", "customers"] == 1
    assert found["munchable_subscriptions", "active"] == 1
    assert found["munchable_job_paused", "apply-rewards"] == 1
    assert found["munchable_job_overdue", "apply-rewards"] == 0
    assert found["munchable_job_overdue", "settle-rewards"] == 1
    assert found["munchable_audit_problems",] == 0
