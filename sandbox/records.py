"""The objects that one transaction works on. Change one in place, and it is saved at the end."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any

from sandbox.errors import no_such
from sandbox.kinds import KINDS, Json

Condition = tuple[str, Sequence[Any]]

encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def column(kind: str, field: str) -> str:
    """The SQL for a field of a stored object."""
    if field in ("id", "customer", "created"):
        return field
    if field == KINDS[kind].parent:
        return "parent"
    return "tag" if field == KINDS[kind].tag else f"json_extract(body, '$.{field}')"


def matching(kind: str, field: str, value: Any) -> Condition:
    """A field equals a value, or one of a list of values."""
    if isinstance(value, list):
        return f"{column(kind, field)} IN (SELECT value FROM json_each(?))", [encode(value)]
    if value is None:
        return f"{column(kind, field)} IS NULL", []
    return f"{column(kind, field)} = ?", [value]


class Records:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self._held: dict[tuple[str, str], tuple[Json, str]] = {}

    def new_id(self, prefix: str) -> str:
        """Looks random, and is the same whenever the same history is played."""
        [(serial,)] = self.db.execute("UPDATE serial SET last = last + 1 RETURNING last")
        return f"{prefix}_{hashlib.blake2s(b'%d' % serial, digest_size=12).hexdigest()}"

    def peek(self, kind: str, id: str) -> Json | None:
        if held := self._held.get((kind, id)):
            return held[0]
        sql = "SELECT body FROM objects WHERE id = ? AND kind = ?"
        row = self.db.execute(sql, (id, kind)).fetchone()
        return self._hold(kind, id, row[0]) if row else None

    def load(self, kind: str, id: str, param: str | None = None) -> Json:
        """The object, or what is left of it if it was deleted."""
        obj = self.peek(kind, id)
        if obj is None:
            raise no_such(kind, id, param)
        return obj

    def get(self, kind: str, id: str, param: str | None = None) -> Json:
        obj = self.peek(kind, id)
        if obj is None or obj.get("deleted"):
            raise no_such(kind, id, param)
        return obj

    def find(self, kind: str, **fields: Any) -> list[Json]:
        """Oldest first. Fields are matched as they were last saved."""
        return self.select(kind, [matching(kind, *field) for field in fields.items()])

    def select(
        self, kind: str, conditions: list[Condition], newest_first: bool = False, limit: int = -1
    ) -> list[Json]:
        where = " AND ".join(["kind = ?", *(sql for sql, _ in conditions)])
        values = [kind, *(value for _, some in conditions for value in some), limit]
        order = "created DESC, seq DESC" if newest_first else "created, seq"
        sql = f"SELECT id, body FROM objects WHERE {where} ORDER BY {order} LIMIT ?"
        return [self._hold(kind, id, body) for id, body in self.db.execute(sql, values)]

    def insert(self, obj: Json, created: int) -> str:
        """Store the object as it is now, and do not follow its changes."""
        body = encode(obj)
        self.db.execute(
            "INSERT INTO objects (created, customer, parent, tag, body, id, kind)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            (created, *_row(obj, body)),
        )
        return body

    def keep(self, obj: Json, created: int) -> None:
        self._held[obj["object"], obj["id"]] = obj, self.insert(obj, created)

    def remove(self, obj: Json) -> None:
        del self._held[obj["object"], obj["id"]]
        self.db.execute("DELETE FROM objects WHERE id = ? AND kind = ?", (obj["id"], obj["object"]))

    def write_changes(self) -> Iterator[tuple[Json, str]]:
        """Save each changed object, and yield it with the text that it replaces."""
        for key, (obj, before) in list(self._held.items()):
            if (body := encode(obj)) != before:
                self.db.execute(
                    "UPDATE objects SET customer = ?, parent = ?, tag = ?, body = ?"
                    " WHERE id = ? AND kind = ?",
                    _row(obj, body),
                )
                self._held[key] = obj, body
                yield obj, before

    def mark(self) -> None:
        self.db.execute("SAVEPOINT mark")

    def undo(self) -> None:
        """Drop everything since `mark`, and all unsaved changes."""
        self.db.execute("ROLLBACK TO mark")
        self._held.clear()

    def _hold(self, kind: str, id: str, body: str) -> Json:
        if (kind, id) not in self._held:
            self._held[kind, id] = json.loads(body), body
        return self._held[kind, id][0]


def _row(obj: Json, body: str) -> tuple[str | None, ...]:
    kind = KINDS[obj["object"]]
    indexed = obj.get("customer"), obj.get(kind.parent), obj.get(kind.tag)
    return *indexed, body, obj["id"], obj["object"]
