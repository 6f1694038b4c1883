from itertools import product

import pytest

from vmao.grounding.claims import ground
from vmao.schema.errors import ToolError
from vmao.schema.evidence import Citation, Claim, Evidence
from vmao.schema.submissions import DraftClaim
from vmao.tools.calculate import calculate
from vmao.tools.tool import tool

SALES = Evidence(source="a.pdf", heading="In millions", text="Sales ..... 23,601 16,434\nTax rate 21%")
DEBT = Evidence(source="b.txt", text="Debt is $1.5 billion and leases are $300 million.")
CLAIM = Claim(id="c0123abcd", kind="quoted", text="It has 150 stores.")


def run(expression, *cited):
    return call(expression, *cited).evidence


def call(expression, *cited):
    cited = cited or (SALES, DEBT, CLAIM)
    citations = [{"id": i.id, "quote": i.text.replace(" .....", "") if i.kind != "calculation" else ""} for i in cited]
    arguments = {"expression": expression, "citations": citations}
    return tool(calculate).run(arguments, {item.id: item for item in cited})


def holds(text, result):
    return isinstance(ground(DraftClaim(text=text, citations=[Citation(id=result.id)]), {result.id: result}), Claim)


def test_each_named_result_stands_alone_on_the_sources_own_spans():
    change, growth = run("change = 23601 - 16434\ngrowth = change / 16434 * 100")

    assert (change.text, growth.text) == ("change = 7167", "growth = 43.6108068638")
    assert growth.expression == "(23601 - 16434) / 16434 * 100"
    assert growth.inputs == (Citation(id=SALES.id, quote=SALES.text),)
    assert holds("Sales rose $7.2 billion.", change)
    assert not holds("Sales rose $7.2 million.", change)
    assert holds("Sales rose 43.6%.", growth)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("16,434 − 23,601", "-7167"),
        ("23601 / 3 * 3", "23601"),
        ("23601 × (1 - 21%)", "18644.79"),
        ("23601 * 0.21", "4956.21"),
        ("(23601 / 16434) ^ (1 / 2) - 1", "0.198377264737"),
        ("avg(23601, 16434) + max(150, 1) - abs(-150)", "20017.5"),
        ("round(23601 / 150, 1)", "157.3"),
        ("1500 + 300", "1800"),
        ("1.5 + 0.3", "1.8"),
    ],
)
def test_arithmetic_is_exact(expression, value):
    assert run(expression)[0].text == f"result = {value}"


def test_a_scale_carries_over_from_operands_that_were_written_in_another():
    (total,) = run("1500 + 300")

    assert holds("It owes $1.8 billion.", total)
    assert not holds("It owes $1,800 billion.", total)


@pytest.mark.parametrize("operand", ["growth", "43.6108068638", "43.61"])
def test_a_calculation_may_rest_on_another(operand):
    (growth,) = run("growth = (23601 / 16434 - 1) * 100")

    (half,) = run(f"half = {operand} / 2", growth)

    assert half.inputs == (Citation(id=growth.id, quote=growth.text),)
    assert holds("Half is 21.8%.", half)


def test_a_sum_that_the_user_asks_takes_its_operands_from_the_question():
    words = Evidence(kind="user", source="the question", text="What is 12*10+7?")

    assert run("12*10+7", words)[0].text == "result = 127"


def test_one_bad_line_loses_only_itself_and_what_uses_it():
    result = call("a = 150 * 2; b = 987 + 150; c = b / 2; d = a / 3")

    assert [item.text for item in result.evidence] == ["a = 300", "d = 100"]
    assert result.note.count("The operand 987 is not in the citations") == 2


def test_names_cannot_grow_a_formula_without_end():
    result = call("a = 150 + 150" + "; a = a + a" * 19)

    assert "in steps" in result.note
    assert max(len(item.expression) for item in result.evidence) <= 2_000


@pytest.mark.parametrize("signs", list(product("+-", repeat=3)))
def test_no_sum_of_cited_figures_is_taken_for_a_constant(signs):
    rest, total = run("rest = 1500 {} 300; total = 23601 {} 16434 {} rest".format(*signs))

    assert (len(rest.inputs), len(total.inputs)) == (1, 2)


def test_a_results_name_supports_no_figure():
    (result,) = run("売上987 = 150 * 2")

    assert not holds("Sales were 987.", result)


@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        ("23602 - 16434", "operand 23602 is not in the citations"),
        ("23600 - 16434", "operand 23600 is not in the citations"),
        ("12*10+7", "constants alone"),
        ("150 * 0 + 12*10+7", "constants alone"),
        ("150 / 150 * 12 * 11", "constants alone"),
        ("1.5 + 300", "different scales"),
        ("150 / (150 - 150)", "divides by zero"),
        ("sqrt(-150)", "no real value"),
        ("sqrt(150, 2)", "number of arguments"),
        ("150 ** 10 ** 10", "exponent"),
        ("150 ^ 1000", "too large"),
        ("round(150, 1000000000)", "too large"),
        ("__import__('os')", "not an earlier result"),
        ("(150).real", "no meaning"),
        ("150 // 2", "no meaning"),
        ("0x96", "no meaning"),
        ("abs", "no meaning"),
        ("150 +", "not a formula"),
        ("(" * 500 + "150" + ")" * 500, "not a formula"),
        ("-" * 500 + "150", "too deep"),
        ("150;" * 21, "1 to 20 formulas"),
        ("", "1 to 20 formulas"),
        ("a.b = 150", "can't name a result"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_calculation_is_refused_with_its_cause(expression, reason):
    with pytest.raises(ToolError, match=reason):
        run(expression)


def test_a_difference_of_percents_is_not_labelled_a_percent():
    rates = Evidence(source="c.txt", text="The margin was 8.5%, and 8.8% before.")
    change, mean = run("change = 8.5 - 8.8; middle = avg(8.5, 8.8)", rates)

    assert (change.heading, mean.heading) == ("Difference of figures in percent", "Result in percent")
    assert run("8.5 / 8.8 * 100 - 100", rates)[0].heading == "Result in percent"
    assert holds("It fell 0.3 percentage points.", change)
    assert not holds("It fell 30 percentage points.", change)
