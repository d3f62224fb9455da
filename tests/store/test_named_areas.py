"""A database that the first release made on a Tiled map, whose named area is now a sensor."""

import shutil
import unittest
from pathlib import Path

from servers import StoreTest

# The first release made these files. Never remake them.
FIXTURE = Path(__file__).resolve().parent / "version-1-tiled"


class NamedAreas(StoreTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(FIXTURE, self.folder, dirs_exist_ok=True)
        self.write("world.json", {"ground": [{"grid": "inn.tmx"}]})

    def test_it_opens_with_its_edits_and_gains_the_sensor(self):
        for _ in range(2):
            self.serve(world="world.json")
            self.assertLessEqual({"crate", "porch"}, set(self.objects()))
            self.stop(self.server)

    def test_any_other_change_is_still_refused(self):
        self.write("inn.tmx", (FIXTURE / "inn.tmx").read_text().replace('x="55"', 'x="56"'))
        self.refuse_to_serve("the world has changed", '"#1"')


if __name__ == "__main__":
    unittest.main()
