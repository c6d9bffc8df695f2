"""Chat through the real OpenAI client, against a stand-in for each kind of server."""

import threading
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest
import tiktoken

from core.errors import SettingsError
from core.models.providers.chat import Chat
from core.models.providers.server import Server
from core.models.providers.tokens import TokenCounter
from core.settings import Settings
from tests.core.write.provider import (
    Provider,
    Reply,
    fails,
    ollama,
    openai_model,
    prompt_words,
    says,
    vllm,
)

KEY = "sk-test-first"
TEXT = "Staff get 25 days."
GOOD = says(TEXT)


@pytest.fixture
def chat():
    """A provider that plays the replies. Its `ask` calls it through a Chat."""
    providers = []

    def make(*replies, spent=0.0, **given):
        provider = Provider(*replies)
        providers.append(provider)
        ours = {"llm_model": "gpt-6-luna", "openai_base_url": provider.url, "openai_api_key": KEY}
        settings = Settings(**ours | given)
        client = Chat(Server(settings.llm_model, settings, lambda since: spent), TokenCounter())
        provider.ask = lambda words=10: client.complete("Answer. ", "word " * words)
        return provider

    yield make
    for provider in providers:
        provider.close()


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock that servers rest by."""

    def until(seconds):
        later = SimpleNamespace(monotonic=lambda: time.monotonic() + seconds)
        monkeypatch.setattr("core.models.providers.server.time", later)

    return until


def parameters(request):
    return {name: value for name, value in request.items() if name not in ("model", "messages")}


FAULTS = {
    "no content": (says(None), "was empty", 1),
    "only thinking": (says("<think>Let me see"), "was empty", 1),
    "reasoning used the limit": (says("", "length"), "cut off", 1),
    "cut off": (says("Staff get 25", "length"), "cut off", 1),
    "refusal": (says(None, refusal="I can't help."), "declined", 1),
    "content filter": (says("Staff", "content_filter"), "declined", 1),
    "tool call": (says(None, "tool_calls"), "was empty", 1),
    "no choices": (Reply({"choices": []}), "not in OpenAI's format", 1),
    "a web page": (Reply("<html>Sign in</html>"), "not in OpenAI's format", 1),
    "bad key": (fails(401, f"Incorrect API key: {KEY}"), "key was refused", 1),
    "model shut down": (fails(404, code="model_not_found"), "no such model", 1),
    "out of funds": (fails(429, type="insufficient_quota", code="x"), "out of funds", 1),
    "long rate limit": (fails(429, headers={"Retry-After": 120}), "rate limited", 1),
    "overflow": (fails(400, "The maximum context length is 512"), "longer than its context", 2),
    "server error": (fails(503), "HTTP 503", 2),
    "broken off": (Reply("{", manner="broken"), "could not be reached", 1),
    "silence": (Reply(manner="silent"), "did not answer within 1 s", 1),
    "trickle": (Reply(manner="trickle"), "did not answer within 1 s", 1),
}


class TestFaults:
    @pytest.mark.parametrize("fault", FAULTS)
    def test_a_fault_gives_no_text_and_is_explained(self, chat, caplog, fault):
        reply, cause, requests = FAULTS[fault]
        provider = chat(reply, llm_timeout_s=30 if reply.manner in ("whole", "broken") else 1)
        completion = provider.ask()
        assert not completion.text
        assert cause in completion.notes[0]
        assert len(provider.requests) == requests
        assert KEY not in caplog.text + repr(completion)

    def test_a_server_that_is_down_is_a_fault_too(self, chat):
        provider = chat(GOOD)
        provider.close()
        assert "could not be reached" in provider.ask().notes[0]

    @pytest.mark.parametrize("seconds", [2, 0.1])
    def test_a_brief_rate_limit_is_waited_out(self, chat, seconds):
        assert chat(fails(429, headers={"Retry-After": seconds}), GOOD).ask().text == TEXT

    @pytest.mark.parametrize(
        ("replies", "rest_s"),
        [
            ([fails(401)], 60),
            ([fails(429, headers={"Retry-After": 20})], 20),
            ([fails(429, headers={"Retry-After": 86400})], 600),
            ([fails(429), fails(429)], 5),
        ],
    )
    def test_a_failed_server_is_rested_and_then_tried_again(self, chat, wait, replies, rest_s):
        provider = chat(*replies, GOOD)
        assert [provider.ask().text for _ in range(2)] == ["", ""]
        assert len(provider.requests) == len(replies)
        wait(rest_s)
        assert provider.ask().text == TEXT

    def test_a_model_that_loads_slowly_is_left_to_load_and_then_used(self, chat):
        provider = chat(replace(GOOD, manner="loading"), GOOD, llm_timeout_s=1)
        earlier = set(threading.enumerate())
        assert "did not answer" in provider.ask().notes[0]
        [waiting] = [t for t in set(threading.enumerate()) - earlier if t.name == "provider"]
        provider.loaded.set()
        waiting.join(60)
        assert provider.ask().text == TEXT

    def test_reasoning_sent_as_text_is_not_part_of_the_answer(self, chat):
        assert chat(says(f"<think>Perhaps 99 days?</think>\n{TEXT}")).ask().text == TEXT


class TestParameters:
    @pytest.mark.parametrize(
        ("model", "server", "limit"),
        [
            ("gpt-6-luna", openai_model(GOOD), "max_completion_tokens"),
            ("qwen3", ollama(GOOD, thinking_tokens=5000), "max_tokens"),
        ],
    )
    def test_the_first_request_turns_off_thinking_and_storage(self, chat, model, server, limit):
        provider = chat(server, llm_model=model)
        assert provider.ask().text == TEXT
        assert list(map(parameters, provider.requests)) == [
            {limit: 2000, "temperature": 0, "reasoning_effort": "none", "store": False}
        ]

    def test_a_model_that_must_reason_is_asked_to_reason_little(self, chat):
        provider = chat(openai_model(GOOD, efforts=["low"]), llm_model="gpt-6")
        assert [provider.ask().text for _ in range(2)] == [TEXT] * 2
        assert len(provider.requests) == 4
        assert parameters(provider.requests[-1]) == {
            "max_completion_tokens": 8000,
            "reasoning_effort": "low",
            "store": False,
        }

    @pytest.mark.parametrize(
        ("name", "rejection"),
        [
            ("max_tokens", fails(400, "Use 'max_completion_tokens'.", param="max_tokens")),
            ("temperature", fails(400, "Temperature must be 1.")),
            ("reasoning_effort", fails(400, 'think value "low" is not supported')),
            ("reasoning_effort", Reply({"detail": [{"loc": ["body", "reasoning_effort"]}]}, 422)),
            ("store", Reply([{"error": {"message": 'Unknown name "store"'}}], 400)),
        ],
    )
    def test_only_the_rejected_parameter_is_given_up(self, chat, name, rejection):
        provider = chat(lambda request: rejection if name in request else GOOD, llm_model="own")
        assert provider.ask().text == TEXT
        assert provider.requests[0].keys() - provider.requests[-1].keys() == {name}
        sent = len(provider.requests)
        assert provider.ask().text == TEXT
        assert len(provider.requests) == sent + 1

    def test_a_server_that_names_nothing_is_sent_the_common_parameters(self, chat):
        provider = chat(lambda sent: Reply("", 400) if "store" in sent else GOOD, llm_model="own")
        assert provider.ask().text == TEXT
        assert parameters(provider.requests[-1]) == {"max_tokens": 2000, "temperature": 0}

    def test_a_rejection_of_the_prompt_itself_changes_no_later_request(self, chat):
        echo = fails(400, "Flagged: 'the store room'")
        provider = chat(echo, echo, GOOD)
        assert [provider.ask().text for _ in range(2)] == ["", TEXT]
        assert provider.requests[-1] == provider.requests[0]

    def test_an_overlong_prompt_changes_no_later_request(self, chat):
        provider = chat(vllm(GOOD), llm_model="own")
        assert "longer than its context" in provider.ask(5000).notes[0]
        assert provider.ask().text == TEXT
        assert parameters(provider.requests[-1]) == parameters(provider.requests[0])

    def test_a_limit_that_overflows_the_context_is_lowered(self, chat):
        assert chat(vllm(GOOD, context=2048), llm_model="own").ask(1000).text == TEXT

    @pytest.mark.parametrize("words", [2500, 3498])
    def test_prompt_and_reply_fit_the_default_context_of_ollama(self, chat, words):
        provider = chat(ollama(GOOD), llm_model="llama3")
        provider.ask(words)
        [request] = provider.requests
        assert 3900 < prompt_words(request) + request["max_tokens"] <= 4000

    def test_a_reply_cut_off_by_a_lowered_limit_is_asked_for_again(self, chat):
        provider = chat(says("Staff", "length"), GOOD, llm_model="own")
        completion = provider.ask(3400)
        assert (completion.text, len(completion.calls)) == (TEXT, 2)
        assert provider.requests[-1]["max_tokens"] == 2000

    def test_a_model_that_thinks_anyway_is_given_room(self, chat):
        provider = chat(ollama(GOOD, 3000, can_stop_thinking=False), llm_model="gpt-oss")
        assert [provider.ask().text for _ in range(2)] == [TEXT] * 2
        assert [request["max_tokens"] for request in provider.requests] == [2000, 8000, 8000]


class TestSpending:
    def test_reading_the_cache_costs_less_and_writing_it_more(self, chat):
        details = {"cached_tokens": 600, "cache_write_tokens": 300}
        usage = {"prompt_tokens": 1000, "completion_tokens": 0, "prompt_tokens_details": details}
        [call] = chat(says(TEXT, usage=usage)).ask().calls
        assert call.cost_usd == pytest.approx((100 * 0.10 + 600 * 0.01 + 300 * 0.125) / 1e6)

    def test_a_reply_that_was_of_no_use_is_still_billed(self, chat):
        assert chat(says("", "length")).ask().calls[0].cost_usd > 0

    def test_usage_that_is_not_reported_is_estimated(self, chat):
        [call] = chat(says(TEXT, usage=None)).ask(300).calls
        assert 300 < call.input_tokens < 310
        assert call.cost_usd > 0

    def test_a_price_is_unknown_until_settings_give_it(self, chat):
        assert chat(GOOD, llm_model="llama3").ask().calls[0].cost_usd is None
        priced = chat(GOOD, llm_model="llama3", llm_prices={"llama3": {"input": 1, "output": 2}})
        assert priced.ask().calls[0].cost_usd == pytest.approx(0.0012)

    def test_past_the_daily_cap_only_a_free_model_is_called(self, chat):
        provider = chat(GOOD, spent=5.0)
        assert "daily cap of $5" in provider.ask().notes[0]
        assert not provider.requests
        free = chat(GOOD, spent=5.0, llm_model="own", llm_prices={"own": {"input": 0}})
        assert [call.model for call in free.ask().calls] == ["own"]

    def test_calls_whose_answers_are_not_stored_are_capped_too(self, chat):
        provider = chat(GOOD, llm_daily_cap_usd=0.0001)
        assert [provider.ask().text for _ in range(2)] == [TEXT, ""]

    def test_a_cap_that_could_never_be_reached_is_an_error(self, chat):
        with pytest.raises(SettingsError, match="cannot count llama3"):
            chat(GOOD, llm_model="llama3", llm_daily_cap_usd=1)

    def test_tokens_are_estimated_until_the_vocabulary_arrives(self, monkeypatch):
        ranks = {bytes([byte]): byte for byte in range(256)}
        special = {"<|endoftext|>": 256}
        encoding = tiktoken.Encoding(
            "b", pat_str=".", mergeable_ranks=ranks, special_tokens=special
        )
        arrived = threading.Event()
        monkeypatch.setattr(tiktoken, "get_encoding", lambda _: arrived.wait(60) and encoding)
        counter = TokenCounter()
        counter.load_vocabulary()
        assert counter.count("<|endoftext|>") == 6
        [loader] = [thread for thread in threading.enumerate() if thread.name == "tiktoken"]
        arrived.set()
        loader.join(60)
        assert counter.count("<|endoftext|>") == 13
