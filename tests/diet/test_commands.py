import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from app.diet.commands import check


def run(*arguments, **options):
    return CliRunner().invoke(check, arguments, **options)


def test_check_gives_the_worst_verdict_and_its_findings():
    result = run("--condition", "eggs", "--condition", "Milk", "Rice, whey.", "--json")
    answer = json.loads(result.stdout)
    assert answer["verdict"] == "avoid"
    assert [(f["condition"], f["ingredient"]) for f in answer["findings"]] == [("milk", "whey")]


def test_check_explains_itself_to_people():
    assert run("--condition", "milk", "Rice, whey.").stdout == (
        "avoid\n  milk, avoid: whey: This is milk, or is made from it.\n"
    )


def test_an_empty_text_is_unknown():
    assert json.loads(run("--condition", "ibs", "", "--json").stdout)["verdict"] == "unknown"


def test_a_batch_is_answered_line_by_line_however_it_was_saved(tmp_path):
    lines = [
        '{"text": "Blé", "conditions": ["coeliac", "milk"]}',
        "",
        '{"text": null, "conditions": "eggs"}',
    ]
    path = tmp_path / "batch.jsonl"
    path.write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    assert list(map(json.loads, run("--batch", str(path), "--json").stdout.splitlines())) == [
        {"verdicts": {"coeliac": "avoid", "milk": "clear"}},
        {"verdicts": {"eggs": "unknown"}},
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"Rice, salt", "line 1: This is not JSON"),
        (b'{"text": "Rice"}', 'line 1: Each line needs "text"'),
        (b'{"text": "Rice", "conditions": ["keto"]}', "line 1: 'keto' is not a condition"),
        ('{"text": "Blé"}'.encode("latin-1"), "not UTF-8"),
    ],
)
def test_a_bad_batch_line_is_refused_with_its_cause(line, cause):
    assert cause in run("--batch", "-", input=line).exception.message


@pytest.mark.parametrize(
    ("text", "cause"), [("rice, " * 2000, "10,000 characters"), ("(" * 11, "10 levels")]
)
def test_a_text_past_the_limits_is_refused(text, cause):
    assert cause in run("--condition", "milk", text).exception.message


@pytest.mark.parametrize(
    "arguments", [("Rice",), ("--condition", "milk"), ("--batch", "-", "Rice")]
)
def test_check_needs_one_of_its_two_forms(arguments):
    assert run(*arguments).exit_code == 2


def test_check_loads_neither_stripe_nor_the_database_nor_a_model():
    code = (
        "import sys; from app.cli import munchable;"
        "munchable(['check', '--condition', 'milk', 'Whey'], standalone_mode=False);"
        "print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    heavy = {"flask", "sqlalchemy", "pydantic", "stripe", "onnxruntime", "numpy"}
    assert loaded.stdout.startswith("avoid")
    assert heavy.isdisjoint(loaded.stdout.split())
