"""Small levels and a house whose right answers are known, all at default settings."""

import json
import random
import shutil
import unittest
from pathlib import Path

import house
from known_paths import KnownPathsTest
from walking import seeds

LEVELS = Path(__file__).parents[1] / "cases" / "levels"


class Levels(KnownPathsTest):
    def test_each_level_gives_its_known_paths(self):
        shutil.copytree(LEVELS, self.folder, dirs_exist_ok=True)
        self.check_cases(json.loads((LEVELS / "cases.json").read_text()))


class House(KnownPathsTest):
    def check_house(self, degrees, origin, shake=None, **world):
        place = house.placement(degrees, origin)
        mesh = house.Mesh()
        mesh.add(house.house(with_yard=True), place)
        if shake:
            mesh.faces = list(map(shake, mesh.faces))
        mesh.write(self.folder / "house.obj")
        cases = [house.case(query, "house", place) for query in house.queries()]
        steps = [step for case in cases for step in case["steps"]]
        with self.subTest(degrees=degrees, origin=origin):
            self.check_steps({**cases[0]["world"], **world}, steps)

    def test_house_straight_turned_and_far_away(self):
        self.check_house(0, (0, 0, 0))
        self.check_house(31, (0, 0, 0))
        self.check_house(31, (2121.3, 40, -2121.3))

    def test_radii_need_not_be_listed(self):
        self.check_house(31, (0, 0, 0), radii=[1])

    def test_house_at_any_angle_and_offset(self):
        for seed in seeds(6):
            draw = random.Random(seed)
            self.check_house(draw.uniform(0, 360), [draw.uniform(-4000, 4000) for _ in range(3)])

    def test_house_whose_faces_are_shaken_apart(self):
        for seed in seeds(3):
            draw = random.Random(seed)

            def shake(face):
                shift = [draw.uniform(-0.0015, 0.0015) for _ in range(3)]
                return [tuple(map(sum, zip(corner, shift))) for corner in face]

            self.check_house(draw.uniform(0, 360), [draw.uniform(-50, 50) for _ in range(3)], shake)


if __name__ == "__main__":
    unittest.main()
