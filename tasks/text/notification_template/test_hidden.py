from datetime import date

import pytest

CONTEXT = {"a": "{b}", "zero": 0, "none": None, "Day_1": date(2024, 5, 6), "d": {"e": {"f": 1}}}


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("", ""),
        ("x\n{a}", "x\n{b}"),
        ("{{{zero}}}{{a}}", "{0}{a}"),
        ("{{{{", "{{"),
        ("<{none}>", "<>"),
        ("{Day_1.year}/{d.e.f}", "2024/1"),
        ("{zero|x}{none|y}{gone|a|b\n}{gone|}", "0ya|b\n"),
        ("{d.items|no}{none.x|!}{Day_1.x.y|?}", "no!?"),
        ("{?a}1{?zero}2{/}3{/}4", "134"),
        ("{!gone}1{/}{!a}2{/}{!none}3{/}", "13"),
        ("{?gone}{gone}{?a}1{/}{!zero}2{/}{{{/}.", "."),
    ],
)
def test_fills(solution, template, text):
    assert solution.fill(template, CONTEXT) == text


@pytest.mark.parametrize("path", ["d.e.x", "Day_1.x", "none.x"])
def test_missing(solution, path):
    with pytest.raises(solution.TemplateError) as caught:
        solution.fill("{" + path + "}", CONTEXT)
    assert isinstance(caught.value, ValueError)
    assert caught.value.args == (path,)


@pytest.mark.parametrize(
    "template",
    [
        "{",
        "}",
        "{}",
        "{ a}",
        "{a.}",
        "{0}",
        "{aé}",
        "{a\n}",
        "{a|{b}}",
        "{/}",
        "{?a}",
        "{/}{?a}",
        "{?a|b}{/}",
        "{?zero}{}{/}",
        "{gone}}",
    ],
)
def test_malformed(solution, template):
    with pytest.raises(solution.TemplateError) as caught:
        solution.fill(template, CONTEXT)
    assert caught.value.args == (template,)


def test_skipped_sections_look_nothing_up(solution):
    reads = []

    class Order:
        @property
        def total(self):
            reads.append("total")

    assert solution.fill("{?no}{?order.total}{/}{order.total}{/}", {"order": Order()}) == ""
    assert not reads


def test_underscore_is_part_of_the_syntax(solution):
    with pytest.raises(solution.TemplateError):
        solution.fill("{Day_1._nothing}", CONTEXT)
