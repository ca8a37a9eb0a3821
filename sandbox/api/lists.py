"""Lists: newest first, filtered, a page at a time."""

from typing import Any

from sandbox.api import fields
from sandbox.api.routing import retrievable, route
from sandbox.errors import ApiError
from sandbox.kinds import KINDS, Json, listing
from sandbox.records import Condition, matching
from sandbox.transaction import Transaction

PAGING = "limit starting_after ending_before created"
COMPARISONS = {"gt": ">", "gte": ">=", "lt": "<", "lte": "<="}


def readable(path: str, kind: str, filters: str = "") -> None:
    """Add retrieve and list, where each filter is a parameter that a field must equal."""
    retrievable(path, kind)

    @route(f"GET {path}", f"{KINDS[kind].sdk_class}List", f"{PAGING} {filters}")
    def list_all(tx: Transaction, params: Json) -> Json:
        return page(tx, params, path, kind, **fields.picked(params, filters))


def page(
    tx: Transaction, params: Json, path: str, kind: str, /, *more: Condition, **equal: Any
) -> Json:
    limit = fields.within(params.get("limit", 10), 1, 100, "limit")
    if "customer" in equal:
        tx.load("customer", equal["customer"], "customer")
    conditions = [*more, *(matching(kind, *field) for field in equal.items())]
    created = params.get("created", {})
    if isinstance(created, int):
        created = {"gte": created, "lte": created}
    conditions += [(f"created {COMPARISONS[name]} ?", [time]) for name, time in created.items()]

    cursors = fields.picked(params, "starting_after ending_before")
    if len(cursors) > 1:
        raise ApiError("Give only one of starting_after and ending_before.")
    forwards = "ending_before" not in cursors
    found: list[Json] = []
    for stretch in _beyond(tx, kind, cursors, "<" if forwards else ">"):
        found += tx.select(kind, [stretch, *conditions], forwards, limit + 1 - len(found))
    data = found[:limit] if forwards else found[:limit][::-1]
    return listing(data, f"/v1/{path}", has_more=len(found) > limit)


def off_test_clocks(filters: Json) -> Json:
    """A list that names no owner leaves out what belongs to a test clock."""
    named = filters.keys() & {"customer", "_subscription", "test_clock"}
    return filters if named else filters | {"test_clock": None}


def _beyond(tx: Transaction, kind: str, cursors: Json, sign: str) -> list[Condition]:
    """The rest of the cursor's second, then the seconds past it.

    Given both as one condition, SQLite walks the cursor's whole second again for every page.
    """
    if not cursors:
        return [("TRUE", [])]
    [(param, id)] = cursors.items()
    tx.load(kind, id, param)
    sql = "SELECT created, seq FROM objects WHERE id = ? AND kind = ?"
    created, seq = tx.db.execute(sql, (id, kind)).fetchone()
    return [(f"created = ? AND seq {sign} ?", [created, seq]), (f"created {sign} ?", [created])]
