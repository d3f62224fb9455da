"""The near misses of `wend check`, and the storey that a diagram shows."""

import math
import os
import random
import re
import unittest
from pathlib import Path

from house import UPSTAIRS, Mesh, house, placement
from programs import ProgramTest
from worlds import grid_map

LEVELS = Path(__file__).resolve().parents[1] / "load/cases/levels"
# Each kind has its size, and a rectangle that holds its place.
HOUSE_MISSES = {
    "gap": (0.8, (8.8, 1.5, 9.1, 1.7)),
    "ceiling": (1.7, (0.6, 5.8, 1.8, 6.1)),
    "step": (0.45, (12.9, -2.6, 15.1, -1.4)),
    "hole": (0.3, (9, 13, 12, 13.3)),
    "slope": (60, (1, -5, 4, -4)),
}


class NearMissTest(ProgramTest):
    def misses(self, world, *options):
        world = self.write("w.json", world) if isinstance(world, dict) else world
        return self.json_lines("check", world, "--json", *options)[0]["near_misses"]

    def sizes(self, world, *options):
        return [(miss["kind"], miss["size"]) for miss in self.misses(world, *options)]


class FlatGround(NearMissTest):
    def test_a_narrow_corridor_is_a_gap(self):
        rects = [[0, 0, 6, 6], [6, 2, 8, 2.78], [8, 0, 12, 6]]
        world = self.write("w.json", {"ground": [{"rect": rect} for rect in rects]})
        result = self.run_program("check", world)
        self.assertIn("a gap of 0.78 m, too narrow for radius 0.4", result.stdout)
        self.assertEqual(result.stderr, "")
        self.assertEqual(self.misses(world, "--radius", 0.3), [])

    def test_a_gap_is_measured_to_a_static_object(self):
        wall = {"id": "wall", "box": [0.2, 2, 5.3], "at": [5, 0, 2.65]}
        world = {"ground": [{"rect": [0, 0, 10, 6]}], "objects": [wall]}
        self.assertEqual(self.sizes(world), [("gap", 0.7)])
        wall["box"][2] = 7
        self.assertEqual(self.sizes(world), [])

    def test_a_door_of_a_grid_is_a_gap(self):
        self.write("a.map", grid_map(["....@....", "....@....", ".........", "....@...."]))
        world = {"ground": [{"grid": "a.map", "cell": 0.75}]}
        (miss,) = self.misses(world, "--planner", "corners")
        self.assertEqual((miss["kind"], miss["size"], miss["at"][2]), ("gap", 0.75, 1.875))

    def test_pieces_at_two_heights_have_a_step(self):
        for upper in [6, 0, 10, 6], [2, 2, 4, 4]:
            world = {"ground": [{"rect": [0, 0, 6, 6]}, {"rect": upper, "y": 0.15}]}
            self.assertEqual(self.sizes(world), [("step", 0.15)])

    def test_a_long_passage_that_bends_is_a_gap_at_its_narrowest(self):
        rects = [[0, 0, 6, 6], [6, 2, 20, 2.75], [19.25, 2, 20, 9], [19.3, 9, 19.9, 10],
                 [19.25, 10, 20, 20], [16, 20, 24, 26]]
        (miss,) = self.misses({"ground": [{"rect": rect} for rect in rects]})
        self.assertIn("a gap of 0.6 m", miss["text"])
        self.assertLess(math.dist(miss["at"], (19.6, 0, 9.5)), 0.75)

    def test_a_low_object_is_named_and_a_step_has_a_remedy(self):
        rug = {"id": "rug", "box": [1, 0.02, 7], "at": [5, 0, 3]}
        (miss,) = self.misses({"ground": [{"rect": [0, 0, 10, 6]}], "objects": [rug]})
        self.assertEqual((miss["kind"], miss["size"]), ("object", 0.02))
        self.assertIn('"rug"', miss["text"])
        ground = [{"rect": [0, 0, 6, 6]}, {"rect": [6, 0, 9, 6], "y": 0.2}]
        self.assertIn("graph", self.misses({"ground": ground})[0]["text"])

    def test_a_whole_wall_is_no_near_miss(self):
        self.assertEqual(self.sizes({"ground": [{"rect": [0, 0, 6, 6]}, {"rect": [6.2, 0, 9, 6]}]}),
                         [])

    def test_the_way_to_the_most_ground_comes_first_and_the_list_is_capped(self):
        rects = [[0, 0, 60, 20], [60, 5, 61, 5.7], [61, 4, 63, 7], [63, 5, 64, 5.6],
                 [64, 0, 80, 20]]
        for x in range(0, 60, 5):
            rects += [[x + 1, 20, x + 1.75, 21], [x, 21, x + 4, 25]]
        sizes = self.sizes({"ground": [{"rect": rect} for rect in rects]})
        self.assertEqual([size for _, size in sizes], [0.7, 0.6] + [0.75] * 8)


