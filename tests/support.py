"""What a test may need from the machine, and what happens when it is missing."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
REAL_DATA = Path(os.environ.get("MUNCHABLE_TEST_DATA", ROOT.parent / "shared" / "data"))


def missing(what):
    """Skip for want of a program. CI installs them all, so there it is a failure."""
    if os.environ.get("CI"):
        pytest.fail(f"{what} is missing, and nothing may skip in CI")
    pytest.skip(f"{what} is missing")


def program(*names):
    """The path of the first of these programs that is installed."""
    return next(filter(None, map(shutil.which, names)), None) or missing(names[0])


def real_data(relative):
    """A file of real photos or products, which are not ours to commit."""
    path = REAL_DATA / relative
    if not path.exists():
        pytest.skip(f"no real data at {path}; set MUNCHABLE_TEST_DATA")
    return path
