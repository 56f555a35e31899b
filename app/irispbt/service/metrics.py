"""Prometheus metrics. Every label's values are our own words, never a caller's."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from fastapi.responses import PlainTextResponse
from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector

from irispbt.errors import BusyError, IrisError, NoIrisError
from irispbt.result import Result
from irispbt.service.admission import Admission

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30)
_PROBABILITIES = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 1)
_PERCENTAGES = tuple(range(10, 101, 10))


class MetricsResponse(PlainTextResponse):
    media_type = "text/plain; version=0.0.4"


class Metrics:
    """With `counters`, the folder that PROMETHEUS_MULTIPROC_DIR names, it reports the sum over all processes."""

    def __init__(self, admission: Admission, counters: Path | None) -> None:
        self._admission = admission
        self._own = self._reported = CollectorRegistry()
        if counters:
            self._reported = CollectorRegistry()
            MultiProcessCollector(self._reported, str(counters))  # type: ignore[no-untyped-call]
        else:
            ProcessCollector(registry=self._reported)
        self._reported.register(self)
        self._requests = self._counter("requests", "Requests answered.", "route", "outcome")
        self._refusals = self._counter("refusals", "Images without exactly one usable iris.", "reason")
        self._issues = self._counter("quality_issues", "Quality issues of segmented eyes.", "code")
        self._dropped_lines = self._counter("dropped_log_lines", "Log lines that standard output would not take.")
        self._seconds = self._histogram(
            "request_duration_seconds", "Time to reply, unless busy.", _SECONDS, "route", "outcome"
        )
        self._confidence = self._histogram("confidence", "Confidence of each segmented eye.", _PROBABILITIES)
        self._area = self._histogram("usable_iris_area_percent", "Usable share of each iris.", _PERCENTAGES)
        # Looking labels up costs more than counting does.
        self._count_of, self._times_of = cache(self._requests.labels), cache(self._seconds.labels)

    def count_request(self, route: str, outcome: str, seconds: float) -> None:
        self._count_of(route, outcome).inc()
        if outcome != BusyError.code:  # its time is that of a hold, not of work
            self._times_of(route, outcome).observe(seconds)

    def count_eye(self, eye: Result | IrisError | None) -> None:
        if isinstance(eye, NoIrisError):
            self._refusals.labels(eye.reason).inc()
        elif isinstance(eye, Result):
            self._confidence.observe(eye.confidence)
            if eye.quality.usable_iris_area is not None:
                self._area.observe(eye.quality.usable_iris_area)
            for issue in eye.quality.issues:
                self._issues.labels(issue.code).inc()

    def count_dropped_lines(self, count: int) -> None:
        self._dropped_lines.inc(count)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        admission = self._admission
        yield GaugeMetricFamily(
            "irispbt_queue_depth", "Accepted requests that wait for a worker.", admission.queue_depth
        )
        yield GaugeMetricFamily("irispbt_upload_bytes", "Bytes of uploads held in memory.", admission.upload_bytes)

    def render(self) -> bytes:
        return generate_latest(self._reported)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(name, meaning, labels, namespace="irispbt", registry=self._own)

    def _histogram(self, name: str, meaning: str, buckets: tuple[float, ...], *labels: str) -> Histogram:
        return Histogram(name, meaning, labels, namespace="irispbt", registry=self._own, buckets=buckets)
