"""HTTP on 127.0.0.1, with a thread for each connection."""

import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from sandbox.account import Account
from sandbox.api.gateway import Gateway
from sandbox.errors import ApiError
from sandbox.loopback import is_loopback
from sandbox.messages import Reply, Request, error_reply
from sandbox.pages import site

MAX_BODY_BYTES = 256 * 1024


class Server(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, account: Account, gateway: Gateway, port: int) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.account = account
        self.gateway = gateway
        self.port: int = self.server_address[1]
        self.base = f"http://127.0.0.1:{self.port}"
        self._connections: set[socket.socket] = set()
        self._stopping = False
        self._thread = threading.Thread(target=self._accept, name="sandbox", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        # A connection wakes the accepting thread at once, where `shutdown` waits for it to poll.
        self._stopping = True
        with socket.create_connection(("127.0.0.1", self.port)):
            self._thread.join()
        self.server_close()
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def process_request(self, request: Any, client_address: Any) -> None:
        self._connections.add(request)
        super().process_request(request, client_address)

    def close_request(self, request: Any) -> None:
        self._connections.discard(request)
        super().close_request(request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    def _accept(self) -> None:
        while not self._stopping:
            self.handle_request()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def answer(self) -> None:
        reply: Reply | None
        try:
            request = self._read()
        except ApiError as error:
            reply = error_reply(error).plus({"Connection": "close"})
            self.close_connection = True
        else:
            if request.path.startswith("/v1/"):
                reply = self.server.gateway.answer(request)
            else:
                reply = site.answer(self.server.account, request)
        if reply is None:
            self.close_connection = True
        else:
            self._write(reply)

    do_GET = do_POST = do_DELETE = answer

    def log_message(self, format: str, *args: Any) -> None:
        """Say nothing."""

    def _read(self) -> Request:
        headers = {name.lower(): value for name, value in self.headers.items()}
        length = headers.get("content-length", "0")
        if "transfer-encoding" in headers or not length.isdecimal():
            raise ApiError("Send the body with a Content-Length.", status=411)
        if len(length) > 9 or int(length) > MAX_BODY_BYTES:
            raise ApiError(f"The body is over {MAX_BODY_BYTES} bytes.", status=413)
        body = self.rfile.read(int(length)).decode(errors="replace")
        host = f"//{headers.get('host', '')}"
        if not is_loopback(host) or not is_loopback(headers.get("origin", host)):
            raise ApiError("The sandbox answers no other site or host name.", status=403)
        path, _, query = self.path.partition("?")
        return Request(self.command, path, f"{query}&{body}", headers, self.server.base)

    def _write(self, reply: Reply) -> None:
        head = [
            f"HTTP/1.1 {reply.status} {HTTPStatus(reply.status).phrase}",
            f"Content-Length: {len(reply.body)}",
            *(f"{name}: {value}" for name, value in reply.headers.items()),
        ]
        self.wfile.write("\r\n".join(head).encode() + b"\r\n\r\n" + reply.body)


@contextmanager
def serving(account: Account, gateway: Gateway, port: int) -> Iterator[str]:
    server = Server(account, gateway, port)
    try:
        yield server.base
    finally:
        server.stop()
