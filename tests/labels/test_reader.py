"""The reader as the app and the command use it."""

import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner
from pytesseract import pytesseract

from app.contributions.commands import read_label
from app.contributions.reader import read_photo
from app.contributions.slots import NICENESS
from app.core.errors import Refusal
from app.labels import photo
from app.labels.models import NAMES
from app.labels.ocr.tesseract import Tesseract
from app.labels.render import render_label
from tests.support import program

LABEL = render_label("Rice, salt. May contain milk.")


def test_a_burst_is_told_busy_at_once_and_the_slot_comes_back(tesseract, configure, monkeypatch):
    configure(MUNCHABLE_OCR_SLOTS=1)
    started, go_on, decode = threading.Event(), threading.Event(), photo.decode
    monkeypatch.setattr(
        photo, "decode", lambda data: (started.set(), go_on.wait(), decode(data))[2]
    )
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(read_photo, b"not a photo")
        started.wait()
        try:
            with pytest.raises(Refusal) as second:
                read_photo(LABEL)
        finally:
            go_on.set()
    assert (second.value.error, second.value.status) == ("busy", 503)
    assert first.exception().error == "not_an_image"
    assert read_photo(LABEL).confident


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux gives each thread a priority")
def test_a_read_gives_way_to_requests(monkeypatch):
    def note_priority(_):
        seen.append(os.nice(0))
        raise Refusal("not_an_image", "Seen.")

    seen, usual = [], os.nice(0)
    monkeypatch.setattr(photo, "decode", note_priority)
    with pytest.raises(Refusal):
        read_photo(LABEL)
    assert (seen, os.nice(0)) == ([min(19, usual + NICENESS)], usual)


@pytest.mark.parametrize(("files", "said"), [((), "No PP-OCR models"), (NAMES, "unusable")])
def test_without_usable_models_tesseract_reads_and_says_so_once(
    configure, tmp_path, caplog, files, said
):
    program("tesseract")
    for name in files:
        (tmp_path / name).write_text("something else")
    configure(MUNCHABLE_OCR_MODELS=tmp_path)
    assert read_photo(LABEL) == read_photo(LABEL)
    assert caplog.text.count(said) == 1


def test_with_no_reader_at_all_the_message_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setattr(pytesseract, "tesseract_cmd", str(tmp_path / "tesseract"))
    with pytest.raises(Refusal, match="install Tesseract"):
        Tesseract()


def test_tesseract_makes_do_with_the_languages_that_are_installed(configure, tmp_path, monkeypatch):
    program("tesseract")
    monkeypatch.setattr(pytesseract, "get_languages", lambda: ["eng"])
    configure(MUNCHABLE_OCR_MODELS=tmp_path)
    assert read_photo(render_label("Zutaten: Reis, Zucker, Salz.")).text == "Reis, Zucker, Salz."


def test_importing_the_reader_loads_no_image_library():
    code = "import sys, app.contributions.commands; print({'numpy', 'cv2', 'PIL'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_command_answers_for_each_photo_in_order(pp_ocr, tmp_path):
    (tmp_path / "label.txt").write_bytes(LABEL)
    (tmp_path / "notes.jpg").write_text("rice")
    files = [str(tmp_path / name) for name in ("notes.jpg", "label.txt", "absent.jpg")]
    result = CliRunner().invoke(read_label, [*files, "--json"])
    first, second, third = map(json.loads, result.stdout.splitlines())
    assert (first["file"], first["error"], third["error"]) == (
        files[0],
        "not_an_image",
        "unreadable_file",
    )
    assert second == {
        "file": files[1],
        "text": "Rice, salt. May contain milk.",
        "ingredients": "Rice, salt.",
        "contains": "",
        "mayContain": "May contain milk.",
        "confidence": pytest.approx(1, abs=0.1),
        "confident": True,
        "advice": [],
    }
    assert result.exit_code == 0


def test_the_command_fails_when_it_could_read_nothing(tmp_path):
    result = CliRunner().invoke(read_label, [str(tmp_path / "absent.jpg")])
    assert "No such file" in result.stdout
    assert result.exception.error == "nothing_read"
