"""The ground of each public 3D level, held against its raw triangles."""

import unittest

from checked import MOST_FALSE, MOST_MISSING, CheckedTest
from programs import public_data
from public_levels import LEVELS, public_world

DATA = public_data()
# The tower's walkways are all 1 m wide, which leaves a strip of 20 cm at this radius. The 8 mm that
# Wend keeps from each wall are 8% of that.
MOST_MISSING_OF = {"three-pathfinding/tower-big.meshopt.glb": 0.13}


class Public(CheckedTest):
    def test_little_is_missing_and_next_to_nothing_is_false(self):
        for name in LEVELS:
            with self.subTest(name):
                figures, = self.check(public_world(DATA, name), 0.4, samples=2000)
                self.assert_under(figures, missing=MOST_MISSING_OF.get(name, MOST_MISSING),
                                  lost=MOST_MISSING / 2, false=MOST_FALSE)

    def test_every_level_is_listed(self):
        files = {f"{path.parent.name}/{path.name}" for path in DATA.glob("mesh/*/*")}
        navmeshes = {name for name in files if "navmesh" in name or ".nav." in name}
        self.assertEqual({name for name in files - navmeshes if not name.endswith(".txt")},
                         set(LEVELS))


if __name__ == "__main__":
    unittest.main()
