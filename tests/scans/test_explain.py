from hypothesis import given
from hypothesis import strategies as st

from app.diet.conditions import Condition
from app.diet.verdicts import Finding, Verdict, worst
from app.scans.explain import marked, reasons

TEXT = "Rice, butter, salt"
edges = st.integers(0, len(TEXT))
spans = st.tuples(edges, edges).map(sorted).map(tuple)
faults = st.builds(Finding, st.none(), st.sampled_from(Verdict), st.just(""), st.just(""), spans)


@given(st.lists(faults, max_size=5))
def test_marking_keeps_the_whole_text_and_gives_each_letter_its_worst_finding(findings):
    letters = [(letter, mark) for piece, mark in marked(TEXT, findings) for letter in piece]

    assert "".join(letter for letter, _ in letters) == TEXT
    for at, (_, mark) in enumerate(letters):
        assert (mark or "clear") == worst(f.verdict for f in findings if at in range(*f.span))


def test_each_reason_is_said_once_with_the_worst_first():
    findings = [
        Finding(need, Verdict.UNKNOWN, word, "Not recognised.", None)
        for word in ("zorp", "blix")
        for need in (Condition.MILK, None)
    ]
    findings.append(Finding(Condition.MILK, Verdict.AVOID, "butter", "It is milk.", None))

    assert reasons(findings) == (
        [("avoid", "butter", "It is milk.", "Milk")],
        [("unknown", "zorp, blix", "Not recognised.", "Milk, Avoid list")],
    )


def test_underscores_for_emphasis_are_not_shown():
    finding = Finding(Condition.MILK, Verdict.AVOID, "milk", "", (7, 11))
    assert marked("Rice, _milk_.", [finding]) == [("Rice, ", None), ("milk", "avoid"), (".", None)]
