import subprocess
import sys

import pytest

from app.core.errors import Refusal
from app.core.production import refuse_unfit
from app.core.settings import settings
from tests.production.deployment import clean_environment
from tests.support import ROOT

FIVE = {
    "DATABASE_URL": "postgresql://munchable@127.0.0.1/munchable",
    "REDIS_URL": "redis://127.0.0.1",
    "SECRET_KEY": "k" * 32,
    "STRIPE_SECRET_KEY": "sk_test_x",
    "STRIPE_WEBHOOK_SECRET": "whsec_x",
}
LIVE = {
    **FIVE,
    "STRIPE_SECRET_KEY": "sk_live_x",
    "SMTP_URL": "smtps://mail.example.com",
    "MUNCHABLE_BASE_URL": "https://example.com",
    "MUNCHABLE_MAIL_FROM": "hello@example.com",
}


def python(code, **variables):
    env = clean_environment(**variables)
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=env, cwd=ROOT, capture_output=True, text=True)


def test_with_no_settings_it_names_all_five_in_one_line():
    done = python("import wsgi")
    assert done.returncode == 1
    assert done.stderr == f"munchable: Production needs {', '.join(FIVE)}.\n"


def test_five_settings_start_it_with_no_sandbox_demo_or_movable_clock(tmp_path):
    done = python(
        """
import sys, time, wsgi, jobs.commands, app.admin.commands.jobs, app.admin.commands.database
from app.core import clock
print([name for name in sys.modules if name.startswith(("sandbox", "app.local."))])
print([rule for rule in wsgi.app.url_map.iter_rules() if "sandbox" in rule.rule])
print(clock.source is time.time, wsgi.app.config["SESSION_COOKIE_SECURE"])
""",
        **FIVE,
        MUNCHABLE_HOME=tmp_path,
    )
    assert done.stdout.splitlines() == ["[]", "[]", "True True"], done.stderr


def test_a_live_key_names_everything_else_that_real_customers_need(configure):
    configure(**{**FIVE, "STRIPE_SECRET_KEY": "rk_live_x", "SECRET_KEY": "short"})
    with pytest.raises(Refusal) as refused:
        refuse_unfit(settings())
    for name in ("SMTP_URL", "MUNCHABLE_BASE_URL", "MUNCHABLE_MAIL_FROM", "SECRET_KEY"):
        assert name in refused.value.message


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "sqlite:///munchable.db"),
        ("DATABASE_URL", "host=db password=hunter2"),
        ("REDIS_URL", "localhost:6379"),
        ("SMTP_URL", "smtp://[hunter2"),
        ("MUNCHABLE_BASE_URL", "http://example.com"),
        ("MUNCHABLE_STRIPE_API_BASE", "http://127.0.0.1:1"),
    ],
)
def test_an_unfit_setting_is_named_and_not_quoted(configure, name, value):
    configure(**LIVE)
    refuse_unfit(settings())
    configure(**{name: value})
    with pytest.raises(Refusal, match=name) as refused:
        refuse_unfit(settings())
    assert value not in refused.value.message
