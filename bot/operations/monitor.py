"""The monitoring port, which is the only place that shows the metrics."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import make_wsgi_app

from bot.operations.health import Health
from bot.operations.metrics import Metrics
from bot.operations.web import listening
from core.settings.operations import OperationsSettings

log = logging.getLogger(__name__)


@contextmanager
def monitoring(settings: OperationsSettings, health: Health, metrics: Metrics) -> Iterator[None]:
    host, port = settings.monitor_host, settings.monitor_port
    if not port:
        yield
        return
    routes = health.routes | {"/metrics": make_wsgi_app(metrics.registry)}
    with listening(routes, host, port, "CITEWELL_MONITOR_PORT or CITEWELL_MONITOR_HOST"):
        log.info("Offering %s on %s, port %d.", ", ".join(routes), host, port)
        yield
