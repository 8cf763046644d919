import unittest

from orchard import harvest


class Yields(unittest.TestCase):
    @unittest.skip("needs the frost table")
    def test_frost(self):
        pass


for name in harvest.KILOS:
    for count in (1, 5, 18, 40, 250):
        setattr(Yields, f"test_{name}_{count}_trees", lambda self, v=name, n=count: self.assertGreaterEqual(harvest.crates(v, n), 0))


class Paperwork(unittest.TestCase):
    def test_tag_columns(self):
        self.assertEqual(harvest.tag("perry", 4), "perry     row 4")

    def test_weekend_picker(self):
        self.assertEqual(harvest.picker({"mon": "ilse"}, "sat"), "Nobody")
