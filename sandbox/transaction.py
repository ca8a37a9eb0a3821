"""One all-or-nothing step of the account: its time, its objects, its events and its timers."""

import json
import sqlite3
from typing import Any

from sandbox.kinds import API_VERSION, KINDS, Json, public
from sandbox.records import Records
from sandbox.switches import Switches

ANNOUNCE_CHANGES = {"customer", "invoice", "price", "product", "subscription"}


class Transaction(Records):
    def __init__(self, db: sqlite3.Connection, now: int, switches: Switches, base: str) -> None:
        super().__init__(db)
        self.switches = switches
        self.base = base
        # Billing runs on `now`, which for a test clock's customer is that clock's time.
        self.now = self.account_time = now
        self.clock: str | None = None
        self.request: Json = {"id": None, "idempotency_key": None}
        self._endpoints: list[Json] | None = None

    def follow(self, obj: Json) -> Json:
        """Take the time from the test clock of this customer, or of this object's customer."""
        owner = obj
        if "test_clock" not in obj and obj.get("customer"):
            owner = self.load("customer", obj["customer"])
        if clock := owner.get("test_clock"):
            self.clock = clock
            self.now = self.load("test_helpers.test_clock", clock)["frozen_time"]
        return obj

    def build(self, kind: str, /, **fields: Any) -> Json:
        id = fields.pop("id", None) or self.new_id(KINDS[kind].prefix)
        return {"id": id, "object": kind, "created": self.now, "livemode": False, **fields}

    def add(self, obj: Json) -> Json:
        self.keep(obj, obj.get("created", self.now))
        if name := KINDS[obj["object"]].events:
            self.emit(f"{name}.created", obj)
        return obj

    def create(self, kind: str, /, **fields: Any) -> Json:
        return self.add(self.build(kind, **fields))

    def save(self) -> None:
        for obj, before in self.write_changes():
            if obj["object"] in ANNOUNCE_CHANGES:
                self._announce(obj, json.loads(before))

    def emit(self, type: str, obj: Json, **data: Json) -> None:
        if self._endpoints is None:
            self._endpoints = self.find("webhook_endpoint")
        endpoints = [
            endpoint["id"]
            for endpoint in self._endpoints
            if endpoint["status"] == "enabled" and {"*", type} & set(endpoint["enabled_events"])
        ]
        event = self.build(
            "event",
            type=type,
            created=self.account_time,
            api_version=API_VERSION,
            data={"object": public(obj), **data},
            pending_webhooks=len(endpoints),
            request=self.request,
        )
        self.insert(event, self.account_time)
        self.db.executemany(
            "INSERT INTO deliveries (event, endpoint, due) VALUES (?, ?, ?)",
            [(event["id"], endpoint, self.account_time) for endpoint in endpoints],
        )
        if type == "invoice.created":
            obj["_created_event"] = event["id"]

    def schedule(self, action: str, target: str, due: int, on_test_clock: bool = True) -> None:
        """Set the target's one timer for this action."""
        self.db.execute(
            "INSERT OR REPLACE INTO timers (action, target, clock, due) VALUES (?, ?, ?, ?)",
            (action, target, self.clock if on_test_clock else None, due),
        )

    def unschedule(self, target: str) -> None:
        self.db.execute("DELETE FROM timers WHERE target = ?", (target,))

    def _announce(self, obj: Json, before: Json) -> None:
        previous = {
            name: before.get(name)
            for name, value in public(obj).items()
            if before.get(name) != value
        }
        # The end of a customer or a subscription has an event of its own.
        if previous and "deleted" not in previous and "ended_at" not in previous:
            self.emit(f"{KINDS[obj['object']].events}.updated", obj, previous_attributes=previous)
