"""Finds what is wrong with the settings, and says it in one line that repeats no value."""

import difflib
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, get_args

from pydantic import BaseModel, SecretStr, ValidationError
from pydantic_core import ErrorDetails

from core.errors import SettingsError
from core.settings import Settings

PREFIX = "CITEWELL_"
ENV_FILE = ".env"
TOML_FILE = "citewell.toml"

VARIABLES = {
    name: alias if isinstance(alias := field.validation_alias, str) else PREFIX + name.upper()
    for name, field in Settings.model_fields.items()
}

_SECRET_KEY = re.compile(r"token|secret|password|credential|api.?key", re.IGNORECASE)
_URL_WITH_PASSWORD = re.compile(r"://[^/\s:]*:[^/\s]+@")
# Kubernetes sets these in every pod for each service whose name starts with "citewell".
_SERVICE_LINK = re.compile(r"_(SERVICE_HOST|SERVICE_PORT\w*|PORT(_\d+_\w+)?)$")


def is_secret(name: str) -> bool:
    return SecretStr in types_in(Settings.model_fields[name].annotation)


def types_in(annotation: Any) -> Iterator[Any]:
    """Every type that an annotation mentions, down through the fields of its models."""
    yield annotation
    inner = get_args(annotation)
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        inner = tuple(field.annotation for field in annotation.model_fields.values())
    for part in inner:
        yield from types_in(part)


def refuse_mistyped_variables(environment: Mapping[str, str], from_file: Collection[str]) -> None:
    """Refuses any unknown CITEWELL_ variable, and in `.env` a near miss of one that is unset."""
    unset = [variable for variable in VARIABLES.values() if variable not in environment]
    for variable in environment:
        name = variable.upper()
        if name in VARIABLES.values():
            continue
        if "KUBERNETES_SERVICE_HOST" in environment and _SERVICE_LINK.search(name):
            continue
        near = _near_miss(name, unset) if variable in from_file else ""
        if near or name.startswith(PREFIX):
            place = ENV_FILE if variable in from_file else "the environment"
            meant = near or VARIABLES.get(_closest(name.removeprefix(PREFIX), VARIABLES), "")
            raise SettingsError(f"{variable} in {place} is not a setting. {_suggest(meant)}")


def refuse_secrets(toml: Mapping[str, Any]) -> None:
    for key, value in toml.items():
        for name, variable in VARIABLES.items():
            if key.lower() in (name, variable.lower()) and is_secret(name):
                raise SettingsError(
                    f"{key} is a secret, so it can't be in {TOML_FILE}. "
                    f"Set {variable} in {ENV_FILE} or the environment."
                )
        if _URL_WITH_PASSWORD.search(str(value)):
            raise SettingsError(
                f"An address under {key} in {TOML_FILE} holds a password. "
                f"Take it out: secrets go in {ENV_FILE} or the environment."
            )


def describe_invalid(
    error: ValidationError, from_variables: Collection[str], toml: Mapping[str, Any]
) -> str:
    """The first fault. An unknown key comes first, since it often explains a missing one."""
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    location = fault["loc"]
    if not location:
        return _problem(fault)
    name = str(location[0])
    if name in from_variables:
        return f"{VARIABLES[name]}: {_problem(fault)}"
    return f"{TOML_FILE}, {_path(location, toml)}: {_problem(fault)}"


def _path(location: tuple[int | str, ...], toml: Any) -> str:
    """Pydantic's location as the file shows it: tables count from 1, and union tags are gone."""
    steps: list[str] = []
    for step in location:
        if isinstance(step, int) and isinstance(toml, list):
            steps[-1] += f" #{step + 1}"
            toml = toml[step]
        elif isinstance(toml, dict) and (step in toml or step == location[-1]):
            steps.append(str(step))
            toml = toml.get(step)
    return " > ".join(steps) or str(location[0])


def _problem(fault: ErrorDetails) -> str:
    if fault["type"] == "extra_forbidden":
        return _unknown_key(str(fault["loc"][-1]), top_level=len(fault["loc"]) == 1)
    if fault["type"] == "missing":
        return "this key is missing. Add it."
    if fault["type"] == "tuple_type":
        return 'should be a list, as ["a", "b"], or as tables under [[double brackets]].'
    message = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return message.split(", unable to ")[0].rstrip(".") + "."


def _unknown_key(key: str, top_level: bool) -> str:
    if top_level:
        meant = _closest(key.upper().removeprefix(PREFIX), VARIABLES)
    else:
        models = [kind for kind in types_in(Settings) if hasattr(kind, "model_fields")][1:]
        meant = _closest(key, {name for model in models for name in model.model_fields})
    if key in VARIABLES and meant != key:
        return "this setting belongs above the file's first [table]."
    if _SECRET_KEY.search(key):
        return f"not a setting here. Secrets go in {ENV_FILE} or the environment."
    if meant == key:
        return "not a key of this kind of table. Remove it."
    return f"not a setting. {_suggest(meant)}"


def _near_miss(name: str, variables: list[str]) -> str:
    """Strict, since `.env` may rightly hold other programs' variables."""
    if PREFIX + name in variables:
        return PREFIX + name
    return next(iter(difflib.get_close_matches(name, variables, n=1, cutoff=0.9)), "")


def _closest(key: str, known: Iterable[str]) -> str:
    return next(iter(difflib.get_close_matches(key.lower(), sorted(known), n=1)), "")


def _suggest(meant: str) -> str:
    return f"Did you mean {meant}?" if meant else "Remove it, or see docs/settings.md."
