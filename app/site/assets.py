"""Static files: compressed once, and kept for good by browsers under a content-versioned URL."""

import gzip
import hashlib
import mimetypes
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from werkzeug import Request, Response
from werkzeug.exceptions import abort

FOLDER = Path(__file__).parent.parent / "static"
FOREVER = "public, max-age=31536000, immutable"
ALREADY_COMPRESSED = (".png", ".jpg", ".webp", ".woff2")


@dataclass(frozen=True)
class Asset:
    path: Path

    @cached_property
    def content(self) -> bytes:
        return self.path.read_bytes()

    @cached_property
    def gzipped(self) -> bytes:
        return gzip.compress(self.content, mtime=0)

    @cached_property
    def version(self) -> str:
        return hashlib.sha256(self.content).hexdigest()[:10]


@cache
def assets() -> dict[str, Asset]:
    files = (path for path in FOLDER.rglob("*") if path.is_file())
    return {path.relative_to(FOLDER).as_posix(): Asset(path) for path in files}


def static_url(filename: str) -> str:
    return f"/static/{filename}?v={assets()[filename].version}"


def add_version(endpoint: str, values: dict[str, str]) -> None:
    """Makes `url_for("static", ...)` give the same address as `static_url`."""
    if endpoint == "static":
        values["v"] = assets()[values["filename"]].version


@Request.application
def serve(request: Request) -> Response:
    """Mounted beside Flask, whose session would make each file vary with the cookie."""
    filename = request.path[1:]
    asset = assets().get(filename) or abort(404)
    response = Response(asset.content, mimetype=mimetypes.guess_type(filename)[0])
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.vary.add("Accept-Encoding")
    if request.accept_encodings["gzip"] and not filename.endswith(ALREADY_COMPRESSED):
        response.data, response.content_encoding = asset.gzipped, "gzip"
    current = request.args.get("v") == asset.version
    response.headers["Cache-Control"] = FOREVER if current else "no-cache"
    response.set_etag(asset.version, weak=True)
    return response.make_conditional(request)
