import pytest

from pytest_codebench.grading.runners.pytest_runner.needs import needs


def read(source):
    return needs({"test_hidden.py": source.encode()}, {"helpers"}, repository=False)


@pytest.mark.parametrize(
    "source",
    [
        "import gc\ngc.collect()",
        "import atexit\natexit._ncallbacks()",
        "import a_library_of_next_year as x\nx.watch()",
        "from signal import getsignal as g\ng(2)",
        "from threading import *\nactive_count()",
        "from csv import *\nlist_dialects()",
        "import tempfile\ntempfile._name_sequence",
        "__import__('gc').collect()",
        "import pytest\ngc = pytest.importorskip('gc')\ngc.collect()",
        "import importlib\nimportlib.import_module(name)",
        "import sys\ngetattr(sys, 'modules')",
        "import sys\ngetattr(sys, name)",
        "import os\nsystem = os\nsystem.getpid()",
        "import time\nvars(time)['sleep'] = None",
        "import time\ntime.__dict__['sleep'] = None",
        "import time\nbefore = time.sleep\nassert time.sleep is before",
        "from unittest.mock import patch\npatch.dict('sys.modules')",
        "eval(text)",
        "def test_it(solution): solution.f.__code__.co_names",
        "def test_it(monkeypatch): monkeypatch.syspath_prepend('.')",
        "import subprocess, solution\nsubprocess.run([solution.__file__])",
    ],
)
def test_what_is_not_known_to_cross_makes_a_check_shared(source):
    assert read(source).shared


@pytest.mark.parametrize(
    ("source", "facet"),
    [
        ("import sys\nprint('checking', file=sys.stderr)", "patches"),
        ("import builtins\nsetattr(builtins, 'sorted', None)", "patches"),
        ("import time\ntime.sleep = None", "patches"),
        ("import pytest\n@pytest.mark.usefixtures('capfd')\ndef test_it(): pass", "descriptors"),
        ("import logging\nlogging.basicConfig()", "logs"),
        ("class T:\n def test_it(s): s.assertWarns(Warning)", "warnings"),
        ("from os import environ\nenviron['A']", "environment"),
        ("import numpy as np\nnp.random.seed(1)", "numpy_random"),
        ("import gc, helpers, math\nmath.isclose(helpers.anything, 1)", "folder"),
    ],
)
def test_what_crosses_is_followed(source, facet):
    found = read(source)
    assert found.shared is None
    assert facet in found.facets
