import unittest
import pytest

def test_words(solution):
    assert solution.initials("ada king") == "AK"

@pytest.mark.skip(reason="hyphens are undecided")
def test_hyphen(solution):
    assert solution.initials("jean-luc") == "JL"

@pytest.mark.parametrize("name, want", [("x", "X"), pytest.param("van gogh", "G", marks=pytest.mark.xfail(reason="particles"))])
def test_more(solution, name, want):
    assert solution.initials(name) == want

class Later(unittest.TestCase):
    @unittest.skip("not specified")
    def test_none(self):
        self.fail()
