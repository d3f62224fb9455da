"""Tiled's .world files, which place several maps."""

import unittest
from dataclasses import asdict

from layouts import LAYOUTS, cost_at
from programs import LoaderTest
from tmx import layer, objects, properties, thing, tiled_map, tileset

ROOM = tiled_map(tileset(), layer("collision", [1]), objects(
    "things", thing(properties(lock=1), name="door", x=10, y=10, width=5, height=5),
    thing(name="spawn", x=20, y=20, width=10, height=10)))
PATTERN = {"regexp": r"map_(-?\d+)_(-?\d+)\.tmx", "multiplierX": 40, "multiplierY": 30,
           "offsetX": 100, "offsetY": -10}


def listing(*maps):
    return {"type": "world", "maps": [{"fileName": name, "x": x, "y": y} for name, x, y in maps]}


class Worlds(LoaderTest):
    def test_listed_maps_lie_at_their_pixels_and_name_their_objects(self):
        self.write("maps/inn.tmx", ROOM)
        self.write("yard.tmx", ROOM)
        self.write("a.world", listing(("maps/inn.tmx", -40, 0), ("yard.tmx", 0, 15)))
        world = self.load_piece("a.world", cell=2, origin=[100, 5, 0])
        self.assertEqual([(piece["origin"], piece["y"]) for piece in world["ground"]],
                         [([92, 0], 5), ([100, 3], 5)])
        self.assertEqual(world["spawns"], [[97, 5, 5], [105, 5, 8]])
        self.assertEqual([item["id"] for item in world["objects"]],
                         ["inn/door", "yard/door", "inn/spawn", "yard/spawn"])

    def test_a_pattern_places_the_files_that_match_it(self):
        for name in "map_1_0.tmx", "map_-1_02.tmx", "other.tmx", "map_x_1.tmx":
            self.write(name, ROOM)
        world = self.load("a.world", {"patterns": [PATTERN]})
        self.assertEqual([piece["origin"] for piece in world["ground"]], [[6, 5], [14, -1]])

    def test_every_layout_keeps_the_pixels_of_the_world(self):
        for layout in LAYOUTS:
            walls = layer("collision", [0, 1] * 6)
            self.write("m.tmx", tiled_map(tileset(), walls, **asdict(layout)))
            world = self.load("a.world", listing(("m.tmx", -500, 70), ("m.tmx", 301, -44)))
            for left, top in (-500, 70), (301, -44):
                for i in range(12):
                    x, y = layout.centre(i % 4, i // 4, 3)
                    for aside in -0.2 * layout.tilewidth, 0.2 * layout.tilewidth:
                        point = layout.to_wend(left + x + aside, top + y)
                        self.assertEqual(cost_at(world, point), 1 - i % 2, (layout, i))

    def test_hexagonal_maps_side_by_side_share_their_corners_exactly(self):
        layout = asdict(LAYOUTS[-2])
        self.write("m.tmx", tiled_map(**layout, height=4))
        upper, lower = self.load("a.world", listing(("m.tmx", 0, 0), ("m.tmx", 0, 80)))["ground"]
        shared = [point for point in upper["rings"][0] if point in lower["rings"][0]]
        self.assertEqual(len(shared), 8)

    def test_a_map_may_be_all_solid_all_open_or_lack_what_collision_names(self):
        self.write("sea.tmx", tiled_map(tileset(), layer("Water", [1] * 12)))
        self.write("field.tmx", tiled_map(tileset(), layer("Grass", [1] * 12)))
        self.write("a.world", listing(("sea.tmx", 0, 0), ("field.tmx", 40, 0)))
        world = self.load_piece("a.world", collision="Water")
        self.assertEqual(([piece["origin"] for piece in world["ground"]], world["warnings"]),
                         ([[4, 0]], []))
        self.assertEqual(len(self.load("a.world")["warnings"]), 1)
        self.assert_refused("w.json", {"ground": [{"grid": "a.world", "collision": "Wtaer"}]},
                            'did you mean "Water"')

    def test_refusals(self):
        self.write("m.tmx", ROOM)
        self.write("big.tmx", tiled_map(tilewidth=20))
        self.write("a" * 60 + "_1", "")
        for content, *parts in [
            ({"maps": []}, "lists no map"),
            (listing(("gone.tmx", 0, 0)), "gone.tmx", "No such file"),
            (listing(("a.world", 0, 0)), "not a Tiled map"),
            (listing(("m.tmx", "9", 0)), "maps[0].x"),
            (listing(("m.tmx", 10**9, 0)), "m.tmx", "500000 m"),
            (listing(("m.tmx", 0, 0), ("big.tmx", 40, 0)), "big.tmx", "differ in size"),
            (listing(*[("m.tmx", 0, 0)] * 4097), "maps", "4096"),
            ({"patterns": [{"regexp": "(a"}]}, "patterns[0].regexp", "parenthesis"),
            ({"patterns": [{"regexp": r"(\d+)"}]}, "two groups"),
            ({"patterns": [{"regexp": r"(m)\.(tmx)"}]}, "no whole number", "m.tmx"),
            ({"patterns": [{"regexp": r"^(a|aa)+(\d)"}]}, "takes too long"),
            ('<?xml version="1.0"?><sdf/>', "Gazebo"),
        ]:
            self.assert_refused("a.world", content, *parts)


unittest.main()
