"""Which function answers a request, and running it."""

import json
from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple
from urllib.parse import unquote

from sandbox.api import params as parameters
from sandbox.api.views import render
from sandbox.errors import ApiError, Declined
from sandbox.kinds import KINDS, Json
from sandbox.messages import Reply, error_reply
from sandbox.records import encode
from sandbox.transaction import Transaction

Handler = Callable[..., Json]


class Route(NamedTuple):
    method: str
    parts: list[str]
    sdk_params: str
    modelled: frozenset[str]
    handler: Handler
    leaves_no_trace: bool


class Call(NamedTuple):
    route: Route
    ids: list[tuple[str, str]]
    params: Json


ROUTES: dict[tuple[str, str, int], list[Route]] = {}


def route(
    line: str, sdk_params: str, modelled: str = "", leaves_no_trace: bool = False
) -> Callable[[Handler], Handler]:
    """Answer `METHOD path` with `handler(tx, params, *objects)`.

    Each `{kind}` in the path is loaded and passed on, and each `{}` is passed as text.
    `sdk_params` names the SDK's TypedDict, and `modelled` those of its parameters that work here.
    """
    method, path = line.split()
    parts = path.split("/")
    names = frozenset([*modelled.split(), "expand"])

    def register(handler: Handler) -> Handler:
        entry = Route(method, parts, sdk_params, names, handler, leaves_no_trace)
        ROUTES.setdefault((method, parts[0], len(parts)), []).append(entry)
        return handler

    return register


def retrievable(path: str, kind: str) -> None:
    name = f"{KINDS[kind].sdk_class}Retrieve"
    route(f"GET {path}/{{}}", name)(lambda tx, params, id: tx.load(kind, id))


def understand(method: str, path: str, form: Json) -> Call:
    """Everything that can be refused without looking at the account."""
    import_module("sandbox.api.resources")
    parts = path.removeprefix("/v1/").split("/")
    for entry in ROUTES.get((method, parts[0], len(parts)), ()):
        pairs = list(zip(entry.parts, parts, strict=True))
        if all(wanted == part or (wanted[0] == "{" and part) for wanted, part in pairs):
            params = parameters.convert(form, parameters.sdk_params(entry.sdk_params))
            parameters.refuse_unmodelled(params, entry.modelled)
            ids = [(wanted[1:-1], unquote(part)) for wanted, part in pairs if wanted[0] == "{"]
            return Call(entry, ids, params)
    message = f"Unrecognized request URL ({method}: {path}). The sandbox may not model it."
    raise ApiError(message, status=404)


def run(tx: Transaction, call: Call) -> Reply:
    tx.mark()
    try:
        objects = [tx.follow(tx.get(kind, id)) if kind else id for kind, id in call.ids]
        result = call.route.handler(tx, call.params, *objects)
        reply = Reply(200, encode(render(tx, result, call.params.get("expand", ()))).encode())
    except Declined as error:
        return error_reply(error)
    except ApiError as error:
        tx.undo()
        return error_reply(error)
    if call.route.leaves_no_trace:
        tx.undo()
    return reply


def postpone(tx: Transaction, method: str, path: str, form: Json, wait: int) -> None:
    request = encode([method, path, form, tx.request])
    tx.schedule("finish_late", request, tx.account_time + wait, on_test_clock=False)


def finish_late(tx: Transaction, request: str) -> None:
    """Carry out a request that was answered with a 500. Nobody hears how it goes."""
    method, path, form, tx.request = json.loads(request)
    run(tx, understand(method, path, form))
