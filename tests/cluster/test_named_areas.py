"""A cluster that the first release made on a Tiled map, whose named area is now a sensor."""

import json
import shutil
import unittest
from pathlib import Path

from nodes import ClusterTest

# The first release made these files. Never remake them.
FIXTURE = Path(__file__).resolve().parents[1] / "store" / "version-1-tiled"


class NamedAreas(ClusterTest):
    columns = 1

    def test_it_starts_on_the_same_map_and_on_no_other(self):
        self.stop_node(self.add_node())
        self.nats.store(json.loads((FIXTURE / "bucket.json").read_text()))
        shutil.copy(FIXTURE / "inn.tmx", self.folder)
        self.write("other.tmx", (FIXTURE / "inn.tmx").read_text().replace('x="55"', 'x="56"'))
        result = self.run_program(*self.serve_arguments("other.tmx"), status=2)
        self.assertIn("this level differs", result.stderr)
        self.assertIn("an earlier release made this cluster", self.add_node(world="inn.tmx").log())


if __name__ == "__main__":
    unittest.main()
