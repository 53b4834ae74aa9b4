from xml.etree import ElementTree

from hypothesis import given, settings
from hypothesis import strategies as st

name = st.sampled_from(["a", "é"])
status = st.sampled_from(["passed", "failed", "error", "skipped"])
text = st.text('ab "\n\té', max_size=3)
calls = st.lists(st.tuples(name, name, status, st.integers(0, 5000), text, text), max_size=5)


def filled(module, calls):
    report = module.Report()
    for call in calls:
        report.record(*call)
    return report


def content(report):
    root = ElementTree.fromstring(report.to_xml().encode())
    return [(node.tag, node.attrib, node.text or "", len(node)) for node in root.iter()]


@settings(max_examples=40)
@given(first=calls, second=calls)
def test_a_sum_is_the_calls_in_sequence(solution, reference, first, second):
    both = filled(solution, first) + filled(solution, second)
    assert content(both) == content(filled(reference, first + second))
