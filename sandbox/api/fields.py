"""Rules for the parameters that many resources share."""

import re
from typing import Any
from urllib.parse import urlsplit

from sandbox.errors import ApiError, missing
from sandbox.kinds import Json
from sandbox.transaction import Transaction

MOST_KEYS, LONGEST_KEY, LONGEST_VALUE = 50, 40, 500


def metadata(params: Json, current: Json | None = None) -> Json:
    """Updates merge. An empty value removes its key, and an empty string removes them all."""
    given = params.get("metadata", {})
    merged = {**(current or {}), **given} if given != "" else {}
    merged = {key: value for key, value in merged.items() if value != ""}
    if len(merged) > MOST_KEYS:
        raise ApiError(f"Metadata can have up to {MOST_KEYS} keys.", param="metadata")
    for key, value in merged.items():
        at_most(key, LONGEST_KEY, "metadata key")
        at_most(value, LONGEST_VALUE, f"metadata[{key}]")
    return merged


def picked(params: Json, names: str) -> Json:
    """Those of the named parameters that were given. `a:b` renames, and an empty string unsets."""
    pairs = (name.partition(":") for name in names.split())
    return {
        field or name: None if params[name] == "" else params[name]
        for name, _, field in pairs
        if name in params
    }


def required(params: Json, name: str) -> Any:
    """For a parameter that the SDK's types leave optional, because it sometimes is."""
    if name not in params:
        raise missing(name)
    return params[name]


def unused_id(tx: Transaction, kind: str, params: Json) -> str | None:
    id: str | None = params.get("id")
    if id and tx.peek(kind, id):
        raise ApiError(f"{kind.title()} already exists.", code="resource_already_exists")
    return id


def assign(obj: Json, params: Json, names: str = "") -> Json:
    obj.update(picked(params, names), metadata=metadata(params, obj["metadata"]))
    return obj


def at_most(text: str, length: int, param: str) -> None:
    if len(text) > length:
        raise ApiError(f"Invalid {param}: must be at most {length} characters.", param=param)


def within(number: Any, low: int, high: int, param: str) -> Any:
    if not low <= number <= high:
        raise ApiError(f"Invalid {param}: must be from {low} to {high}.", param=param)
    return number


def quantity(item: Json) -> int:
    return int(within(item.get("quantity", 1), 1, 999_999, "quantity"))


def trial_days(params: Json) -> int:
    return int(within(params.get("trial_period_days", 0), 0, 730, "trial_period_days"))


def currency(code: str) -> str:
    if not re.fullmatch("[A-Za-z]{3}", code):
        raise ApiError(f"Invalid currency: {code}.", param="currency")
    return code.lower()


def check_urls(params: Json, names: str) -> None:
    for name, url in picked(params, names).items():
        if url and not _is_web_address(url):
            raise ApiError(f"Not a valid URL: {name}.", code="url_invalid", param=name)


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        reachable = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return reachable and parts.scheme in ("http", "https") and bool(re.fullmatch("[!-~]+", url))
