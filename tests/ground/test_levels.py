"""The ground of the house and of the small levels, held against their raw triangles."""

import json
import random
import unittest
from pathlib import Path

import house
from buildings import building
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
        room.box((7, 7.05), (0, 3), (0.2, 8))  # This wall runs through the next pillar.
        room.box((5.8, 8.2), (0, 3), (5.5, 7.5))
        for degrees in 0, 31:
            mesh = house.Mesh()
            mesh.add(room, house.placement(degrees, (0, 0, 0)))
            mesh.write(self.folder / "room.obj")
            figures, = self.check("room.obj", 0.4, samples=600)
            self.assert_under(figures, lost=MOST_FALSE, false=MOST_FALSE)

    def test_no_ground_in_blocks_that_stand_side_by_side(self):
        blocks = house.Mesh()
        blocks.sheet((-2, 14), (-2, 14), 0)
        for x in 0, 4, 8:
            for z in 0, 4, 8:
                blocks.box((x, x + 4), (0, 4), (z, z + 4))
        mesh = house.Mesh()
        mesh.add(blocks, house.placement(31, (0, 0, 0)))
        mesh.write(self.folder / "blocks.obj")
        self.assert_under(self.check("blocks.obj", 0.4, samples=300)[0], false=MOST_FALSE)

    def test_tapering_crack_is_closed_as_far_as_it_is_10_cm_wide(self):
        for step in 0, 0.2:
            mesh = house.Mesh()
            mesh.sheet((-2, 1), (-1, 0), 0)
            mesh.faces.append([(-2, step, 0), (-2, step, 1), (0, step, 1), (0, step, 0)])
            mesh.faces.append([(0, step, 0), (0, step, 1), (1, step, 1), (1, step, 0.3)])
            mesh.write(self.folder / "wedge.obj")
            for figures in self.check("wedge.obj", 0, 0.4, samples=1000):
                self.assert_under(figures, false_walls=MOST_FALSE, false_rim=MOST_FALSE)

    def test_random_buildings(self):
        for seed in seeds(3):
            building(seed).write(self.folder / "building.obj")
            for figures in self.check("building.obj", 0.15, 0.4, 1.5, samples=500, seed=seed):
                with self.subTest(seed=seed):
                    self.assert_under(figures, missing=MOST_MISSING, lost=0.01, false=MOST_FALSE,
                                      false_rim=MOST_FALSE)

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
