"""An HTTP request and its reply, apart from any socket."""

from collections.abc import Mapping
from typing import NamedTuple

from sandbox.errors import ApiError
from sandbox.records import encode

JSON = {"Content-Type": "application/json"}


class Request(NamedTuple):
    method: str
    path: str
    # The query string and the body, which are both form-encoded.
    form: str
    # Names are in lower case.
    headers: Mapping[str, str]
    base: str


class Reply(NamedTuple):
    status: int
    body: bytes
    headers: Mapping[str, str] = JSON

    def plus(self, headers: Mapping[str, str]) -> "Reply":
        return self._replace(headers={**self.headers, **headers})


def error_reply(error: ApiError) -> Reply:
    return Reply(error.status, encode({"error": error.error}).encode())
