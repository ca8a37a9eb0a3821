"""What each command loads, which is most of the time that it takes."""

import subprocess
import sys

import pytest

from tests.local_mode import MUNCHABLE

READER = {"numpy", "cv2", "onnxruntime", "pytesseract"}


def packages_loaded_by(line):
    command = [sys.executable, "-X", "importtime", MUNCHABLE, *line.split()]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {row.rpartition("|")[2].strip().partition(".")[0] for row in report.splitlines()}


@pytest.mark.parametrize("line", ["--help", "check --condition milk Butter"])
def test_help_and_check_load_neither_stripe_nor_the_database_nor_a_model(line):
    loaded = packages_loaded_by(line)
    assert "click" in loaded
    assert not loaded & {"stripe", "sqlalchemy", "flask", "onnxruntime", "numpy"}


def test_a_command_loads_no_reader_and_migrations_only_when_they_are_due():
    assert "alembic" in packages_loaded_by("jobs list")
    assert packages_loaded_by("jobs list").isdisjoint({"alembic", *READER})
