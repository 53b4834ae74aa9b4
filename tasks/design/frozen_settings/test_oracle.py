import json

from hypothesis import given, settings
from hypothesis import strategies as st

keys = st.sampled_from(["a", "ab", "b"])
leaves = st.sampled_from([None, 0, "s", [1]])
trees = st.dictionaries(keys, leaves | st.dictionaries(keys, leaves, max_size=2), max_size=3)


def play(module, values, overrides, secret):
    config = module.Settings(values, secret).merged(overrides)
    sections = [config[key] for key in config if isinstance(config[key], module.Settings)]
    return json.dumps([part.export() for part in [config, *sections]])


@settings(max_examples=40, deadline=None)
@given(
    values=trees,
    overrides=trees,
    secret=st.lists(st.sampled_from(["a", "a.b", "ab.a", "b.a"]), max_size=2),
)
def test_merge_then_export(solution, reference, values, overrides, secret):
    assert play(solution, values, overrides, secret) == play(reference, values, overrides, secret)
