"""A character of the default radius walks a corridor that is one tile wide, in every layout."""

import math
import unittest
from dataclasses import asdict

from layouts import LAYOUTS, Layout
from programs import ProgramTest
from tmx import element, tiled_map, tileset

TILES = [(column, row) for row in range(5) for column in range(5)]
HEXAGONS = [Layout("hexagonal", 28, 32, hexsidelength=side) for side in (16, 8)]


class Corridors(ProgramTest):
    def test_a_tile_joins_each_of_its_neighbours(self):
        for layout in LAYOUTS + HEXAGONS:
            places = {tile: layout.to_wend(*layout.centre(*tile, 5)) for tile in TILES}
            free = [tile for tile in TILES
                    if 0 < math.dist(places[tile], places[2, 2]) < 1.01 * layout.cell]
            self.assertEqual(len(free), 6 if layout.orientation == "hexagonal" else 4)
            # Opposite sides are alike, so the first half of the neighbours covers every direction.
            for neighbour in free[:len(free) // 2]:
                gids = ",".join("0" if tile in ((2, 2), neighbour) else "1" for tile in TILES)
                walls = element("layer", element("data", gids, encoding="csv"), name="collision",
                                width=5, height=5)
                content = tiled_map(tileset(), walls, **asdict(layout), width=5, height=5)
                self.write("m.tmx", content)
                [report] = self.json_lines("check", "m.tmx", "--json")
                self.assertEqual(report["islands"], 1, (layout, neighbour))


unittest.main()