@unittest.skipUnless(os.environ["WEND_MESHES"] == "true", "this build reads no meshes")
class Meshes(NearMissTest):
    def test_the_house_has_its_five_at_any_angle(self):
        rng = random.Random(1)
        for degrees in 0, *(rng.uniform(0, 360) for _ in range(3)):
            mesh = Mesh()
            mesh.add(house(with_yard=True), placement(degrees, (0, 7, 0)))
            mesh.write(self.folder / "house.obj")
            misses = self.misses("house.obj")
            self.assertCountEqual([miss["kind"] for miss in misses], HOUSE_MISSES, degrees)
            for miss in misses:
                size, (x0, z0, x1, z1) = HOUSE_MISSES[miss["kind"]]
                x, _, z = placement(-degrees, (0, 0, 0))(miss["at"])
                delta = 1 if miss["kind"] == "slope" else 0.01
                self.assertAlmostEqual(miss["size"], size, delta=delta, msg=(degrees, miss))
                self.assertTrue(x0 <= x <= x1 and z0 <= z <= z1, (degrees, miss))

    def test_stairs_of_high_steps_are_a_step_and_not_a_cliff(self):
        self.assertEqual(self.sizes(LEVELS / "half-metre-steps.obj"), [("step", 0.5)])

    def test_a_narrow_plank_is_a_gap_and_a_thin_fence_a_step(self):
        mesh = Mesh()
        mesh.sheet((0, 6), (0, 6), 0)
        mesh.sheet((6, 8), (2, 2.6), 0)
        mesh.sheet((8, 16), (0, 6), 0)
        mesh.faces.append([(14, 0, 0), (14, 0, 6), (14, 0.5, 6), (14, 0.5, 0)])
        mesh.write(self.folder / "a.obj")
        (gap, width), step = self.sizes("a.obj")
        self.assertEqual((gap, step), ("gap", ("step", 0.5)))
        self.assertAlmostEqual(width, 0.6, delta=0.01)

    def test_a_narrow_flight_of_stairs_is_a_gap_at_any_angle(self):
        stairs = Mesh()
        stairs.box((0, 10), (-0.2, 0), (0, 10))
        for i in range(24):
            stairs.box((10 + i * 0.28, 10.28 + i * 0.28), (0, 0.18 * (i + 1)), (4, 4.75))
        stairs.box((16.72, 26), (0, 4.32), (0, 10))
        for degrees in 0, 17, 45, 200:
            mesh = Mesh()
            mesh.add(stairs, placement(degrees, (0, 0, 0)))
            mesh.write(self.folder / "a.obj")
            ((kind, width),) = self.sizes("a.obj")
            self.assertEqual(kind, "gap")
            self.assertAlmostEqual(width, 0.75, delta=0.01, msg=degrees)

    def test_a_storey_with_no_ground_says_so(self):
        house(with_yard=False).write(self.folder / "house.obj")
        for y, is_empty in (30, True), (-30, True), (0, False):
            result = self.run_program("check", "house.obj", "--storey", y, "--svg", "a.svg")
            for text in result.stderr, (self.folder / "a.svg").read_text():
                self.assertEqual(f"no ground at y = {y}" in text, is_empty)

    def draw(self, *arguments):
        house(with_yard=True).write(self.folder / "house.obj")
        self.run_program(arguments[0], "house.obj", *arguments[1:], "--svg", "a.svg")
        return (self.folder / "a.svg").read_text()

    def widest(self, svg, style):
        """The greatest width of an outline of a style, as a share of the map's."""
        outlines = "".join(re.findall(f'class="{style}" d="([^"]*)"', svg)).split("M")[1:]
        spans = [[float(x) for x in re.findall(r"(?:^|L)([-\d.]+)", line)] for line in outlines]
        return max((max(xs) - min(xs) for xs in spans), default=0) / 840

    def test_a_diagram_shows_the_ground_floor_with_its_marks_and_no_roof(self):
        svg = self.draw("check")
        self.assertIn("storey at y = 0)", svg)
        self.assertEqual(svg.count('class="near-miss"'), 5)
        self.assertLess(self.widest(svg, "island"), 0.2)
        self.assertLess(len(svg), 40000)
        self.assertGreater(self.widest(self.draw("check", "--storey", 5.6), "island"), 0.4)

    def test_an_upper_storey_fades_the_yard(self):
        svg = self.draw("check", "--storey", UPSTAIRS)
        self.assertGreater(self.widest(svg, "lower"), 0.9)
        self.assertAlmostEqual(self.widest(svg, "ground"), 10.8 / 27.3, delta=0.02)
        self.assertLess(self.widest(svg, "island"), 0.2)

    def test_a_path_is_drawn_on_its_highest_storey(self):
        query = "path", "--from", "2.45,0,-1.5", "--to", f"2,{UPSTAIRS},3.45"
        self.assertIn("storey at y = 2.88)", self.draw(*query))
        self.assertIn("storey at y = 0)", self.draw(*query, "--storey", 0))
        result = self.run_program("check", "house.obj", "--storey", 0, status=2)
        self.assertIn("--storey goes with --svg", result.stderr)


if __name__ == "__main__":
    unittest.main()
