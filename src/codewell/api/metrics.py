"""Prometheus metrics: this process's counters, and the index as the database has it."""

from collections.abc import Iterator
from dataclasses import dataclass

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from codewell.service.ops.metrics import Measures

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15)
_GAUGES = {
    "behind": "1 if a change is waiting, or updating fails or is overdue",
    "lag_seconds": "How long a known change has waited",
    "failures": "Failed runs in a row",
    "synced_timestamp_seconds": "When it last matched its source",
    "files": "Files in the default ref",
    "chunks": "Chunks in the default ref",
    "embedded_ratio": "The share of the default ref that has vectors",
}


class Metrics:
    """No label of these holds a repository, a user or anything that a client chose."""

    def __init__(self) -> None:
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "codewell_http_requests", "Requests answered", ["method", "route", "status"], registry=registry
        )
        self.request_seconds = Histogram(
            "codewell_http_request_seconds", "Time to answer", ["route"], buckets=_SECONDS, registry=registry
        )
        self.tool_calls = Counter("codewell_tool_calls", "MCP calls", ["tool", "outcome"], registry=registry)

    def exposition(self, measures: Measures) -> bytes:
        return generate_latest(self._registry) + generate_latest(_Measured(measures))


@dataclass(frozen=True)
class _Measured:
    measures: Measures

    def collect(self) -> Iterator[Metric]:
        for name, description in _GAUGES.items():
            gauge = GaugeMetricFamily(f"codewell_repo_{name}", description, labels=["repo"])
            for repo in self.measures.repos:
                gauge.add_metric([repo.name], getattr(repo, name))
            yield gauge
        counter = CounterMetricFamily("codewell_webhook_deliveries", "By signature", labels=["outcome"])
        for outcome, total in self.measures.deliveries.items():
            counter.add_metric([outcome], total)
        yield counter
