"""Stripe's form encoding, in which `a[0][b]=c` nests."""

import re
from urllib.parse import parse_qsl

from sandbox.errors import ApiError
from sandbox.kinds import Json

MOST_FIELDS = 2000
KEY = re.compile(r"[^\[\]]+(\[[^\[\]]*\]){0,8}")


def parse(form: str) -> Json:
    """Nested dicts of strings. A list is a dict whose keys are "0", "1" and so on."""
    try:
        pairs = parse_qsl(form, keep_blank_values=True, max_num_fields=MOST_FIELDS)
    except ValueError:
        raise ApiError(f"A request may have at most {MOST_FIELDS} parameters.") from None
    tree: Json = {}
    for key, value in pairs:
        if not KEY.fullmatch(key):
            raise ApiError(f"Invalid parameter name: {key[:100]}")
        *parents, name = key.replace("]", "").split("[")
        node = tree
        for parent in parents:
            node = node.setdefault(parent or str(len(node)), {})
            if not isinstance(node, dict):
                raise ApiError(f"Invalid hash: {key}", param=key)
        node[name or str(len(node))] = value
    return tree
