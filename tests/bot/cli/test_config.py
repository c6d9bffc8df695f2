import os
import traceback
from pathlib import Path

import pytest

from bot.config import load_settings
from core.errors import SettingsError
from core.settings import Settings

SECRET = "s3cr3t-value"
FOLDER = '[[sources]]\nname = "a"\npath = "a"\n'


@pytest.fixture
def load(workdir):
    def load(env_file="", toml="", encoding="utf-8", newline="\n", **variables):
        for name, text in ((".env", env_file), ("citewell.toml", toml)):
            (workdir / name).write_text(text, encoding=encoding, newline=newline)
        os.environ.update(variables)
        return load_settings()

    return load


def test_no_files_give_the_defaults(workdir):
    assert load_settings() == Settings()


def test_the_environment_wins_over_the_env_file_which_wins_over_toml(load):
    settings = load(
        toml='threshold = 0.1\nport = 1\nhome = "toml"',
        env_file="CITEWELL_THRESHOLD=0.2\nPORT=2",
        CITEWELL_THRESHOLD="0.3",
    )
    assert (settings.threshold, settings.port, settings.home) == (0.3, 2, Path("toml"))


def test_an_empty_variable_is_unset(load):
    settings = load("CITEWELL_THRESHOLD=0.7\nSLACK_BOT_TOKEN=", CITEWELL_THRESHOLD="", PORT="")
    assert settings == Settings(threshold=0.7)


def test_the_env_file_reaches_libraries_too(load):
    load("export OTHER_LIBRARY_CACHE='/a b'  # A comment.")
    assert os.environ["OTHER_LIBRARY_CACHE"] == "/a b"


@pytest.mark.parametrize("value", ["U1A, U2B", "U1A,U2B,", '["U1A", "U2B"]'])
def test_a_list_is_json_or_has_commas(load, value):
    assert load(CITEWELL_ADMINS=value).admins == ("U1A", "U2B")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_load_as_windows_saves_them(load, encoding):
    settings = load(
        env_file="citewell_docs = C:\\Team\\Málaga\nSLACK_BOT_TOKEN=xoxb-1\n",
        toml="home = 'D:\\Données'\nthreshold = 0.6\n",
        encoding=encoding,
        newline="\r\n",
    )
    assert (str(settings.docs), str(settings.home)) == ("C:\\Team\\Málaga", "D:\\Données")
    assert settings.slack_bot_token.get_secret_value() == "xoxb-1"


