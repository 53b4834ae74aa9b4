"""A streamed key is the plain one, or users would pay again for their agents' stored turns."""

from types import MappingProxyType

from hypothesis import example, given, settings
from hypothesis import strategies as st

from pytest_codebench.records import Message
from pytest_codebench.store import content_key, streamed_key


@settings(deadline=None, database=None)
@given(st.dictionaries(st.text(), st.binary()))
@example({})
# Names that JSON escapes, that start one another, and that UTF-16 would sort the other way round.
@example(
    dict.fromkeys(['a"b', "a\n", "a/b", "a.b", "a", "B", "é", "\U0001f600", "\uffff"], b"\xff")
)
def test_a_streamed_key_is_that_of_the_whole_dict(files):
    identity = {"timeout": 900.0, "agent": "run", "hosts": None}
    rest = {"Z": "1", "A": "2"}, ["digest", None], ()
    messages = [Message("user", "Do it.")]
    streamed = streamed_key(identity, (MappingProxyType(files), *rest), messages, 0)
    assert streamed == content_key(identity, (files, *rest), messages, 0)
