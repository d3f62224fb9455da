"""The ground of the house and of the small levels, held against their raw triangles."""

import json
import random
import unittest
from pathlib import Path

import house
from checked import MOST_FALSE, MOST_MISSING, CheckedTest
from walking import seeds

LEVELS = Path(__file__).parents[1] / "load" / "cases" / "levels"


class Levels(CheckedTest):
    def test_small_levels(self):
        for case in json.loads((LEVELS / "cases.json").read_text()):
            ground = [{**piece, "mesh": str(LEVELS.resolve() / piece["mesh"])}
                      for piece in case["world"]["ground"] if "mesh" in piece]
            if ground:
                with self.subTest(case["name"]):
                    figures, = self.check({"ground": ground}, 0.4, samples=400)
                    self.assert_under(figures, missing=MOST_MISSING, false=MOST_FALSE,
                                      false_rim=MOST_FALSE)

    def test_no_ground_in_solids_that_touch_a_ceiling_or_a_wall(self):
        room = house.Mesh()
        room.box((0, 12), (-0.2, 0), (0, 8))
        room.box((0, 12), (3, 3.3), (0, 8))
        room.box((0, 0.2), (0, 3), (0, 8))
        room.box((0.2, 12), (0, 3), (0, 0.2))
        room.box((4, 6), (0, 3), (3, 5))
        room.box((8, 10), (0, 3.1), (3, 5))
        room.box((0.2, 2.2), (0, 2.4), (0.2, 2.2))
        for degrees in 0, 31:
            mesh = house.Mesh()
            mesh.add(room, house.placement(degrees, (0, 0, 0)))
            mesh.write(self.folder / "room.obj")
            figures, = self.check("room.obj", 0.4, samples=600)
            self.assert_under(figures, lost=MOST_FALSE, false=MOST_FALSE)

    def test_house_at_any_angle_and_offset(self):
        for seed in seeds(2):
            draw = random.Random(seed)
            origin = [draw.uniform(-4000, 4000) for _ in range(3)]
            mesh = house.Mesh()
            mesh.add(house.house(with_yard=True), house.placement(draw.uniform(0, 360), origin))
            mesh.write(self.folder / "house.obj")
            for figures in self.check("house.obj", 0, 0.15, 0.4, 0.75, seed=seed):
                with self.subTest(seed=seed):
                    self.assert_under(figures, missing=MOST_MISSING, false=MOST_FALSE)


if __name__ == "__main__":
    unittest.main()
