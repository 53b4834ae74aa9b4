import unittest
import solution

class RomanTest(unittest.TestCase):
    def test_values(self):
        for n, want in [(4, "IV"), (1994, "MCMXCIV"), (58, "LVIII")]:
            self.assertEqual(solution.to_roman(n), want)

    def test_range(self):
        with self.assertRaises(ValueError):
            solution.to_roman(4000)

    def test_type(self):
        with self.assertRaises(TypeError):
            solution.to_roman("4")
