"""OBJ faces of any shape become triangles that cover exactly the face."""

import math
import os
import random
import unittest

from meshes import obj
from soups import SoupTest

SEED = int(os.environ.get("WEND_SEED", 1))
ROUNDS = int(os.environ.get("WEND_SEEDS", 150))


def edges(ring):
    return zip(ring, ring[1:] + ring[:1])


def turn(a, b, c):
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def area(ring):
    return sum(turn((0, 0), a, b) for a, b in edges(ring)) / 2


def holds(ring, point):
    return sum((a[1] > point[1]) != (b[1] > point[1]) and (turn(a, b, point) > 0) == (b[1] > a[1])
               for a, b in edges(ring)) % 2


def grid_outline(draw):
    """The outline of a random tree of cells. Where it meets itself it leaves a seam, or touches
    itself at a corner, and so it may enclose holes."""
    ring = [(0, 0), (1, 0), (1, 1), (0, 1)]
    cells = {(0, 0)}
    for _ in range(draw.randrange(3, 90)):
        i = draw.randrange(len(ring))
        (ax, ay), (bx, by) = ring[i - 1], ring[i]
        beyond = [(x + by - ay, y + ax - bx) for x, y in (ring[i - 1], ring[i])]
        cell = min(ring[i - 1], ring[i], *beyond)
        if cell not in cells:
            cells.add(cell)
            ring[i:i] = beyond
    return ring


def star(draw):
    count = draw.randrange(4, 40)
    rays = [(math.tau * (i + draw.uniform(0, 0.5)) / count, draw.uniform(30, 90))
            for i in range(count)]
    return [(round(size * math.cos(angle)), round(size * math.sin(angle))) for angle, size in rays]


def keyhole(draw):
    """A star with a square hole, which a seam joins to the star's corner on the X axis."""
    rim = [(100, 0)] + star(draw)[1:]
    return rim + [(100, 0), (2, 0), (0, -2), (-2, 0), (0, 2), (2, 0)]


def vary(draw, ring):
    """Drops some straight corners, repeats some corners, and starts anywhere."""
    dropped = draw.choice([0, 0.5, 1])
    for i in reversed(range(len(ring))):
        a, b, c = ring[i - 1], ring[i], ring[(i + 1) % len(ring)]
        if turn(a, b, c) == 0 and min(a, c) < b < max(a, c) and draw.random() < dropped:
            del ring[i]
    ring = [corner for corner in ring for _ in range(1 + (draw.random() < 0.05))]
    first = draw.randrange(len(ring))
    return ring[first:] + ring[:first]


def random_axes(draw):
    """Two axes in millimetres. Whole numbers keep corners in line, and fractions do not."""
    pick = draw.choice([lambda: draw.choice([-500, 0, 0, 500]), lambda: draw.randint(-500, 500),
                        lambda: draw.uniform(-500, 500)])
    while True:
        u, v = ([pick() for _ in range(3)] for _ in range(2))
        if math.hypot(*(u[i - 2] * v[i - 1] - u[i - 1] * v[i - 2] for i in range(3))) > 1e5:
            return u, v


class Faces(SoupTest):
    def check_cover(self, draw, ring, triangles):
        self.assertAlmostEqual(sum(abs(area(corners)) for corners in triangles), area(ring))
        self.assertAlmostEqual(sum(map(area, triangles)), area(ring))
        for _ in range(25):
            point = [draw.uniform(min(axis), max(axis)) for axis in zip(*ring)]
            self.assertEqual(sum(holds(corners, point) for corners in triangles),
                             holds(ring, point), point)

    def check_shapes(self, make):
        print("seed", SEED)
        draw = random.Random(SEED)
        rings = [vary(draw, make(draw)) for _ in range(ROUNDS)]
        for first in range(0, ROUNDS, 30):
            # The faces of one file lie apart, so that a corner tells its face.
            faces, sources = [], {}
            for i, ring in enumerate(rings[first:first + 30]):
                u, v = random_axes(draw)
                centre = (i % 6 * 250_000, 0, i // 6 * 250_000)
                face = [tuple(round(at + x * a + y * b) for at, a, b in zip(centre, u, v))
                        for x, y in ring]
                sources.update({corner: (i, flat) for corner, flat in zip(face, ring)})
                faces.append([[value / 1000 for value in corner] for corner in face])
            found = [[] for _ in faces]
            for corners in self.read("faces.obj", obj(faces)):
                found[sources[corners[0]][0]].append([sources[corner][1] for corner in corners])
            for ring, triangles in zip(rings[first:], found):
                with self.subTest(ring=ring):
                    self.check_cover(draw, ring, triangles)

    def test_floors_on_a_grid_with_seams_and_holes(self):
        self.check_shapes(grid_outline)

    def test_stars(self):
        self.check_shapes(star)

    def test_keyholes(self):
        self.check_shapes(keyhole)

    def test_dart_from_each_corner(self):
        dart = [(0, 0), (10, 1), (-20, 3), (-1, 1)]
        for first in range(4):
            ring = dart[first:] + dart[:first]
            triangles = self.read("dart.obj", obj([[(x, y, 0) for x, y in ring]]))
            self.check_cover(random.Random(SEED), ring,
                             [[(x / 1000, y / 1000) for x, y, _ in row] for row in triangles])

    def test_straight_corners_stay_for_the_faces_that_meet_them(self):
        ring = [(0, 0, 0), (0, 0, 1), (0, 0, 2), (1, 0, 2), (2, 0, 2), (2, 0, 0), (1, 0, 0)]
        self.assertEqual(len(self.read("square.obj", obj([ring]))), 5)

    def test_largest_face(self):
        comb = [(i, 1 + i % 2 * 8, 0) for i in range(4094)][::-1] + [(0, 0, 0), (4093, 0, 0)]
        triangles = self.read("comb.obj", obj([comb]))
        self.assertEqual(sum(abs(area(corners)) for corners in triangles), 4093 * 5e6)
        self.assert_refused("comb.obj", obj([comb + comb[-1:]]), "not 4097")

    def test_distant_obj_keeps_its_millimetres(self):
        face = [(400000.001, 0, 0), (400000.002, 0, 1), (400001.003, 0, 0)]
        self.assert_reads_as("far.obj", obj([face]), [face])
        self.assertTrue(self.report["differs"])

    def test_vertex_beyond_the_world_matters_only_to_a_face(self):
        text = "v 0 0 0\nv 0 0 1\nv 1 0 0\nv 1e9 0 0\nf 1 2 3\n"
        self.assertEqual(len(self.read("stray.obj", text)), 1)
        self.assert_refused("stray.obj", text + "f 1 2 4\n", "1e+09 m from the world's origin")

    def test_file_over_the_limit_is_refused_unread(self):
        with open(self.folder / "big.obj", "wb") as file:
            file.truncate(2**30 + 1)
        self.assert_mentions(self.run_program("big.obj", status=2).stderr, "1024 MiB")

    def test_halves_of_a_millimetre_round_as_in_stored_worlds(self):
        text = "v 1.2345 0.0005 -7.7775\nv 5000.0004 0 0\nv 0 0 1\nf 1 2 3\n"
        self.assertEqual(self.read("ties.obj", text)[0][:2], [(1235, 1, -7778), (5000000, 0, 0)])
        self.assertFalse(self.report["differs"])


if __name__ == "__main__":
    unittest.main()
