"""Delivering events: signed, at least once if all goes well, and in no promised order."""

import hmac
import http.client
import time
from collections.abc import Callable
from contextlib import closing
from urllib.parse import urlsplit

from sandbox.account import Account
from sandbox.api.views import render
from sandbox.faults import WEBHOOK_FAULTS
from sandbox.kinds import EVENTS_LAST, HOUR, Json
from sandbox.loopback import is_loopback
from sandbox.records import encode
from sandbox.transaction import Transaction

Send = Callable[[str, bytes, dict[str, str]], int]

# The waits between tries grow, and add up to nearly three days.
RETRY_WAITS = (60, 300, HOUR // 2, HOUR, 2 * HOUR, 4 * HOUR, 8 * HOUR, *[14 * HOUR] * 4)
TIMEOUT_SECONDS = 20


def next_due(tx: Transaction) -> int | None:
    due: int | None = tx.db.execute("SELECT min(due) FROM deliveries").fetchone()[0]
    return due


def deliver(account: Account, send: Send) -> int:
    tried = 0
    while due := _due(account):
        tried += sum(_try(account, send, event, endpoint) for event, endpoint in due)
    if tried:
        _drop_old_events(account)
    return tried


def post(url: str, body: bytes, headers: dict[str, str]) -> int:
    """A plain POST, which follows no redirect and goes through no proxy."""
    to = urlsplit(url)
    connect = http.client.HTTPSConnection if to.scheme == "https" else http.client.HTTPConnection
    with closing(connect(to.hostname or "", to.port, timeout=TIMEOUT_SECONDS)) as connection:
        connection.request("POST", to._replace(scheme="", netloc="").geturl(), body, headers)
        return connection.getresponse().status


def _due(account: Account) -> list[tuple[str, str]]:
    with account.transaction(write=False) as tx:
        sql = "SELECT event, endpoint FROM deliveries WHERE due <= ? ORDER BY due, rowid"
        due = tx.db.execute(sql, (tx.now,)).fetchall()
    if account.faults.shuffle_webhooks:
        account.faults.random.shuffle(due)
    return due


def _try(account: Account, send: Send, event_id: str, endpoint_id: str) -> bool:
    with account.transaction() as tx:
        if not _claim(tx, event_id, endpoint_id):
            return False
        endpoint = tx.load("webhook_endpoint", endpoint_id)
        event = render(tx, tx.load("event", event_id))
        fault = account.next_fault(WEBHOOK_FAULTS, "POST", event["type"])
        if fault == "drop_webhook":
            _forget(tx, event_id, endpoint_id)
            return True
    copies = 2 if fault == "repeat_webhook" else 1
    accepted = [_send(send, endpoint, event) for _ in range(copies)]
    if any(accepted):
        with account.transaction() as tx:
            _forget(tx, event_id, endpoint_id)
            if stored := tx.peek("event", event_id):
                stored["pending_webhooks"] = max(0, stored["pending_webhooks"] - 1)
    return True


def _claim(tx: Transaction, event: str, endpoint: str) -> bool:
    """Book the retry before sending: no other process takes this try, and a crash loses nothing."""
    where = "WHERE event = ? AND endpoint = ? AND due <= ?"
    which = event, endpoint, tx.now
    row = tx.db.execute(f"SELECT tries FROM deliveries {where}", which).fetchone()
    if row and row[0] < len(RETRY_WAITS):
        again = tx.now + RETRY_WAITS[row[0]]
        tx.db.execute(f"UPDATE deliveries SET due = ?, tries = tries + 1 {where}", (again, *which))
    elif row:
        _forget(tx, event, endpoint)
    return row is not None


def _forget(tx: Transaction, event: str, endpoint: str) -> None:
    tx.db.execute("DELETE FROM deliveries WHERE event = ? AND endpoint = ?", (event, endpoint))


def _drop_old_events(account: Account) -> None:
    """Each holds a copy of its object, so they would soon be most of the file."""
    with account.transaction() as tx:
        tx.db.execute(
            "DELETE FROM objects WHERE kind = 'event' AND created < ?"
            " AND id NOT IN (SELECT event FROM deliveries)",
            (tx.now - EVENTS_LAST,),
        )


def _send(send: Send, endpoint: Json, event: Json) -> bool:
    if not is_loopback(endpoint["url"]):
        return False
    body = encode(event).encode()
    # Clients check a signature's age against the system clock, whatever ours says.
    sent = int(time.time())
    signature = hmac.new(endpoint["_secret"].encode(), b"%d.%b" % (sent, body), "sha256")
    headers = {
        "Content-Type": "application/json; charset=utf-8",
        "Stripe-Signature": f"t={sent},v1={signature.hexdigest()}",
    }
    try:
        return 200 <= send(endpoint["url"], body, headers) < 300
    except (OSError, http.client.HTTPException):
        return False
