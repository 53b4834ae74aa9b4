import sys
import unittest
import solution

class Names(unittest.TestCase):
    def test_forward(self):
        self.assertEqual(solution.base_name("a/b"), "b")

    @unittest.skipUnless(sys.platform == "win32", "Windows only")
    def test_backward(self):
        self.assertEqual(solution.base_name("a\\b"), "b")
