from solution import double


import unittest
class TestCases(unittest.TestCase):
    def test_three(self):
        self.assertEqual(double(3), 6)
