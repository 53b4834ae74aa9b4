from solution import Doubler


import unittest
class DoublerTest(unittest.TestCase):
    def test_three(self):
        self.assertEqual(Doubler().double(3), 6)
