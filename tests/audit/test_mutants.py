import ast
import inspect
import textwrap

import libcst as cst

from pytest_codebench.audit import mutants as module
from pytest_codebench.audit.hardening.omissions import OMISSIONS
from pytest_codebench.audit.mutants import MUTMUT, mutants

SOURCE = '''\
def f(a, b):
    """Words."""
    if (a > 1) and not (b):  # déjà
        raise ValueError("no")
    é = max(
        a,
        b,
    ); c = -(1)
    return é or c
'''


def test_splicing_a_line_gives_what_rebuilding_the_tree_does():
    for source in SOURCE, inspect.getsource(textwrap.dedent):
        tree = cst.parse_module(source)
        rebuilt = [
            tree.deep_replace(node, changed).code
            for node, _, _ in module._walk(tree, "", False)
            for kind, _, operator in MUTMUT + OMISSIONS
            if isinstance(node, kind)
            for changed in operator(node)
        ]
        assert [m.source() for m in mutants("f.py", source, None, MUTMUT + OMISSIONS)] == rebuilt


def test_ids_are_distinct_and_outlive_edits_elsewhere():
    ids = [mutant.id for mutant in mutants("f.py", SOURCE, None)]
    assert len(set(ids)) == len(ids)
    assert [m.id for m in mutants("f.py", f"import os\n\n\n{SOURCE}", None)] == ids


def test_messages_are_named_apart_and_docstrings_are_left():
    found = mutants("f.py", SOURCE, {2, 4})
    assert {mutant.operator for mutant in found} == {"message"}
    raised = {ast.unparse(ast.parse(m.source()).body[0].body[1].body[0]) for m in found}
    assert raised == {f"raise ValueError({text})" for text in ("None", "'XXnoXX'", "'NO'")}
