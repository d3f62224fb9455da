"""A character walks through the whole of docs/examples/outdoors, on a real server."""

import json
import math
import sys
import unittest
from pathlib import Path

from layouts import is_inside
from meshes import samples
from running import of_kind
from scripts import ScriptTest

TESTS = Path(__file__).resolve().parents[1]
sys.path.append(str(TESTS / "store"))
from servers import StoreTest  # noqa: E402

WORLD = TESTS.parent / "docs/examples/outdoors/world.json"
MARSH, ROAD = (area["polygon"] for area in json.loads(WORLD.read_text())["areas"])
BALCONY = [56, 3.05, 32]


def metres_in(polygon, paths):
    points = [point for path in paths for point in samples(path["points"], 0.1)]
    return sum(math.dist(a, b) for a, b in zip(points, points[1:]) if is_inside(polygon, a[::2]))


class Outdoors(ScriptTest, StoreTest):
    def go(self, to):
        """Returns the arrival, and the paths that led to it."""
        first = len(self.host.events)
        arrival = self.host.walk(self.hero, to)
        return arrival, of_kind(self.host.events[first:], "path")

    def enter(self, **fields):
        self.serve(world=str(WORLD))
        self.host = self.script()
        self.hero = self.host.join(speed=80, **fields)

    def drop_off_the_balcony(self):
        arrival, paths = self.go([62, 32])
        self.assertEqual(arrival["status"], "reached")
        [(top, foot)] = [path["points"] for path in paths if path.get("kind") == "drop"]
        self.assertAlmostEqual(top[1] - foot[1], 2.05, delta=0.11)
        return top, foot

    def test_hills_road_marsh_locked_door_and_ledge(self):
        self.enter()
        self.assertAlmostEqual(self.host.where(self.hero)[0][1], 4, delta=0.1)

        arrival, paths = self.go([42.5, 32])
        self.assertEqual(arrival["status"], "reached")
        self.assertGreater(metres_in(ROAD, paths), 25)
        self.assertLess(metres_in(MARSH, paths), 0.5)

        self.assertEqual(self.go([30.5, 31])[0]["status"], "reached")
        self.host.see("entered", character=self.hero, object="reeds")

        self.assertEqual(self.go(BALCONY)[0]["status"], "partial")
        self.assertLess(self.host.where(self.hero)[0][1], 1.2)
        self.host.do(stop={"character": self.hero})
        self.host.do(set={"character": self.hero, "keys": [0]})
        self.assertEqual(self.go(BALCONY)[0]["status"], "reached")
        self.assertEqual(self.host.where(self.hero)[0], BALCONY)
        drop = self.drop_off_the_balcony()

        self.stop(self.host.process)
        self.stop(self.server)
        self.assert_verifies()
        self.enter(at=BALCONY)
        self.assertEqual(self.drop_off_the_balcony(), drop)


if __name__ == "__main__":
    unittest.main()
