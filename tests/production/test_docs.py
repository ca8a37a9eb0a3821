import re

import click

from app.cli import munchable
from app.core.settings import PREFIX, Settings
from jobs.schedule import all_jobs
from tests.support import ROOT

PAGE = (ROOT / "docs" / "settings.md").read_text()


def test_the_settings_page_lists_exactly_the_variables_that_exist():
    real = {field.alias or PREFIX + name.upper() for name, field in Settings.model_fields.items()}
    assert set(re.findall(r"`([A-Z]+(?:_[A-Z]+)+)`", PAGE)) == real


def test_it_lists_every_command_and_job():
    names = [job.name for job in all_jobs()]
    context = click.Context(munchable)
    for name in munchable.list_commands(context):
        inner = getattr(munchable.get_command(context, name), "commands", None)
        names += [f"{name} {each}" for each in inner] if inner else [name]
    assert [name for name in names if not re.search(f"`{name}[` ]", PAGE)] == []
