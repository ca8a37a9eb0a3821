"""A small HTTP client for loading a server on loopback. It must cost far less than the server."""

import asyncio
import random
import re
import time
from collections.abc import Sequence

LENGTH = re.compile(rb"content-length: *(\d+)")


def get(path: str, header: str) -> bytes:
    return f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n{header}\r\n\r\n".encode()


def load(
    port: int, requests: Sequence[bytes], seconds: float, clients: int, pause: float = 0
) -> list[float]:
    """Send random requests for a while, and give the seconds that each took."""

    async def together() -> list[list[float]]:
        until = time.perf_counter() + seconds
        return await asyncio.gather(
            *(_client(port, requests, until, pause) for _ in range(clients))
        )

    return [taken for client in asyncio.run(together()) for taken in client]


async def _client(port: int, requests: Sequence[bytes], until: float, pause: float) -> list[float]:
    """Keeps its connection for as long as the server allows, as a browser does."""
    taken, writer = [], None
    while (started := time.perf_counter()) < until:
        if writer is None:
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(random.choice(requests))
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        if not head.startswith(b"http/1.1 200"):
            raise RuntimeError(f"The server answered {head.splitlines()[0].decode()}")
        await reader.readexactly(int(LENGTH.search(head)[1]))
        taken.append(time.perf_counter() - started)
        if b"connection: close" in head:
            writer = writer.close()
        if pause:
            await asyncio.sleep(random.uniform(0, 2 * pause))
    if writer:
        writer.close()
    return taken
