"""Where the shapes of a Tiled map come to lie."""

import math
import unittest

from programs import LoaderTest
from tmx import element, layer, objects, shaped_tile, thing, tiled_map, tileset

FLIP_X, FLIP_Y, FLIP_DIAGONAL = 1 << 31, 1 << 30, 1 << 29
# No flip takes this triangle to itself.
WEDGE = shaped_tile(0, thing(element("polygon", points="0,0 8,0 0,4")))


def area(ring):
    return sum(a[1] * b[0] - a[0] * b[1] for a, b in zip(ring, ring[1:] + ring[:1])) / 2


def extent(ring):
    xs, zs = zip(*ring)
    return [min(xs), min(zs), max(xs), max(zs)]


class Shapes(LoaderTest):
    def outlines(self, *children, **changes):
        world = self.load("a.tmx", tiled_map(*children, **changes))
        return [sorted(read["outline"]) for read in world["objects"]]

    def solid(self, *children, **attributes):
        world = self.load("a.tmx", tiled_map(objects("collision", thing(*children, **attributes))))
        return [read["outline"] for read in world["objects"]]

    def test_a_rectangle_turns_clockwise_about_its_corner(self):
        (ring,) = self.solid(x=15, y=5, width=20, height=5, rotation=90)
        self.assertEqual(extent(ring), [1, 0.5, 1.5, 2.5])

    def test_a_concave_polygon_keeps_its_outline(self):
        (ring,) = self.solid(element("polygon", points="0,0 20,0 5,5 0,20 0,0"), x=1, y=2)
        self.assertCountEqual(ring, [[0.1, 0.2], [2.1, 0.2], [0.6, 0.7], [0.1, 2.2]])

    def test_a_curve_is_closely_enclosed(self):
        for kind, true_area in [("<ellipse/>", math.pi * 1.5), ("<capsule/>", math.pi + 2)]:
            (ring,) = self.solid(kind, x=5, y=5, width=30, height=20)
            self.assertEqual(extent(ring), [0.5, 0.5, 3.5, 2.5])
            self.assertTrue(true_area < area(ring) < true_area * 1.01, area(ring))

    def test_a_polyline_is_a_thin_wall_with_closed_joints(self):
        walls = self.solid(element("polyline", points="0,0 20,0 20,10"), x=5, y=5)
        self.assertEqual([extent(wall) for wall in walls],
                         [[0.495, 0.495, 2.505, 0.505], [2.495, 0.495, 2.505, 1.505]])

    def test_a_polygon_that_crosses_itself_is_refused(self):
        bow = thing(element("polygon", points="0,0 20,20 20,0 0,20"), id=4, name="bow", x=10)
        self.assert_refused("a.tmx", tiled_map(objects("collision", bow)),
                            'object 4 "bow" (line 4)', "crosses", "[1, 0]")
        self.assertEqual(self.outlines(objects("notes", bow)), [])

    def test_flips_swap_the_axes_first(self):
        for flips, ring in [
            (0, [[1, 0], [1, 0.4], [1.8, 0]]),
            (FLIP_X, [[1.2, 0], [2, 0], [2, 0.4]]),
            (FLIP_Y, [[1, 0.6], [1, 1], [1.8, 1]]),
            (FLIP_DIAGONAL, [[1, 0], [1, 0.8], [1.4, 0]]),
            (FLIP_DIAGONAL | FLIP_X, [[1.6, 0], [2, 0], [2, 0.8]]),
            (FLIP_DIAGONAL | FLIP_X | FLIP_Y, [[1.6, 1], [2, 0.2], [2, 1]]),
        ]:
            self.assertEqual(self.outlines(tileset(WEDGE), layer("a", [0, flips | 1])), [ring])

    def test_copies_of_a_tile_share_a_model(self):
        world = self.load("a.tmx", tiled_map(tileset(WEDGE), layer("a", [1, 1, 1 | FLIP_X])))
        self.assertEqual([read["model"] for read in world["objects"]], [0, 0, 1])

    def test_a_tall_tile_stands_on_the_bottom_of_its_cell(self):
        tall = tileset(element("tileoffset", x=1, y=2), WEDGE, tileheight=20)
        self.assertEqual(self.outlines(tall, layer("a", [0] * 4 + [1])),
                         [[[0.1, 0.2], [0.1, 0.6], [0.9, 0.2]]])

    def test_a_tile_drawn_at_the_grids_size_is_scaled(self):
        large = tileset(WEDGE, tilewidth=20, tileheight=20, tilerendersize="grid")
        self.assertEqual(self.outlines(large, layer("a", [1])), [[[0, 0], [0, 0.2], [0.4, 0]]])

    def test_a_tilesets_offset_is_scaled_with_its_tiles(self):
        large = tileset(element("tileoffset", x=4, y=8), WEDGE, tilewidth=20, tileheight=40,
                        tilerendersize="grid")
        for placed in (layer("a", [1]), objects("a", thing(gid=1, y=10, width=10, height=10))):
            self.assertEqual(self.outlines(large, placed), [[[0.2, 0.2], [0.2, 0.3], [0.6, 0.2]]])

    def test_a_tile_that_keeps_its_proportions_is_centred(self):
        tall = tileset(element("tileoffset", x=2), WEDGE, tileheight=20, tilerendersize="grid",
                       fillmode="preserve-aspect-fit")
        for placed, ring in [
            (layer("a", [1]), [[0.35, 0], [0.35, 0.2], [0.75, 0]]),
            (layer("a", [1 | FLIP_DIAGONAL]), [[0.1, 0.25], [0.1, 0.65], [0.3, 0.25]]),
            (objects("a", thing(gid=1, y=20, width=30, height=20)), [[1.2, 0], [1.2, 0.4], [2, 0]]),
            (objects("collision", thing(gid=2, y=20, width=30, height=20)),
             [[1.2, 0], [1.2, 2], [2.2, 0], [2.2, 2]]),
        ]:
            self.assertEqual(self.outlines(tall, placed), [ring])

    def test_a_tile_is_scaled_to_an_oblong_cell_before_it_is_turned(self):
        turned = layer("a", [0] * 4 + [1 | FLIP_DIAGONAL])
        self.assertEqual(self.outlines(tileset(WEDGE, tilerendersize="grid"), turned, tilewidth=20),
                         [[[0, 0], [0, 1.6], [0.2, 0]]])

    def test_a_tile_object_is_stretched_and_hangs_from_its_anchor(self):
        placed = objects("a", thing(gid=1 | FLIP_X, x=10, y=30, width=20, height=30))
        self.assertEqual(self.outlines(tileset(WEDGE), placed), [[[1.4, 0], [3, 0], [3, 1.2]]])
        self.assertEqual(self.outlines(tileset(WEDGE, objectalignment="center"), placed),
                         [[[0.4, 1.5], [2, 1.5], [2, 2.7]]])

    def test_offsets_add_up_through_groups(self):
        def shifted(pixels):
            return element("group", layer("collision", [1], offsetx=pixels), offsetx=4, offsety=10)

        rows = self.load("a.tmx", tiled_map(shifted(6)))["ground"][0]["rows"]
        self.assertEqual(rows, ["....", ".#..", "...."])
        self.assertEqual(self.outlines(shifted(1)), [[[0.5, 1], [0.5, 2], [1.5, 1], [1.5, 2]]])

    def test_a_tile_is_a_square_cell_whatever_its_pixels(self):
        box = objects("collision", thing(x=5, y=5, width=10, height=10))
        self.write("a.tmx", tiled_map(box, tileheight=5))
        (read,) = self.load_piece("a.tmx", cell=2, origin=[100, 3, 0])["objects"]
        self.assertEqual((extent(read["outline"]), read["at"]), ([101, 2, 103, 6], [102, 3, 4]))

    def test_a_dynamic_object_stands_at_its_middle_with_its_yaw(self):
        gate = thing(name="gate", x=20, y=10, width=20, height=4, rotation=90)
        (read,) = self.load("a.tmx", tiled_map(objects("dynamic", gate)))["objects"]
        self.assertEqual((read["at"], read["yaw"]), ([1.8, 0, 2], 270))
        self.assertEqual(extent(read["outline"]), [1.6, 1, 2, 3])

    def test_a_dynamic_tile_of_several_shapes_is_their_hull(self):
        legs = shaped_tile(0, thing(width=2, height=10), thing(x=8, width=2, height=10))
        self.assertEqual(self.outlines(tileset(legs), objects("dynamic", thing(gid=1, y=10))),
                         [[[0, 0], [0, 1], [1, 0], [1, 1]]])


unittest.main()
