"""Health, readiness, metrics and the log, as an operator meets them."""

import json
import logging
import socket
import threading
from contextlib import closing
from http.client import HTTPConnection

import pytest
from prometheus_client.parser import text_string_to_metric_families

from bot.operations.logs import Formatter
from core.errors import OutageError, SettingsError
from core.settings import Settings
from tests.bot.slack.harness import Serve, eventually, serving, write_files
from tests.bot.slack.standin import Slack, free_port
from tests.bot.slack.webapi import APP_TOKEN, BOT_TOKEN, SIGNING_SECRET

SHED = "Where is the bike shed?"

pytestmark = pytest.mark.filterwarnings("ignore:assistant.threads.setStatus")


@pytest.fixture
def folder(tmp_path):
    write_files(tmp_path, {"docs/bikes.md": "# Bikes\n\nThe bike shed is behind dock 6.\n"})
    return tmp_path


def get(port, path):
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("GET", path)
        response = connection.getresponse()
        return response.status, response.read().decode()


def metric(port, name, **labels):
    families = text_string_to_metric_families(get(port, "/metrics")[1])
    samples = (sample for family in families for sample in family.samples)
    return sum(
        sample.value
        for sample in samples
        if sample.name == f"citewell_{name}" and labels.items() <= sample.labels.items()
    )


def unready(port):
    status, body = get(port, "/readyz")
    parts = {part for part, works in json.loads(body).items() if not works}
    assert status == (503 if parts else 200)
    return parts


@pytest.mark.parametrize("transport", ["socket", "http"])
def test_metrics_and_the_log_tell_of_each_reply_but_not_its_words(folder, transport):
    port = free_port()
    variables = {"CITEWELL_DOCS": "docs", "CITEWELL_MONITOR_PORT": str(port)}
    with Slack(transport) as slack, Serve(slack, folder, **variables) as serve:
        slack.add_channel("C1", [slack.add_user("UANA")])
        eventually(lambda: not unready(port))
        assert get(port, "/healthz")[0] == 200
        slack.ask("UANA", "C1", SHED)
        slack.ask("UANA", "C1", "What is the boiling point of ethanol?")
        eventually(lambda: metric(port, "reply_seconds_count", kind="question") == 2)
        assert metric(port, "outcomes_total", result="answer") == 1
        assert metric(port, "outcomes_total", result="refusal") == 1
        assert metric(port, "source_documents", source="docs") == 1
        assert metric(port, "syncs_total", source="docs", result="ok") >= 1
        assert metric(port, "queue_length") == 0
        shown = get(port, "/metrics")[1]
        if transport == "http":
            statuses = [get(slack.port, path)[0] for path in ("/healthz", "/readyz", "/metrics")]
            assert statuses == [200, 200, 404]
        assert serve.terminate() == 0

    lines = [json.loads(line) for line in serve.log.splitlines()]
    assert [line["result"] for line in lines if "result" in line] == ["answer", "refusal"]
    for private in ("bike shed", "ethanol", "dock", "UANA", BOT_TOKEN, APP_TOKEN, SIGNING_SECRET):
        assert private not in serve.log + shown


def test_an_outage_ends_readiness_but_not_health(folder, models, monkeypatch):
    def fail(*_):
        raise OutageError("It is down.")

    port = free_port()
    places = {"home": folder / "home", "docs": folder / "docs"}
    with Slack() as slack, serving(slack, models, monitor_port=port, **places) as app:
        slack.add_channel("C1", [slack.add_user("UANA")])
        eventually(lambda: not unready(port))
        with monkeypatch.context() as patch:
            patch.setattr(app.library, "search", fail)
            eventually(lambda: unready(port) == {"index"})
            slack.ask("UANA", "C1", SHED)
            assert metric(port, "errors_total") == 1
            patch.setattr(app.database, "connect", fail)
            eventually(lambda: unready(port) == {"index", "database"})
            assert (get(port, "/healthz")[0], metric(port, "database_up")) == (200, 0)
        eventually(lambda: not unready(port))
        assert metric(port, "database_up") == 1


def test_health_fails_once_nothing_reads_the_queue(folder, models, monkeypatch):
    port = free_port()
    places = {"home": folder / "home", "docs": folder / "docs"}
    with Slack() as slack, serving(slack, models, monitor_port=port, **places):
        assert get(port, "/healthz")[0] == 200
        monkeypatch.setattr(threading, "excepthook", lambda _: None)
        monkeypatch.setattr("bot.slack.delivery.queue.RequestQueue.claim", lambda *_: 1 / 0)
        eventually(lambda: get(port, "/healthz")[0] == 503)


def test_monitoring_stays_on_this_machine_and_a_taken_port_names_its_setting(folder, models):
    places = {"home": folder / "home", "docs": folder / "docs"}
    with (
        Slack() as slack,
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(SettingsError, match=r"on 127\.0\.0\.1, .*Change CITEWELL_MONITOR_PORT"),
        serving(slack, models, monitor_port=taken.getsockname()[1], **places),
    ):
        pass


@pytest.mark.parametrize("as_json", [True, False])
def test_an_unexpected_error_is_logged_without_its_words_or_any_secret(as_json):
    words = " ".join(["my", "salary"])
    try:
        try:
            raise KeyError(words)
        except KeyError as cause:
            raise ValueError(f"bad: {words}") from cause
    except ValueError as error:
        fields = {
            "msg": f"Failed with {BOT_TOKEN} ({error})",
            "exc_info": (ValueError, error, None),
        }
    line = Formatter(Settings(slack_bot_token=BOT_TOKEN), as_json).format(
        logging.makeLogRecord(fields | {"levelname": "ERROR"})
    )
    assert "Failed with [secret] (ValueError)" in line
    assert ("KeyError" in line, "test_monitoring.py" in line, words in line) == (True, True, False)
