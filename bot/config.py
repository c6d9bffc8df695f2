"""Loads the settings: the environment wins over `.env`, which wins over `citewell.toml`."""

import io
import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any

from dotenv import dotenv_values
from dotenv.parser import parse_stream
from pydantic import ValidationError
from pydantic.fields import FieldInfo
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

from bot.config_faults import (
    ENV_FILE,
    PREFIX,
    TOML_FILE,
    VARIABLES,
    describe_invalid,
    refuse_mistyped_variables,
    refuse_secrets,
)
from core.errors import SettingsError, UnreadableError
from core.settings import Settings
from core.settings.sources import FolderConfig, SourceConfig
from ingest_jobs.readers.text import decode


def load_settings() -> Settings:
    """Reads the files in the working folder. Raises SettingsError, naming the setting at fault.

    `.env` is added to the process's environment, so that what libraries read from there
    (HF_HOME, HTTPS_PROXY) can be set in it too.
    """
    from_file = _export_env_file()
    refuse_mistyped_variables(os.environ, from_file)
    from_toml = _read_toml()
    found = _Environment(_Variables)()
    names = {variable: name for name, variable in VARIABLES.items()}
    from_variables = {names.get(key, key): value for key, value in found.items()}
    try:
        return Settings.model_validate(from_toml | from_variables, by_alias=False, by_name=True)
    except ValidationError as error:
        # The cause holds the values, which may be secrets.
        raise SettingsError(describe_invalid(error, from_variables.keys(), from_toml)) from None


def sources_of(settings: Settings) -> tuple[SourceConfig, ...]:
    """CITEWELL_DOCS and the `[[sources]]` tables or, with neither, the sample."""
    docs = [FolderConfig(name="docs", path=settings.docs)] if settings.docs else []
    return (*docs, *settings.sources) or (FolderConfig(name="sample", path=sample_folder()),)


def refuse_unknown_sources(settings: Settings) -> None:
    """For the bot alone: a command may be run without the bot's CITEWELL_DOCS."""
    names = [source.name for source in sources_of(settings)]
    for channel in settings.channels:
        if unknown := sorted(set(channel.sources or ()) - set(names)):
            raise SettingsError(
                f"The [[channels]] table of {channel.id} names the source “{unknown[0]}”, which "
                f"doesn't exist. The sources are: {', '.join(names)}."
            )


def sample_folder() -> Path:
    """The sample handbook: inside the package when installed from a wheel, else data/."""
    package = Path(__file__).resolve().parent
    return package / "sample" if (package / "sample").is_dir() else package.parent / "data"


class _Variables(BaseSettings, Settings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_ignore_empty=True, populate_by_name=False, validate_by_name=False
    )


class _Environment(EnvSettingsSource):
    def decode_complex_value(self, field_name: str, field: FieldInfo, value: Any) -> Any:
        """A list may be JSON, or just its items with commas between them."""
        if not value.lstrip().startswith(("[", "{")):
            return [item.strip() for item in value.split(",") if item.strip()]
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value  # Validation then names the variable.


def _export_env_file() -> list[str]:
    """Returns the names that the file added to the environment."""
    text = _read(ENV_FILE)
    for line in parse_stream(io.StringIO(text)):
        if line.error or (line.key and line.value is None):
            blank_lines = re.split(r"\S", line.original.string, maxsplit=1)[0].count("\n")
            number = line.original.line + blank_lines
            raise SettingsError(f"{ENV_FILE}, line {number}: write each setting as NAME=value.")
    values = {_spelling(k): v for k, v in dotenv_values(stream=io.StringIO(text)).items()}
    added = {name: value for name, value in values.items() if value and not os.environ.get(name)}
    os.environ.update(added)
    return list(added)


def _spelling(variable: str) -> str:
    return variable.upper() if variable.upper() in VARIABLES.values() else variable


def _read_toml() -> dict[str, Any]:
    try:
        toml = tomllib.loads(_read(TOML_FILE))
        refuse_secrets(toml)
    except RecursionError:
        raise SettingsError(f"{TOML_FILE} is nested more deeply than any setting can be.") from None
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(
            f"{TOML_FILE} is not valid TOML: {error}. Text needs straight quotes, "
            "and a path with backslashes needs single ones: path = 'C:\\docs'."
        ) from None
    return toml


def _read(name: str) -> str:
    path = Path(name)
    if not path.exists() or path.is_dir():  # Some people name their virtual environment .env.
        return ""
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise SettingsError(f"Cannot read {name}: {error.strerror}.") from error
    except UnreadableError as error:
        raise SettingsError(f"Cannot read {name}: {error}") from error
