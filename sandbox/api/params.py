"""Checking and converting parameters by the pinned SDK's own types, so that the two agree."""

import re
from decimal import Decimal
from functools import cache
from importlib import import_module
from types import SimpleNamespace, UnionType
from typing import Any, Literal, NotRequired, Union, get_args, get_origin, get_type_hints

from sandbox.errors import ApiError, missing, not_modelled
from sandbox.kinds import Json

LONGEST_STRING = 5000
INTEGER = re.compile(r"-?[0-9]{1,11}")
DECIMAL = re.compile(r"-?[0-9]{1,11}(\.[0-9]{1,12})?")


def sdk_class(package: str, name: str) -> Any:
    """The SDK takes long to import, so it waits until a request needs it."""
    module, _, leaf = f"{package}.{name}".rpartition(".")
    return getattr(import_module(module), leaf)


@cache
def sdk_params(name: str) -> Any:
    return sdk_class("stripe.params", f"{name}Params")


def convert(value: Any, hint: Any, path: str = "") -> Any:
    """The typed value of a parameter. An empty string, where one is allowed, stays as it is."""
    options = _options(hint)
    if isinstance(value, str):
        return _scalar(value, options, path)
    for option in options:
        if get_origin(option) is list and all(map(INTEGER.fullmatch, value)):
            [each] = get_args(option)
            return [convert(value[i], each, f"{path}[{i}]") for i in sorted(value, key=int)]
        if get_origin(option) is dict:
            each = get_args(option)[1]
            # An empty value is how one key of a map of strings is removed.
            each = each | Literal[""] if each is str else each
            return {key: convert(item, each, f"{path}[{key}]") for key, item in value.items()}
        if hasattr(option, "__required_keys__"):
            return _structure(value, option, path)
    raise _invalid(options, path)


def refuse_unmodelled(value: Any, modelled: frozenset[str], prefix: str = "") -> None:
    """`modelled` holds dotted names, each of which stands for all that is under it too."""
    if isinstance(value, list):
        for item in value:
            refuse_unmodelled(item, modelled, prefix)
    elif isinstance(value, dict):
        for key, item in value.items():
            name = prefix + key
            if name in modelled:
                continue
            if not any(other.startswith(f"{name}.") for other in modelled):
                raise not_modelled(f"the parameter `{name}`", name)
            refuse_unmodelled(item, modelled, f"{name}.")


@cache
def _fields(structure: Any) -> tuple[Json, list[str]]:
    """The types of a TypedDict's fields, and the names of those that are required."""
    # Some of them inherit the SDK's request options, which are headers and not parameters.
    options = sdk_class("stripe", "RequestOptions").__annotations__
    own = {name: hint for name, hint in structure.__annotations__.items() if name not in options}
    scope = vars(import_module(structure.__module__))
    hints = get_type_hints(SimpleNamespace(__annotations__=own), scope, include_extras=True)
    return hints, [name for name, hint in hints.items() if get_origin(hint) is not NotRequired]


@cache
def _options(hint: Any) -> tuple[Any, ...]:
    if get_origin(hint) in (NotRequired, Union, UnionType):
        return tuple(option for part in get_args(hint) for option in _options(part))
    return (hint,)


@cache
def _words(options: tuple[Any, ...]) -> tuple[str, ...]:
    literals = [option for option in options if get_origin(option) is Literal]
    return tuple(word for literal in literals for word in get_args(literal))


def _structure(value: Json, structure: Any, path: str) -> Json:
    hints, required = _fields(structure)
    names = {key: f"{path}[{key}]" if path else key for key in (*value, *required)}
    for key, name in names.items():
        if key not in hints:
            message = f"Received unknown parameter: {name}"
            raise ApiError(message, code="parameter_unknown", param=name)
        if key not in value:
            raise missing(name)
    return {key: convert(item, hints[key], names[key]) for key, item in value.items()}


def _scalar(text: str, options: tuple[Any, ...], path: str) -> Any:
    words = _words(options)
    if text in words:
        return text
    if not text:
        message = f"You passed an empty string for '{path}', which cannot be unset."
        raise ApiError(message, code="parameter_invalid_empty", param=path)
    if bool in options and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if int in options and INTEGER.fullmatch(text):
        return int(text)
    if (float in options or Decimal in options) and DECIMAL.fullmatch(text):
        return float(text)
    # The SDK leaves its enums open for the sake of later versions. The API does not.
    if str in options and not any(words) and len(text) <= LONGEST_STRING:
        return text
    raise _invalid(options, path)


def _invalid(options: tuple[Any, ...], path: str) -> ApiError:
    if words := [word for word in _words(options) if word]:
        wanted = f"one of {', '.join(words[:12])}{', ...' if words[12:] else ''}"
    else:
        names = {
            list: "an array",
            bool: "a boolean",
            int: "an integer",
            float: "a number",
            str: f"a string of at most {LONGEST_STRING} characters",
        }
        kinds = [get_origin(option) or option for option in options]
        wanted = next((names[kind] for kind in kinds if kind in names), "an object")
    return ApiError(f"Invalid {path}: must be {wanted}.", param=path)
