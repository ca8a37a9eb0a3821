"""What every API request passes through: the key, idempotency, and whatever goes wrong."""

import base64
import json
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from sandbox.account import Account
from sandbox.api import fields, forms, routing
from sandbox.errors import ApiError
from sandbox.faults import REQUEST_FAULTS, SERVER_ERRORS
from sandbox.kinds import API_VERSION, DAY, Json
from sandbox.messages import Reply, Request, error_reply
from sandbox.transaction import Transaction

LOG_LENGTH = 100_000
LONGEST_KEY = 255
KEYS_LAST = DAY

# Only a POST has an idempotency key to conflict over.
KEYLESS_FAULTS = tuple(kind for kind in REQUEST_FAULTS if kind != "conflict")

RATE_LIMITED = error_reply(ApiError("Too many requests.", status=429, code="rate_limit")).plus(
    {"Stripe-Rate-Limited-Reason": "global-rate"}
)
SERVER_ERROR = error_reply(ApiError("An unknown error occurred.", status=500, type="api_error"))


class Logged(NamedTuple):
    method: str
    path: str
    params: Json
    time: float
    idempotency_key: str | None


class Gateway:
    def __init__(self, account: Account) -> None:
        self.log: deque[Logged] = deque(maxlen=LOG_LENGTH)
        self._account = account
        self._keys_in_use: set[str] = set()
        self._lock = threading.Lock()

    def answer(self, request: Request) -> Reply | None:
        """None means that the reply is lost."""
        method, path = request.method, request.path
        key = request.headers.get("idempotency-key") if method == "POST" else None
        fault = None
        try:
            form = forms.parse(request.form)
            self.log.append(Logged(method, path, form, time.monotonic(), key))
            self._check_api_key(request.headers.get("authorization", ""))
            kinds = REQUEST_FAULTS if method == "POST" else KEYLESS_FAULTS
            fault = self._account.next_fault(kinds, method, path)
            with self._using(key, fault):
                if self._account.faults.latency:
                    time.sleep(self._account.faults.latency)
                if fault == "rate_limit":
                    return RATE_LIMITED
                reply = self._run_once(request, form, key, fault)
        except ApiError as error:
            reply = error_reply(error)
        return None if fault == "lose_reply" else reply.plus({"Stripe-Version": API_VERSION})

    def _check_api_key(self, authorization: str) -> None:
        key = self._account.key
        basic = base64.b64encode(f"{key}:".encode()).decode()
        if authorization not in (f"Bearer {key}", f"Basic {basic}"):
            message = "Invalid API Key provided." if authorization else "No API key provided."
            raise ApiError(message, status=401)

    @contextmanager
    def _using(self, key: str | None, fault: str | None) -> Iterator[None]:
        with self._lock:
            if fault == "conflict" or key in self._keys_in_use:
                message = "There is currently another in-progress request using this key."
                raise ApiError(message, status=409, code="idempotency_key_in_use")
            if key:
                self._keys_in_use.add(key)
        try:
            yield
        finally:
            self._keys_in_use.discard(key)

    def _run_once(self, request: Request, form: Json, key: str | None, fault: str | None) -> Reply:
        fields.at_most(key or "", LONGEST_KEY, "Idempotency-Key")
        call = routing.understand(request.method, request.path, form)
        write = request.method != "GET"
        with self._account.transaction(write, request.base) as tx:
            asked = json.dumps([request.path, form], sort_keys=True)
            if key and (earlier := _replay(tx, key, asked)):
                return earlier
            if write:
                tx.request = {"id": tx.new_id("req"), "idempotency_key": key}
            reply = SERVER_ERROR
            if fault == "server_error_late" and write:
                wait = self._account.faults.late_by
                routing.postpone(tx, request.method, request.path, form, wait)
            elif fault == "server_error_after":
                routing.run(tx, call)
            elif fault not in SERVER_ERRORS:
                reply = routing.run(tx, call)
            if key:
                row = key, tx.account_time, asked, reply.status, reply.body
                tx.db.execute("INSERT INTO replies VALUES (?, ?, ?, ?, ?)", row)
            return reply


def _replay(tx: Transaction, key: str, asked: str) -> Reply | None:
    tx.db.execute("DELETE FROM replies WHERE created < ?", (tx.account_time - KEYS_LAST,))
    sql = "SELECT request, status, body FROM replies WHERE key = ?"
    row = tx.db.execute(sql, (key,)).fetchone()
    if row is None:
        return None
    if row[0] != asked:
        raise ApiError(
            "Keys for idempotent requests can only be used with the same parameters they were"
            f" first used with. Try using a key other than '{key}'.",
            type="idempotency_error",
        )
    return Reply(row[1], row[2]).plus(
        {"Idempotent-Replayed": "true", "Stripe-Should-Retry": "false"}
    )
