from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from bot.slack.delivery.queue import LEASE_S, RequestQueue
from bot.slack.delivery.requests import Kind, Request, RequestLog
from core.store.database import Database


class Clock:
    now = 1000.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def queue(database, clock):
    return RequestQueue(database, 10, clock)


def request(key, user="U1", **fields):
    defaults = {"kind": Kind.QUESTION, "channel": "C1", "conversation": key, "text": "Why?"}
    return Request(key=key, user_id=user, **defaults | fields)


def drain(queue):
    done = []
    while claimed := queue.claim():
        queue.finish(claimed)
        done.append(claimed)
    return done


def test_a_key_is_queued_once_even_after_it_is_done(queue, database):
    queue.add(request("a", response_url="https://hooks.example.org/1"))
    queue.add(request("a"))
    assert len(drain(queue)) == 1
    queue.add(request("a"))
    assert queue.unfinished() == 0
    [kept] = RequestLog(database).since("a", 0)
    assert (kept.text, kept.response_url) == ("", None)


def test_an_expired_lease_passes_on_and_its_old_holder_may_not_reply(queue, clock):
    queue.add(request("a"))
    first = queue.claim()
    clock.now += LEASE_S - 1
    queue.renew([first])
    clock.now += LEASE_S - 1
    assert queue.claim() is None
    assert queue.begin_reply(replace(first, outcome_id="o1"))
    clock.now += LEASE_S
    assert queue.claim(held=[first.id]) is None
    second = queue.claim()
    assert (second.sent, second.outcome_id, second.crashes) == (True, "o1", 1)
    assert not queue.begin_reply(first)
    queue.finish(first)
    assert queue.unfinished() == 1


def test_a_conversation_keeps_its_order_through_a_retry(queue, clock):
    for key, user in (("a", "U1"), ("b", "U2")):
        queue.add(request(key, user, conversation="thread"))
    queue.retry(queue.claim(), 5)
    assert queue.claim() is None
    clock.now += 5
    assert [(each.key, each.crashes) for each in drain(queue)] == [("a", 0), ("b", 0)]


def test_a_flood_from_one_person_does_not_delay_the_next(queue):
    for number in range(8):
        queue.add(request(f"flood{number}"))
    queue.add(request("calm", "U2"))
    assert [each.key for each in drain(queue)][:3] == ["flood0", "calm", "flood1"]


def test_neither_a_person_nor_a_channel_takes_every_worker(queue):
    for number in range(10):
        queue.add(request(f"busy{number}", f"U{number}"))
        queue.add(request(f"eager{number}", "UEAGER", channel=f"D{number}"))
    running = list(iter(queue.claim, None))
    assert sorted(each.key[0] for each in running) == ["b"] * 4 + ["e"] * 2


def test_the_rate_counts_a_minute_of_accepted_questions(queue, clock):
    for number in range(12):
        queue.add(request(f"q{number}"))
    queue.add(request("overheard", kind=Kind.OVERHEARD))
    assert [each.kind for each in drain(queue)] == [Kind.QUESTION] * 10 + [Kind.TOO_FAST] * 2
    clock.now += 60
    queue.add(request("later"))
    assert queue.claim().kind is Kind.QUESTION


def test_replicas_never_take_the_same_request(database_url):
    def replica(_):
        with closing(Database(database_url)) as own:
            queue = RequestQueue(own, 10)
            for number in range(40):
                queue.add(request(f"q{number}", f"U{number}", channel=f"C{number}"))
            return [each.key for each in drain(queue)]

    with ThreadPoolExecutor(4) as pool:
        taken = [key for keys in pool.map(replica, range(4)) for key in keys]
    assert sorted(taken) == sorted(f"q{number}" for number in range(40))
