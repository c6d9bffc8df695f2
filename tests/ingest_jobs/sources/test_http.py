"""The HTTP client's waits and caps."""

import gzip
import itertools
import time
from contextlib import closing

import pytest

from core.errors import SourceError, UnreadableError
from ingest_jobs.readers import limits
from ingest_jobs.sources import http
from tests.ingest_jobs.sources.server import reply


@pytest.fixture
def send(elsewhere):
    def send_to(*replies):
        script = itertools.chain(replies, itertools.repeat(replies[-1]))
        elsewhere.answer = lambda _: next(script)
        with closing(http.Http(elsewhere.url)) as client:
            return client.send(elsewhere.url)

    return send_to


@pytest.fixture
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    monkeypatch.setattr(http, "BACKOFF_S", 0.5)
    return slept


def test_backs_off_and_obeys_retry_after(send, waits):
    limited = reply('{"reason": "userRateLimitExceeded"}', 403)
    assert (
        send(limited, reply(status=529, retry_after=70), reply(status=502), reply()).status == 200
    )
    assert waits == [0.5, 70, 2]


@pytest.mark.parametrize("final", [reply(status=429, retry_after=3600), reply(status=403)])
def test_does_not_wait_where_that_is_useless(send, waits, final):
    assert send(final, reply()).status == final[0]
    assert waits == []


def test_a_body_that_breaks_off_is_never_taken_for_whole(send):
    cut = reply(b"Half", content_length=100, connection="close")
    assert send(cut, reply("Whole")).body == b"Whole"
    with pytest.raises(SourceError, match="broke off"):
        send(cut)


def test_an_endless_or_swelling_body_stops_at_the_limit(send, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", limits.MB)
    swelling = reply(gzip.compress(bytes(8 * limits.MB)), content_encoding="gzip")
    for body in (reply(itertools.repeat(bytes(65536))), swelling):
        with pytest.raises(UnreadableError, match="limit of 1 MB"):
            send(body)


def test_a_trickle_times_out(send, monkeypatch):
    class Trickle:
        def __iter__(self):
            while True:
                time.sleep(0.01)
                yield b"."

    monkeypatch.setattr(http, "DOWNLOAD_S", 0.1)
    with pytest.raises(SourceError, match="timed out"):
        send(reply(Trickle()))


def test_a_cursor_that_repeats_is_an_error():
    with pytest.raises(SourceError, match="circle"):
        list(http.paged(lambda cursor: ([1], "same")))
