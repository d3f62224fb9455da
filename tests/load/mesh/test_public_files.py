"""Every public 3D level is read, with the triangles that it holds."""

import unittest

from programs import public_data
from soups import SoupTest

FOLDER = public_data() / "mesh"


class PublicFiles(SoupTest):
    def test_each_file_reads(self):
        paths = [path for path in FOLDER.glob("*/*") if path.suffix != ".txt"]
        self.assertGreater(len(paths), 10)
        for path in paths:
            with self.subTest(path.name):
                count = len(self.read(path))
                if path.suffix == ".obj":
                    rows = [line.split() for line in path.read_text().splitlines()]
                    self.assertEqual(count, sum(len(row) - 3 for row in rows if row[:1] == ["f"]))

    def test_office_in_inches_with_z_up_is_one_storey(self):
        triangles = self.read(FOLDER / "gazebo/osrf_first_office.dae")
        heights = [y for corners in triangles for _, y, _ in corners]
        self.assertTrue(2500 < max(heights) - min(heights) < 6000)


if __name__ == "__main__":
    unittest.main()
