from hypothesis import given, settings
from hypothesis import strategies as st

from app.diet.conditions import Condition
from app.diet.verdicts import Evidence, Needs, assess, assess_each

PARTS = ["wheat flour", "gluten-free oats", "milk (2%)", "onion", "qzxvk", "may contain nuts"]
texts = st.lists(st.sampled_from(PARTS), max_size=5).map(", ".join)
needs = st.builds(
    Needs,
    st.lists(st.sampled_from(Condition), max_size=6, unique=True).map(tuple),
    st.sampled_from([(), ("onion",)]),
)


@settings(max_examples=40)
@given(texts, texts, st.lists(needs, min_size=2, max_size=4))
def test_each_person_in_a_household_gets_the_answer_that_they_would_get_alone(text, other, people):
    evidence = Evidence(text, (other,), ("en:milk",))
    assert assess_each(evidence, people) == [assess(evidence, one) for one in people]
