"""Prometheus metrics. Every label's values are our own words, never a caller's."""

from collections.abc import Callable
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from irispbt.errors import BusyError, IrisError, NoIrisError
from irispbt.service.answers import Found

MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30)
_PROBABILITIES = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 1)
_PERCENTAGES = tuple(range(10, 101, 10))


class Metrics:
    def __init__(self, queue_depth: Callable[[], int], upload_bytes: Callable[[], int]) -> None:
        self._registry = CollectorRegistry()
        ProcessCollector(registry=self._registry)
        self._gauge("queue_depth", "Accepted requests that wait for a worker.", queue_depth)
        self._gauge("upload_bytes", "Bytes of uploads held in memory.", upload_bytes)
        self._requests = self._counter("requests", "Requests answered.", "route", "outcome")
        self._refusals = self._counter("refusals", "Images without exactly one usable iris.", "reason")
        self._issues = self._counter("quality_issues", "Quality issues of segmented eyes.", "code")
        self._seconds = self._histogram(
            "request_duration_seconds", "Time to reply, unless busy.", _SECONDS, "route", "outcome"
        )
        self._confidence = self._histogram("confidence", "Confidence of each segmented eye.", _PROBABILITIES)
        self._area = self._histogram("usable_iris_area_percent", "Usable share of each iris.", _PERCENTAGES)
        # Looking labels up costs more than counting does.
        self._count_of, self._times_of = cache(self._requests.labels), cache(self._seconds.labels)

    def count_request(self, route: str, outcome: str, seconds: float) -> None:
        self._count_of(route, outcome).inc()
        if outcome != BusyError.code:  # a flood of these would make a slow service look quick
            self._times_of(route, outcome).observe(seconds)

    def count_eye(self, eye: Found | IrisError) -> None:
        if isinstance(eye, NoIrisError):
            self._refusals.labels(eye.reason).inc()
        elif isinstance(eye, Found):
            self._confidence.observe(eye.confidence)
            if eye.quality.usable_iris_area is not None:
                self._area.observe(eye.quality.usable_iris_area)
            for issue in eye.quality.issues:
                self._issues.labels(issue.code).inc()

    def render(self) -> bytes:
        return generate_latest(self._registry)

    def _gauge(self, name: str, meaning: str, read: Callable[[], int]) -> None:
        Gauge(name, meaning, namespace="irispbt", registry=self._registry).set_function(read)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(name, meaning, labels, namespace="irispbt", registry=self._registry)

    def _histogram(self, name: str, meaning: str, buckets: tuple[float, ...], *labels: str) -> Histogram:
        return Histogram(name, meaning, labels, namespace="irispbt", registry=self._registry, buckets=buckets)
