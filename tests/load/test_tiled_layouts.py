"""Isometric, staggered and hexagonal maps lie where Tiled draws them, by the manual's formulas."""

import math
import random
import unittest
from dataclasses import asdict

from layouts import LAYOUTS, Layout, cost_at
from programs import LoaderTest
from tmx import element, layer, objects, properties, shaped_tile, thing, tiled_map, tileset

ISOMETRIC = Layout("isometric", 64, 32)
HEXAGONAL = Layout("hexagonal", 32, 28, hexsidelength=12)
# An empty cell is plain, and the two tiles are a wall and a marsh.
COSTS = [1, 0, 3]
TILES = tileset(element("tile", properties(collides="true"), id=0),
                element("tile", properties(cost=3), id=1))


def on_ground(layout, x, y, height=3):
    left, top = layout.origin(height)
    return layout.to_wend(x - left, y - top)


class Layouts(LoaderTest):
    def read(self, layout, *children, **changes):
        return self.load("m.tmx", tiled_map(*children, **asdict(layout), **changes))

    def assert_outline(self, item, expected):
        self.assertEqual(len(item["outline"]), len(expected), item)
        for point in expected:
            self.assertLess(min(math.dist(point, own) for own in item["outline"]), 0.002, item)

    def check_tiles(self, layout, world, tiles, offset=(0, 0)):
        """A point near each tile's middle has its cost. The tiles round the map are blocked."""
        draw = random.Random(1)
        columns, rows = zip(*tiles)
        around = [(column, row) for column in range(min(columns) - 2, max(columns) + 3)
                  for row in range(min(rows) - 2, max(rows) + 3)]
        centres = {}
        for tile in around:
            x, y = layout.centre(*tile, 5)
            centres[tile] = on_ground(layout, x + offset[0], y + offset[1], 5)
        for tile, (x, z) in centres.items():
            angle = draw.uniform(0, math.tau)
            point = (x + 0.45 * layout.cell * math.cos(angle),
                     z + 0.45 * layout.cell * math.sin(angle))
            self.assertEqual(cost_at(world, point), COSTS[tiles.get(tile, 1)], (layout, tile))

    def test_walls_costs_and_the_edge_of_the_map(self):
        for seed, layout in enumerate(LAYOUTS):
            gids = random.Random(seed).choices([0, 1, 2], k=30)
            data = element("data", ",".join(map(str, gids)), encoding="csv")
            world = self.read(layout, TILES, element("layer", data, width=6, height=5),
                              width=6, height=5)
            self.assertEqual(world["objects"], [])
            self.check_tiles(layout, world, {(i % 6, i // 6): gid for i, gid in enumerate(gids)})

    def test_an_infinite_map_keeps_its_stagger_left_of_and_above_the_origin(self):
        for seed, layout in enumerate(LAYOUTS):
            gids = random.Random(seed).choices([1, 2], k=16)
            chunk = element("chunk", ",".join(map(str, gids)), x=-3, y=-5, width=4, height=4)
            data = element("data", chunk, encoding="csv")
            world = self.read(layout, TILES, element("layer", data), infinite=1, height=5)
            self.check_tiles(layout, world,
                             {(i % 4 - 3, i // 4 - 5): gid for i, gid in enumerate(gids)})

    def test_neighbouring_tiles_are_one_cell_apart(self):
        for layout in LAYOUTS:
            spawns = self.read(layout, tileset(), layer("spawn", [1] * 12))["spawns"]
            gaps = sorted(math.dist(spawns[5], other) for other in spawns)
            count = 6 if layout.orientation == "hexagonal" else 4
            self.assertEqual([round(gap, 2) for gap in gaps].count(layout.cell), count, layout)
            self.assertEqual(round(gaps[1], 2), layout.cell, layout)

    def test_a_given_cell_is_the_distance_between_hexagons(self):
        self.read(HEXAGONAL, tileset(), layer("spawn", [1] * 12))
        spawns = self.load_piece("m.tmx", cell=1)["spawns"]
        self.assertAlmostEqual(math.dist(spawns[0], spawns[1]), 1, delta=0.002)

    def test_objects_and_layer_offsets_are_in_the_pixels_of_the_picture(self):
        for layout in LAYOUTS:
            if layout.orientation != "isometric":
                box = thing(x=40, y=10, width=20, height=7)
                world = self.read(layout, objects("collision", box, offsetx=3, offsety=5))
                self.assert_outline(world["objects"][0],
                                    [on_ground(layout, x, y) for x in (43, 63) for y in (15, 22)])

    def test_isometric_objects_count_in_tile_heights_and_turn_on_the_screen(self):
        world = self.read(ISOMETRIC, objects(
            "collision", thing(x=32, y=0, width=64, height=32),
            thing(element("point"), name="spawn", x=16, y=80),
            thing(x=96, y=64, width=16, height=16, rotation=90)))
        self.assertEqual(world["ground"][0]["rows"], [".##.", "....", "...."])
        self.assertEqual(world["spawns"], [[0.5, 0, 2.5]])
        # The diamond's corners lie at (0, 0), (16, 8), (0, 16) and (-16, 8) before they are turned.
        self.assert_outline(world["objects"][0], [ISOMETRIC.to_wend(32 + x, 80 + y) for x, y in
                                                  [(0, 0), (-8, 16), (-16, 0), (-8, -16)]])

    def test_a_moved_layer_blocks_where_it_is_drawn(self):
        world = self.read(ISOMETRIC, tileset(), layer("collision", [1], offsetx=32, offsety=48))
        self.assertEqual(world["ground"][0]["rows"], ["....", "..#.", "...."])
        [item] = self.read(HEXAGONAL, tileset(), layer("collision", [1], offsetx=5))["objects"]
        corners = [(16, 0), (32, 8), (32, 20), (16, 28), (0, 20), (0, 8)]
        self.assert_outline(item, [HEXAGONAL.to_wend(x + 5, y) for x, y in corners])

    def test_the_shapes_of_a_tall_isometric_tile(self):
        diamond = thing(element("polygon", points="32,64 64,80 32,96 0,80"))
        grid = element("grid", orientation="isometric", width=64, height=32)
        for children in ([shaped_tile(0, diamond)],
                         [grid, shaped_tile(0, thing(width=32, height=32))]):
            tiles = tileset(*children, tilewidth=64, tileheight=96)
            # A tile object stands on the middle of its lower edge, which is a cell's near corner.
            world = self.read(ISOMETRIC, tiles, layer("trees", [0, 1]),
                              objects("props", thing(gid=1, x=128, y=96)))
            self.assertEqual(world["ground"][0]["rows"], [".#..", "....", "...#"])
            self.assertEqual(world["objects"], [])

    def test_a_hexagonal_tile_turns_by_sixty_degrees_for_each_flag(self):
        tiles = tileset(shaped_tile(0, thing(element("polygon", points="16,14 26,14 26,16"))),
                        tilewidth=32, tileheight=28)
        for flags, degrees in (0x20000000, 60), (0x10000000, 120), (0x30000000, 180):
            [item] = self.read(HEXAGONAL, tiles, layer("rocks", [1 | flags]))["objects"]
            turn = complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
            corners = [16 + 14j + corner * turn for corner in (0, 10, 10 + 2j)]
            self.assert_outline(item, [HEXAGONAL.to_wend(at.real, at.imag) for at in corners])

    def test_a_cost_object_prices_the_hexagons_whose_middles_it_covers(self):
        marsh = thing(properties(cost=4), x=20, y=0, width=60, height=40)
        world = self.read(HEXAGONAL, objects("terrain", marsh))
        for column in range(4):
            for row in range(3):
                x, y = HEXAGONAL.centre(column, row, 3)
                if x != 80:
                    self.assertEqual(cost_at(world, HEXAGONAL.to_wend(x, y)),
                                     4 if 20 < x < 80 and y < 40 else 1, (column, row))

    def test_refusals(self):
        for changes, *parts in [
            ({"staggeraxis": "z"}, "staggeraxis", "y, x"),
            ({"staggerindex": "od"}, 'did you mean "odd"'),
            ({"hexsidelength": 29}, "hexsidelength", "0 to 28"),
            ({"width": 3000, "height": 3000}, "4194304 hexagons"),
            ({"orientation": "staggered", "width": 9000, "height": 2}, "at most 67108864 cells"),
            ({"orientation": "staggered", "tilewidth": 1}, "2 pixels"),
        ]:
            self.assert_refused("m.tmx", tiled_map(**asdict(HEXAGONAL) | changes), *parts)


unittest.main()
