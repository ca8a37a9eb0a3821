"""Fetching the models from a stand-in hub on loopback, and loading other exports of them."""

import hashlib
import os
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import onnx
import pytest

from app.core.errors import Refusal
from app.labels.models import NAMES, OFFICIAL, fetch_models, has_models
from app.labels.ocr import ppocr

CONTENTS = b"detector", b"recogniser", "PostProcess:\n  character_dict: [1, '''', é, ~]".encode()
SOURCES = [
    replace(source, sha256=hashlib.sha256(content).hexdigest())
    for source, content in zip(OFFICIAL, CONTENTS, strict=True)
]


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        content = self.server.files.get(self.path)
        self.send_response(200 if content else 403)
        self.send_header("Content-Length", len(content or b""))
        self.send_header("ETag", hashlib.sha256(content or b"").hexdigest())
        self.send_header("X-Repo-Commit", self.path.split("/")[-2])
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.files.get(self.path, b""))

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.files = {
            f"/{source.repository}/resolve/{source.revision}/{source.file}": content
            for source, content in zip(OFFICIAL, CONTENTS, strict=True)
        }
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.shutdown()


def test_the_pinned_files_are_fetched_and_laid_out(hub, tmp_path):
    folder = tmp_path / "models"
    fetch_models(folder, SOURCES, hub.url)
    assert {file.name for file in folder.iterdir()} == set(NAMES)
    assert (folder / "rec.onnx").read_bytes() == b"recogniser"
    assert (folder / "characters.txt").read_text("utf-8") == "1\n'\né\n~"


def test_one_file_with_another_hash_leaves_nothing_behind(hub, tmp_path):
    folder = tmp_path / "models"
    with pytest.raises(Refusal, match="not the pinned file"):
        fetch_models(folder, [*SOURCES[:2], OFFICIAL[2]], hub.url)
    assert list(folder.iterdir()) == []


def test_when_the_hub_refuses_the_command_says_so_in_one_line_and_succeeds(hub, tmp_path):
    hub.files.clear()
    command = [sys.executable, "-c", "from app.cli import main; main()", "models"]
    variables = {**os.environ, "HF_ENDPOINT": hub.url}
    done = subprocess.run(command, env=variables, capture_output=True, text=True, check=True)
    [line] = (done.stdout + done.stderr).splitlines()
    assert line.startswith("Tesseract will read labels")
    assert not has_models(tmp_path / "home" / "models")


def test_an_export_with_other_names_and_inline_weights_is_sped_up_too(models, tmp_path):
    model = onnx.compose.add_prefix(onnx.load(models / "rec.onnx"), "other/")
    inline = [
        onnx.helper.make_node("Constant", [], [t.name], value=t) for t in model.graph.initializer
    ]
    nodes = [*inline, *model.graph.node]
    del model.graph.node[:], model.graph.initializer[:]
    model.graph.node.extend(nodes)
    onnx.save(model, tmp_path / "rec.onnx")
    quick, careful = ppocr.load_recognisers(tmp_path / "rec.onnx", models / "characters.txt")
    assert quick is not careful
    assert len(quick.characters) < 1000


def test_an_export_that_a_rewrite_would_spoil_runs_as_it_is(models, monkeypatch, caplog):
    monkeypatch.setattr("app.labels.ocr.networks.WEIGHT_LIMIT", 0.4)
    quick, careful = ppocr.load_recognisers(models / "rec.onnx", models / "characters.txt")
    assert quick is careful
    assert "cannot be sped up" in caplog.text
