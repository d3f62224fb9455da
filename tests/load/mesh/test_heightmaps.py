"""Heightmaps: their formats, how near the ground keeps to them, and buildings on them."""

import math
import random
import struct
import sys
import unittest
from pathlib import Path

from meshes import box, obj, samples
from walking import WalkTest

sys.path.append(str(Path(__file__).resolve().parents[1]))
from pictures import COLOUR, COLOUR_ALPHA, png  # noqa: E402


def hills(columns, rows, roughness=0):
    draw = random.Random(1)
    return [[round(30000 + 14000 * math.sin(x / 7) * math.cos(z / 9) + 150 * x
                   + draw.uniform(-roughness, roughness)) for x in range(columns)]
            for z in range(rows)]


def packed(rows, form):
    return [struct.pack(f"{form[0]}{len(row)}{form[1]}", *row) for row in rows]


def raw(rows, form="<H"):
    return b"".join(packed(rows, form))


def grey_png(rows, form=">H"):
    return png((len(rows[0]), len(rows)), packed(rows, form), depth=8 * struct.calcsize(form))


class Heightmaps(WalkTest):
    def world(self, name, content, *more, **keys):
        piece = {"heightmap": self.write(name, content), "size": [32, 6, 32], **keys}
        return {"ground": [piece, *more]}

    def heights(self, world, spots):
        paths = self.paths(world, [(spot, spot) for spot in spots], "--radius", 0)
        return [path["points"][0][1] for path in paths]

    def test_every_format_gives_the_same_ground(self):
        rows = hills(33, 33)
        spots = [[3, 4], [20, 9], [30, 27]]
        expected = self.heights(self.world("a.r16", raw(rows)), spots)
        for name, content in {
            "mac.RAW": raw(rows, ">H"),
            "grey.png": grey_png(rows),
            "red.png": png((33, 33), packed([[c for v in row for c in (v, 0, 0)] for row in rows],
                                            ">H"), COLOUR, 16),
        }.items():
            self.assertEqual(self.heights(self.world(name, content), spots), expected, name)
        rows = [[value >> 8 for value in row] for row in rows]
        coarse = self.heights(self.world("a.png", grey_png(rows, ">B")), spots)
        for found, fine in zip(coarse, expected):
            self.assertAlmostEqual(found, fine, delta=0.23)
        for name, content in {
            "8.raw": raw(rows, ">B"),
            "wide.raw": raw([[257 * value for value in row] for row in rows]),
            "rgba.png": png((33, 33), [bytes(c for v in row for c in (v, v, v, 9)) for row in rows],
                            COLOUR_ALPHA),
        }.items():
            self.assertEqual(self.heights(self.world(name, content), spots), coarse, name)

    def test_every_sample_lies_within_the_tolerance(self):
        rows = hills(41, 23, roughness=500)
        inner = [(x, z) for z in range(1, 22) for x in range(1, 40)]
        for keys, tolerance in ({}, 0.1), ({"tolerance": 0.01}, 0.01):
            world = self.world("a.raw", raw(rows), size=[80, 8, 66], samples=[41, 23],
                               origin=[-100, -5, 7], **keys)
            found = self.heights(world, [[2 * x - 100, 3 * z + 7] for x, z in inner])
            errors = [abs(y + 5 - rows[z][x] / 65535 * 8) for y, (x, z) in zip(found, inner)]
            self.assertTrue(tolerance / 2 < max(errors) <= tolerance + 0.002, max(errors))

    def test_the_terraces_of_an_8_bit_slope_are_smoothed(self):
        # Each terrace is 0.78 m high and 4 m wide, and rises within 0.25 m.
        world = self.world("a.png", grey_png([[x // 16 for x in range(129)]] * 9, ">B"),
                           size=[32, 200, 8])
        self.walk(world, [1, 4], [30, 4])
        self.assertIn("only 8 bits", self.check(world).stderr)
        world["ground"][0]["tolerance"] = 0.01
        self.assertEqual(self.path(world, [1, 4], [30, 4])["status"], "partial")

    def test_a_cliff_is_a_wall_unless_slope_or_drop_allows_it(self):
        content = raw([[20000 * (x < 16) for x in range(33)]] * 33)
        for keys, down, up in ({}, "partial", "partial"), ({"drop": 2}, "reached", "partial"), (
                {"slope": 65}, "reached", "reached"):
            paths = self.paths(self.world("a.raw", content, **keys),
                               [([4, 9], [28, 9]), ([28, 9], [4, 9])])
            self.assertEqual([path["status"] for path in paths], [down, up], keys)

    def check(self, world):
        return self.run_program("check", self.write("w.json", world))

    def test_a_cliff_between_round_heights_stays_a_cliff(self):
        rows = [[32768 + 256 * (x > 15) for x in range(33)]] * 33
        for name, content in ("a.r16", raw(rows)), ("a.png", grey_png(rows)):
            world = self.world(name, content, size=[32, 512, 32], origin=[0, -256, 0])
            self.assertEqual(self.path(world, [4, 9], [28, 9])["status"], "partial")
            result = self.check(world)
            self.assertIn("tolerance 0.1 m", result.stdout)
            self.assertEqual(result.stderr, "")

    def test_a_loose_tolerance_keeps_a_cliff_and_a_shelf(self):
        keys = {"size": [32, 65.535, 32], "tolerance": 1.5}
        cliff = raw([[2000 * (x > 15) for x in range(33)]] * 33)
        path = self.path(self.world("a.raw", cliff, **keys), [4, 9], [28, 9])
        self.assertEqual(path["status"], "partial")
        # A level shelf, 2 m wide, crosses a hillside of 52 degrees.
        shelf = raw([[1300 * (min(x, 15) + max(0, x - 17)) for x in range(33)]] * 33)
        points = self.walk(self.world("a.raw", shelf, **keys), [16, 2], [16, 30])
        self.assertAlmostEqual(points[-1][1], 19.5, delta=0.2)

    def test_a_road_just_above_the_samples_prices_the_ground(self):
        def height(x):
            return 2 + math.sin(x / 5)

        content = raw([[round(height(x) / 6 * 65535) for x in range(33)]] * 33)
        road = "usemtl Road\n" + "".join(
            "".join(f"v {at} {height(at) + 0.01:.3f} {z}\n"
                    for at, z in ((x, 8), (x, 12), (x + 1, 12), (x + 1, 8))) + "f -4 -3 -2 -1\n"
            for x in range(32))
        piece = {"mesh": self.write("road.obj", road), "costs": {"Road": 0.25}}
        for keys in {}, {"tolerance": 0.3}:
            world = self.world("a.raw", content, piece, **keys)
            self.assertAlmostEqual(self.path(world, [1, 10], [31, 10])["cost"], 7.55, delta=0.15)
            self.assertIn("islands        1\n", self.check(world).stdout)
        world["ground"][0]["tolerance"] = 1
        self.assertIn("may bury", self.check(world).stderr)

    def test_the_byte_order_of_flat_and_stepped_ground(self):
        for step in 0, 256:
            content = raw([[32768 + step * (x > 15) for x in range(33)]] * 33, ">H")
            world = self.world("a.raw", content, size=[32, 512, 32], origin=[0, -256, 0])
            self.assertAlmostEqual(self.heights(world, [[4, 4]])[0], 0, delta=0.01)
            result = self.check(world)
            self.assertIn("big-endian", result.stdout)
            self.assertIn('"byte_order"', result.stderr)
        for order, form in ("little", "<H"), ("big", ">H"):
            world = self.world("a.raw", raw([[20000] * 33] * 33, form))
            self.assertIn('"byte_order"', self.check(world).stderr)
            world["ground"][0]["byte_order"] = order
            self.assertEqual(self.check(world).stderr, "")
            self.assertAlmostEqual(self.heights(world, [[4, 4]])[0], 1.831, delta=0.002)

    def test_terrain_that_looks_misread_gets_a_warning(self):
        content = raw(hills(64, 16))
        good = {"size": [63, 6, 15], "samples": [64, 16]}
        self.assertEqual(self.check(self.world("a.raw", content, **good)).stderr, "")
        for keys in ({"size": [63, 6, 15]}, good | {"samples": [16, 64], "size": [63, 2, 15]},
                     good | {"size": [63, 60, 15]}):
            result = self.check(self.world("a.raw", content, byte_order="little", **keys))
            self.assert_mentions(result.stderr, "% of it is steeper", '"size"', '"samples"')

    def test_check_reports_areas_and_drops_that_do_nothing(self):
        world = self.world("a.raw", raw([[0] * 33] * 33), {"rect": [40, 0, 50, 10]})
        world["areas"] = [{"rect": [1, 1, 5, 5], "cost": 2}, {"rect": [41, 1, 45, 5], "cost": 2}]
        result = self.check(world)
        self.assertEqual(("areas          2" in result.stdout, result.stderr), (True, ""))
        world["areas"] = [{"rect": [1, 1, 5, 5], "cost": 2, "y": [3, 4]},
                          {"rect": [90, 1, 95, 5], "cost": 2}]
        self.assert_mentions(self.check(world).stderr, '"y" misses', "outside the ground")
        ledge = {"mesh": self.write("ledge.obj", obj(box(0, 0, 10, 10, -1, 2))), "drop": 1.9}
        result = self.check({"ground": [ledge, {"rect": [10, 0, 30, 10]}]})
        self.assert_mentions(result.stdout, "drops          0", "a ledge of 2 m, over drop 1.9")

    def test_a_cost_on_a_piece_of_ground_points_to_areas(self):
        for piece in {"rect": [0, 0, 5, 5]}, {"heightmap": "a.raw", "size": [5, 5, 5]}:
            for key in "cost", "costs":
                world = self.write("w.json", {"ground": [{**piece, key: 2}]})
                self.assertIn('"areas"', self.run_program("check", world, status=2).stderr)

    def test_a_building_blocks_it_and_its_floor_joins_it(self):
        content = raw([[400 * x for x in range(33)]] * 33)
        hut = box(12, 12, 18, 18, 0, 0.8)
        hut += box(12, 12, 18, 12.2, 0, 4) + box(12, 12, 12.2, 18, 0, 4)
        world = self.world("a.raw", content, {"mesh": self.write("hut.obj", obj(hut))})
        points = self.walk(world, [8, 8], [14, 0.8, 14])
        self.assertEqual(points[-1], [14, 0.8, 14])
        for x, _, z in samples(points):
            self.assertFalse(11.65 < min(x, z) < 12.55 and max(x, z) < 18, points)

    def test_refusals(self):
        flat = raw([[0] * 5] * 5)
        colours = png((2, 2), [bytes([200, 90, 0] * 2)] * 2, COLOUR)
        for name, content, keys, *parts in [
            ("a.raw", flat, {"size": [32, 32]}, "size", "height of white"),
            ("a.raw", flat, {"size": [32, 0, 32]}, "size[1]"),
            ("a.raw", flat, {"size": [0.02, 1, 32]}, "whole terrain"),
            ("a.raw", flat, {"cell": 2}, '"cell"'),
            ("a.raw", flat + b"\0\0", {}, "a.raw", '"samples"'),
            ("a.raw", flat * 2, {}, "16 bits"),
            ("a.raw", flat, {"samples": [4, 5]}, "50 bytes", "40"),
            ("a.raw", flat, {"byte_order": "mac"}, "little, big"),
            ("a.png", grey_png(hills(9, 9)), {"byte_order": "big"}, "own byte order"),
            ("a.raw", b"", {}, "a.raw"),
            ("a.exr", flat, {}, "PNG", ".r16"),
            ("a.png", colours, {}, "in colour"),
            ("a.png", png((8194, 8194), []), {}, "8193"),
            ("a.png", png((1, 9), [b"\0"] * 9), {}, "2 to 8193"),
            ("a.png", grey_png(hills(9, 9))[:-40], {}, "damaged"),
        ]:
            world = self.write("w.json", self.world(name, content, **keys))
            self.assert_mentions(self.run_program("check", world, status=2).stderr, *parts)
        result = self.run_program("check", self.write("a.raw", flat), status=2)
        self.assertIn('"heightmap"', result.stderr)


if __name__ == "__main__":
    unittest.main()
