"""What Prometheus is told. Gauges are read from the database when it asks."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import accumulate

from prometheus_client.core import GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from app.admin import figures
from app.admin.traffic import BUCKETS, MICROSECONDS, Series
from jobs.status import statuses


class Scrape(Collector):
    def __init__(self, requests: Mapping[Series, int], *, redis_up: bool) -> None:
        self._requests, self._redis_up = requests, redis_up

    def collect(self) -> Iterator[Metric]:
        yield _histogram(self._requests)
        yield GaugeMetricFamily("munchable_redis_up", "Whether Redis answers.", self._redis_up)
        yield from _jobs()
        yield _gauge("waiting", "Work that waits, by queue.", "queue", figures.waiting())
        yield _gauge("reward_percent", "Percents granted.", "state", figures.reward_percents())
        yield _gauge("subscriptions", "Subscriptions.", "status", figures.subscriptions())
        if findings := figures.audit_findings():
            yield GaugeMetricFamily(
                "munchable_audit_problems", "What the last audit found.", findings.count
            )


def _jobs() -> Iterator[Metric]:
    jobs = {status.job.name: status for status in statuses()}
    records = {name: status.record for name, status in jobs.items()}
    overdue = {name: status.overdue_since is not None for name, status in jobs.items()}
    paused = {name: record.paused_at is not None for name, record in records.items()}
    failing = {name: record.error is not None for name, record in records.items()}
    finished = {name: r.finished_at.timestamp() for name, r in records.items() if r.finished_at}
    yield _gauge("job_overdue", "Whether the job should have run by now.", "name", overdue)
    yield _gauge("job_paused", "Whether the job is paused.", "name", paused)
    yield _gauge("job_failing", "Whether its last run failed.", "name", failing)
    yield _gauge("job_last_success_timestamp_seconds", "When it last finished.", "name", finished)


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    gauge = GaugeMetricFamily(f"munchable_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge


def _histogram(requests: Mapping[Series, int]) -> Metric:
    grouped: dict[tuple[str, str, str], Counter[int]] = defaultdict(Counter)
    for (method, route, status, bucket), total in requests.items():
        grouped[method, route, str(status)][bucket] = total
    histogram = HistogramMetricFamily(
        "munchable_request_seconds",
        "Requests to every web process, by route template.",
        labels=["method", "route", "status"],
    )
    for labels, totals in sorted(grouped.items()):
        below = accumulate(totals[bucket] for bucket in range(len(BUCKETS)))
        buckets = list(zip(map(floatToGoString, BUCKETS), below, strict=True))
        histogram.add_metric(labels, buckets, totals[MICROSECONDS] / 1e6)
    return histogram
