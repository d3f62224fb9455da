"""Drops from ledges: where they are found, and that a character's body passes through nothing."""

import math
import random
import unittest

from meshes import box, moved, obj, quad, triangles
from programs import LoaderTest

YARD = quad(-10, -10, 16, 16, 0)
HEIGHT = 1.8


def hits(triangle, start, end):
    """Whether a segment crosses a triangle, by signed volumes."""
    def volume(a, b, c, d):
        u, v, w = ([p[i] - a[i] for i in range(3)] for p in (b, c, d))
        return sum(u[i] * (v[i - 2] * w[i - 1] - v[i - 1] * w[i - 2]) for i in range(3))

    if volume(*triangle, start) * volume(*triangle, end) >= 0:
        return False
    sides = [volume(start, end, triangle[i - 1], triangle[i]) for i in range(3)]
    return min(sides) > 0 or max(sides) < 0


class Drops(LoaderTest):
    def drops(self, faces, drop=3, more_ground=(), **keys):
        piece = {"mesh": self.write("a.obj", obj(faces)), "drop": drop}
        world = self.load("w.json", {"ground": [piece, *more_ground], **keys})
        return [edge for item in world["objects"] if item["id"] == "#drops"
                for edge in item["edges"]]

    def test_every_side_of_a_block_has_one_way_drops_that_fall_freely(self):
        edges = self.drops(YARD + box(0, 0, 6, 6, 0, 2))
        self.assertEqual(len(edges), 16)
        for edge in edges:
            self.assertEqual((edge["kind"], edge["one_way"], edge["bypass"]), (2, True, 0))
            self.assertEqual((edge["from"][1], edge["to"][1]), (2, 0))
            outside = max(abs(edge["to"][0] - 3), abs(edge["to"][2] - 3)) - 3
            self.assertTrue(0.41 < outside < 0.5, edge)
            seconds = math.dist(edge["from"], edge["to"]) / edge["speed"]
            self.assertAlmostEqual(seconds, math.sqrt(2 * 2 / 9.81), delta=0.002)

    def test_only_ledges_between_a_step_and_the_limit_have_drops(self):
        for top, drop, expected in (2, 2, 16), (2.05, 2, 0), (0.4, 2, 0), (0.45, 2, 16), (2, 0, 0):
            self.assertEqual(len(self.drops(YARD + box(0, 0, 6, 6, 0, top), drop)), expected, top)

    def test_only_the_piece_with_the_key_has_drops(self):
        other = {"mesh": self.write("b.obj", obj(box(8, 8, 12, 12, 0, 2)))}
        edges = self.drops(YARD + box(0, 0, 6, 6, 0, 2), more_ground=[other])
        self.assertEqual(len(edges), 16)

    def test_a_floating_deck_drops_onto_flat_ground(self):
        deck = box(0, 0, 6, 6, 2.8, 3)
        self.assertEqual(len(self.drops(deck, more_ground=[{"rect": [-5, -5, 11, 11]}])), 16)

    def test_nothing_drops_past_a_railing_a_beam_or_a_static_object(self):
        block = YARD + box(0, 0, 6, 6, 0, 3)
        crate = {"id": "crate", "box": [1, 1, 6], "at": [6.5, 0, 3]}
        for name, faces, objects in [
            ("railing", box(5.95, 0, 6, 6, 3, 4), []),
            ("beam", box(6.3, -1, 6.4, 7, 4, 4.1), []),
            ("rail below", box(6.6, -1, 6.62, 7, 2.2, 2.22), []),
            ("object", [], [crate]),
        ]:
            edges = self.drops(block + faces, objects=objects)
            self.assertEqual([edge for edge in edges if edge["to"][0] > 6], [], name)
            self.assertEqual(sum(edge["to"][0] < 0 for edge in edges), 4, name)
        self.assertEqual(len(self.drops(block, objects=[{**crate, "dynamic": True}])), 16)

    def test_a_drop_clears_a_steep_bank_but_leaps_no_gap(self):
        top, low = quad(0, 0, 6, 6, 2), quad(7.2, 0, 14, 6, 0)
        edges = self.drops(top + quad(6, 0, 7.2, 6, 2, 0) + low)
        self.assertEqual(len(edges), 4)
        self.assertTrue(all(7.6 <= edge["to"][0] <= 7.8 for edge in edges), edges)
        self.assertEqual(self.drops(top + low), [])

    def test_a_narrow_landing_serves_only_the_radii_that_fit(self):
        faces = YARD + box(0, 0, 6, 6, 0, 2) + box(7.2, 0, 7.3, 6, 0, 9)
        edges = self.drops(faces, radii=[0.3, 0.8])
        self.assertEqual({edge["max_radius"] for edge in edges if edge["to"][0] > 6}, {0.3})
        self.assertEqual({edge["max_radius"] for edge in edges if 2 < edge["to"][0] < 4}, {0.8})

    def test_a_body_passes_through_nothing_among_random_turned_blocks(self):
        for seed in range(3):
            draw, faces = random.Random(seed), list(YARD)
            for _ in range(14):
                x, z, turn = draw.uniform(-3, 9), draw.uniform(-3, 9), draw.uniform(0, math.pi)
                base = draw.choice([0, 0, draw.uniform(0, 4)])
                block = box(0, 0, draw.uniform(0.1, 5), draw.uniform(1, 5), base,
                            base + draw.uniform(0.1, 3))
                faces += moved(block, lambda u, y, w: (
                    x + u * math.cos(turn) - w * math.sin(turn), y,
                    z + u * math.sin(turn) + w * math.cos(turn)))
            edges, solid = self.drops(faces), triangles(faces)
            self.assertGreater(len(edges), 10, seed)
            for edge in edges:
                (x0, y0, z0), (x1, y1, z1) = edge["from"], edge["to"]
                self.assertTrue(0.4 < y0 - y1 <= 3.006, (seed, edge))
                rays = [((x0, y0 + lift, z0), (x1, y0 + lift, z1)) for lift in (0.45, 1.75)]
                for angle in range(0, 360, 90):
                    x = x1 + 0.39 * math.cos(math.radians(angle))
                    z = z1 + 0.39 * math.sin(math.radians(angle))
                    rays.append(((x, y0 + HEIGHT - 0.05, z), (x, y1 + 0.85, z)))
                for ray in rays:
                    self.assertFalse(any(hits(face, *ray) for face in solid), (seed, edge, ray))


unittest.main()
