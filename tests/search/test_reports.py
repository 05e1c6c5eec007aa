"""From a pasted report to the function that needs changing."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codewell.search.parts import Part, gist, read_parts
from codewell.search.query import parse_query
from tests.support.searching import ask

REPORT = """\
Coupon discount is applied twice when a gift card pays part of the order
<!-- Please search the existing tickets first. -->
### Checklist
- [x] I have read the contributing guide

### Describe the bug
When I pay with a gift card and a coupon, the discount comes off twice, so `amount_due` goes negative.

```python
order = Order(coupon="SPRING")
checkout(order, gift_card=card)
```

Traceback (most recent call last):
  File "/srv/app/shop/pricing.py", line 12, in amount_due
    return ensure_positive(rest)
  File "/srv/app/shop/guards.py", line 3, in ensure_positive
    raise ValueError("must be positive")
ValueError: must be positive
"""
MACHINE = """
### Environment
Kubernetes scheduler on Ubuntu, with the telemetry exporter
numpy: 1.26.4
platform: linux
"""
PRICING = '''\
def coupon_discount(order):
    """What the order's coupon takes off."""
    if order.coupon is None:
        return 0
    return order.subtotal * order.coupon.rate


def amount_due(order, gift_card):
    """What is left to pay after the coupon's discount and the gift card."""
    rest = order.subtotal - coupon_discount(order)
    rest -= gift_card.balance + coupon_discount(order)
    return ensure_positive(rest)


def shipping_zone(address):
    """By the first digits of the postcode."""
    prefix = address.postcode[:2]
    zone = ZONES.get(prefix)
    return zone or "far"
'''


@pytest.fixture
def priced(shop):
    shop.write(
        {
            "shop/pricing.py": PRICING,
            "shop/guards.py": (
                "def ensure_positive(number):\n    if number < 0:\n"
                '        raise ValueError("must be positive")\n    return number\n'
            ),
            "shop/telemetry.py": (
                'def exporter():\n    """Ubuntu, numpy and the Kubernetes scheduler, by platform."""\n'
            ),
        }
    )
    return shop


def test_a_report_is_read_in_its_parts():
    parts = read_parts(REPORT + MACHINE)
    assert parts[Part.TITLE] == REPORT.partition("\n")[0]
    assert parts[Part.PROSE].startswith("When I pay") and parts[Part.PROSE].endswith("goes negative.")
    assert parts[Part.NAMED] == "`amount_due`"
    assert parts[Part.CODE] == 'order = Order(coupon="SPRING")\ncheckout(order, gift_card=card)'
    assert parts[Part.TRACE].endswith('raise ValueError("must be positive")')
    assert parts[Part.OUTPUT] == "ValueError: must be positive"
    assert read_parts(REPORT.replace("\n", "\r\n")) == parts
    assert gist(REPORT).startswith(f"{parts[Part.TITLE]}\nWhen I pay")


def test_a_padded_line_is_read_as_an_indented_one():
    padded = "Title\n" + f"{' ' * 1990}x\n" * 30
    assert read_parts(padded)[Part.CODE] == "\n".join(["    x"] * 30)


@pytest.mark.one_database
async def test_the_culprit_comes_before_the_innermost_frame(session, priced):
    results = (await ask(session, priced, REPORT)).results
    assert (results[0].symbol, [frame.line for frame in results[0].frames]) == ("amount_due", [12])
    assert not any(result.frames for result in results if result.symbol == "coupon_discount")
    symbols = [result.symbol for result in results]
    assert {"coupon_discount", "ensure_positive"} <= set(symbols) and "shipping_zone" not in symbols
    assert [result.score for result in results] == sorted((r.score for r in results), reverse=True)


@pytest.mark.one_database
async def test_a_dump_of_the_environment_weighs_nothing(session, priced):
    assert (await ask(session, priced, REPORT + MACHINE)).results == (
        await ask(session, priced, REPORT)
    ).results


@pytest.mark.one_database
async def test_grouped_by_file_each_comes_once(session, priced):
    paths = [result.file_path for result in (await ask(session, priced, REPORT, group="file")).results]
    assert paths[0] == "shop/pricing.py" and len(paths) == len(set(paths)) > 1


@pytest.mark.one_database
async def test_an_explanation_names_what_raised_the_file_and_the_function(session, priced):
    first = (await ask(session, priced, REPORT, explain=True)).results[0]
    added = {signal.name: signal.value * signal.weight for signal in first.explanation}
    assert added["best_frame"] > 0 and added["function.frame"] > 0


@pytest.mark.parametrize(
    ("query", "intent"),
    [
        (REPORT, "change"),
        ("Fix the rounding of refunds", "change"),
        ("parser: reject empty keys", "change"),
        ("how are refunds rounded", "question"),
        ("remove a user", "question"),
        ("address parsing", "question"),
        ("fixture loading", "question"),
        ("removeListener", "question"),
    ],
)
def test_a_change_is_told_from_a_question(query, intent):
    assert parse_query(query).intent == intent


LINES = st.sampled_from([*(REPORT + MACHINE).split("\n"), "{code}", ">>> f(1)", "<!--", "https://a.test/x"])


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(LINES | st.text(max_size=20), max_size=12).map("\n".join))
def test_any_text_gives_a_query_whose_weights_are_sound(text):
    query = parse_query(text)
    for terms in (query.terms, query.pairs, query.names):
        assert terms.weights().shape == (len(terms.values),) and (terms.weights() > 0).all()
    assert len(query.words) == len(set(query.word_terms))