def test_variables_of_other_programs_are_left_alone(load):
    settings = load(
        env_file="SLACK_USER_TOKEN=x\nOPENAI_ORG_ID=x",
        KUBERNETES_SERVICE_HOST="x",
        CITEWELL_PORT="tcp://x:80",
        CITEWELL_QDRANT_SERVICE_HOST="x",
        CITEWELL_PORT_80_TCP_ADDR="x",
    )
    assert settings == Settings()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"CITEWELL_TRESHOLD": "0.6"}, "CITEWELL_TRESHOLD in the env.*mean CITEWELL_THRESHOLD"),
        ({"CITEWELL_PORT": "80"}, "CITEWELL_PORT .*mean PORT"),
        ({"CITEWELL_THRESHOLD": "60"}, "CITEWELL_THRESHOLD: should be less than or equal to 1"),
        ({"CITEWELL_THRESHOLD": "0,6"}, "CITEWELL_THRESHOLD: should be a valid number"),
        ({"CITEWELL_THRESHOLD": "nan"}, "CITEWELL_THRESHOLD: should be"),
        ({"CITEWELL_DEVICE": "gpu"}, "CITEWELL_DEVICE: should be 'cpu', 'cuda' or 'mps'"),
        ({"CITEWELL_LLM_PRICES": "{"}, "CITEWELL_LLM_PRICES: should be"),
        ({"CITEWELL_WRITER": "llm"}, "set CITEWELL_LLM_MODEL"),
        ({"PORT": SECRET}, "PORT: should be a valid integer"),
        ({"env_file": f"SLACK_BOT_TOKN={SECRET}"}, r"TOKN in \.env .*mean SLACK_BOT_TOKEN"),
        ({"env_file": "CITWELL_DOCS=x"}, "mean CITEWELL_DOCS"),
        ({"env_file": "threshold=0.6"}, "mean CITEWELL_THRESHOLD"),
        ({"env_file": f"A=1\n\n\nSLACK_BOT_TOKEN: {SECRET}"}, r"\.env, line 4: .*NAME=value"),
        ({"env_file": SECRET}, r"\.env, line 1"),
        ({"toml": "treshold = 0.6"}, "treshold: not a setting. Did you mean threshold"),
        ({"toml": "CITEWELL_THRESHOLD = 0.6"}, "Did you mean threshold"),
        ({"toml": "threshold = 2"}, "citewell.toml, threshold: should be less"),
        ({"toml": "\nthreshold = 0,6"}, "not valid TOML.*line 2"),
        ({"toml": 'docs = "C:\\Docs"'}, "backslashes"),
        ({"toml": FOLDER + "chanels = []"}, "sources #1 > chanels: .*mean channels"),
        ({"toml": FOLDER + "threshold = 0.6"}, "threshold: .*above the file's first"),
        ({"toml": FOLDER + '[[sources]]\nname = "b"'}, "sources #2 > path: this key is missing"),
        ({"toml": FOLDER + '[[sources]]\nname = "b"\npth = "b"'}, "#2 > pth: .*mean path"),
        ({"toml": FOLDER + 'channels = ["#a"]'}, "sources #1 > channels #1: "),
        ({"toml": '[sources]\nname = "a"'}, "sources: .*double brackets"),
        ({"toml": '[[source]]\nname = "a"'}, "Did you mean sources"),
        ({"toml": f'slack_bot_token = "{SECRET}"'}, "secret.*Set SLACK_BOT_TOKEN"),
        ({"toml": f'OPENAI_API_KEY = "{SECRET}"'}, "secret.*Set OPENAI_API_KEY"),
        ({"toml": f'database_url = "{SECRET}"'}, "secret.*Set DATABASE_URL"),
        ({"toml": f'qdrant_url = "https://me:{SECRET}@localhost"'}, "qdrant_url.*password"),
        ({"toml": f'{FOLDER}token = "{SECRET}"'}, "token.*environment"),
        ({"toml": f"slack_bot_token = {SECRET}"}, "not valid TOML"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it_and_repeats_no_secret(load, given, message):
    with pytest.raises(SettingsError, match=message) as raised:
        load(**given)
    assert "\n" not in str(raised.value)
    assert SECRET not in "".join(traceback.format_exception(raised.value))


def test_the_example_env_file_names_only_real_settings(load):
    example = (Path(__file__).parents[3] / ".env.example").read_text()
    lines = [line.removeprefix("# ") for line in example.splitlines() if "=" in line]
    assert len(lines) > 10
    assert load("\n".join(lines)) == Settings()


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"toml": '[[sources]]\nname = "a"\npath = "~nosuchuser/x"'}, "path: starts with ~"),
        ({"CITEWELL_DOCS": "~nosuchuser/x"}, "CITEWELL_DOCS: starts with ~"),
        ({"CITEWELL_HOME": "~nosuchuser"}, "CITEWELL_HOME: starts with ~"),
        ({"toml": 'home = "a\\u0000"'}, "NUL"),
        ({"toml": "a = " + "[" * 5000 + "]" * 5000}, "nested"),
        ({"toml": "a = " + "{a = " * 5000 + "1" + "}" * 5000}, "nested"),
        ({"toml": "a." * 2000 + "a = 1"}, "nested|not a setting"),
        ({"CITEWELL_LLM_PRICES": "[" * 50_000}, "CITEWELL_LLM_PRICES"),
    ],
    ids=range(8),
)
def test_an_unusable_path_or_endless_nesting_is_explained(load, given, named):
    with pytest.raises(SettingsError, match=named):
        load(**given)


def test_a_file_that_cannot_be_used_is_named_without_a_traceback(run, monkeypatch):
    def refuse(_):
        raise PermissionError(13, "Permission denied", "/cache/citewell")

    monkeypatch.setattr("bot.root.Citewell.syncer", refuse)
    finished = run("status")
    assert finished.code == 1
    assert "Cannot use /cache/citewell: Permission denied." in finished.err
