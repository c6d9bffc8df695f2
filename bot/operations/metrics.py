"""Prometheus metrics: what this process did, and how the shared queue and sources stand."""

import time
from collections.abc import Callable, Iterator

import prometheus_client as prometheus
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from bot.operations import logs
from bot.slack.delivery.courier import Response
from bot.slack.handlers.responder import Handler
from core.errors import OutageError
from core.store.answers import AnswerLog
from core.store.queue import RequestQueue
from core.store.requests import Kind, Request
from core.store.runs import SourceStatus, SyncReport
from core.types import Outcome
from ingest_jobs.sync import Syncer

_ASKING = (Kind.QUESTION, Kind.OVERHEARD, Kind.ASK)
_BUCKETS_S = (0.05, 0.1, 0.2, 0.35, 0.5, 1, 2, 5, 15, 60, 300)
_SOURCE_GAUGES: dict[str, tuple[str, Callable[[SourceStatus], float]]] = {
    "documents": ("Documents that were read.", lambda status: status.documents),
    "unread_documents": ("Documents unread, in whole or part.", lambda status: len(status.unread)),
    "failures": ("Syncs that have failed in a row.", lambda status: status.failures),
    "last_success_timestamp_seconds": (
        "When a sync last succeeded; 0 for never.",
        lambda status: status.last_success.timestamp() if status.last_success else 0,
    ),
}


class Metrics:
    """No label holds a person, a channel, a question or a document."""

    def __init__(self, answers: AnswerLog, queue: RequestQueue, syncer: Syncer) -> None:
        self._answers = answers
        prometheus.disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = prometheus.CollectorRegistry()
        self.registry.register(_Shared(queue, syncer))
        prometheus.ProcessCollector(registry=self.registry)
        self._reply_seconds = prometheus.Histogram(
            "citewell_reply_seconds",
            "From a request's arrival until its reply is posted.",
            ["kind"],
            buckets=_BUCKETS_S,
            registry=self.registry,
        )
        self._outcomes = self._counter("outcomes", "Answers and refusals.", "result", "strategy")
        self._cost = self._counter("llm_cost_usd", "Spent on calls of known price.")
        self._errors = self._counter("errors", "Requests that failed.")
        self._retries = self._counter("retries", "Replies that were put off for another try.")
        self._syncs = self._counter("syncs", "Syncs that this process ran.", "source", "result")

    def timed(self, respond: Callable[[Request], None]) -> Callable[[Request], None]:
        def timed_respond(request: Request) -> None:
            fields = logs.labelled(request=request.id, kind=request.kind, channel=request.channel)
            with fields, self._retries.count_exceptions():
                respond(request)
            self._reply_seconds.labels(request.kind).observe(time.time() - request.received_at)

        return timed_respond

    def counted(self, handler: Handler) -> Handler:
        def counted_handler(request: Request) -> Response:
            with self._errors.count_exceptions():
                response = handler(request)
            id = response.outcome_id if request.kind in _ASKING else None
            if id and (outcome := self._answers.get(id)):
                self._count(outcome)
            return response

        return counted_handler

    def synced(self, report: SyncReport) -> None:
        self._syncs.labels(report.source, "failed" if report.error else "ok").inc()

    def _count(self, outcome: Outcome) -> None:
        why = outcome.explanation
        self._outcomes.labels(outcome.kind, why.strategy).inc()
        self._cost.inc(sum(call.cost_usd or 0 for call in why.calls))
        logs.label(outcome=outcome.id, result=outcome.kind, strategy=why.strategy)
        logs.label(support=round(why.support.value, 2), seconds=round(outcome.seconds, 3))

    def _counter(self, name: str, meaning: str, *labels: str) -> prometheus.Counter:
        return prometheus.Counter(f"citewell_{name}", meaning, labels, registry=self.registry)


class _Shared(Collector):
    """Read from the database at each scrape, so every replica reports the same."""

    def __init__(self, queue: RequestQueue, syncer: Syncer) -> None:
        self._queue = queue
        self._syncer = syncer

    def collect(self) -> Iterator[Metric]:
        try:
            waiting, statuses = self._queue.unfinished(), self._syncer.status()
        except OutageError:
            yield _database_up(False)
            return
        yield _database_up(True)
        yield GaugeMetricFamily("citewell_queue_length", "Requests with no reply yet.", waiting)
        for name, (meaning, value) in _SOURCE_GAUGES.items():
            gauge = GaugeMetricFamily(f"citewell_source_{name}", meaning, labels=["source"])
            for status in statuses:
                gauge.add_metric([status.source], value(status))
            yield gauge


def _database_up(is_up: bool) -> Metric:
    return GaugeMetricFamily("citewell_database_up", "Whether the database answers.", is_up)
