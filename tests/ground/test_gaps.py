"""A character passes any gap that is 10 cm wider than itself, at any angle, and keeps its whole
radius from walls. Each level is a row of lanes, and one gap is the only way along each."""

import json
import math
import random
import unittest

from checked import CheckedTest
from house import Mesh, placement
from walking import seeds

# Corners and waypoints are whole millimetres.
ROUNDING = 0.002


def door(mesh, draw, half, gap):
    thickness = draw.uniform(0.02, 0.4)
    mesh.wall("x", (-half, half), (0, thickness), (0, 2.5), door=(-gap / 2, gap / 2))


def corridor(mesh, draw, half, gap):
    length = draw.uniform(0.5, 3)
    mesh.box((-half, -gap / 2), (0, 2.5), (-length / 2, length / 2))
    mesh.box((gap / 2, half), (0, 2.5), (-length / 2, length / 2))


def slatted_benches(mesh, draw, half, gap):
    """The slats end at the gap, and the cracks between them can be walked over."""
    pitch = 0.15 + draw.uniform(0.02, 0.09)
    for x in (-half, -gap / 2), (gap / 2, half):
        for slat in range(3):
            mesh.box(x, (0.5, 0.55), (slat * pitch, slat * pitch + 0.15))


def thin_walls(mesh, _, half, gap):
    for x in (-half, -gap / 2), (gap / 2, half):
        mesh.faces.append([(x[0], 0, 0), (x[1], 0, 0), (x[1], 2, 0), (x[0], 2, 0)])


def add_jaws(mesh, draw, half, gap, sides, reach):
    """Two regular prisms with a corner of each at the gap, and a fence from each to the edge."""
    for sense in -1, 1:
        tilt = draw.uniform(-0.9, 0.9) * math.pi / sides
        middle = (gap / 2 + reach * math.cos(tilt), reach * math.sin(tilt))
        angles = [tilt - side * math.tau / sides for side in range(sides)]
        mesh.prism([(sense * (middle[0] - reach * math.cos(angle)),
                     sense * (middle[1] - reach * math.sin(angle))) for angle in angles], (0, 1.2))
        x, z = sense * middle[0], sense * middle[1]
        mesh.faces.append([(x, 0, z), (sense * half, 0, z), (sense * half, 1, z), (x, 1, z)])


def posts(mesh, draw, half, gap):
    add_jaws(mesh, draw, half, gap, draw.choice([6, 12, 32]), draw.uniform(0.02, 0.4))


def box_corners(mesh, draw, half, gap):
    add_jaws(mesh, draw, half, gap, draw.choice([3, 4, 4]), draw.uniform(0.2, 0.5))


def lane(draw, kind, radius, gap):
    """Returns a lane along Z, how far its ends are from the middle, and the sides of its drops."""
    mesh, half, end = Mesh(), radius + 1.5, 2 * radius + 3
    if kind == "catwalk":
        mesh.sheet((-half, half), (-end, -1), 0)
        mesh.sheet((-gap / 2, gap / 2), (-1, 1), 0)
        mesh.sheet((-half, half), (1, end), 0)
        corners = [[(sense * x, 0, z) for x, z in
                    [(half, -1), (gap / 2, -1), (gap / 2, 1), (half, 1)]] for sense in (-1, 1)]
        return mesh, end, [side for line in corners for side in zip(line, line[1:])]
    mesh.sheet((-half, half), (-end, end), 0)
    kind(mesh, draw, half, gap)
    return mesh, end, []


def point_distance(point, a, b):
    way = b - a
    share = ((point - a) * way.conjugate()).real / max(abs(way)**2, 1e-12)
    return abs(a + way * min(1, max(0, share)) - point)


def plan_distance(first, second):
    """The distance between two segments as seen from above."""
    a, b, c, d = (complex(x, z) for x, _, z in (*first, *second))

    def parts(p, q, r, s):
        return ((r - p) * (q - p).conjugate()).imag * ((s - p) * (q - p).conjugate()).imag < 0

    if parts(a, b, c, d) and parts(c, d, a, b):
        return 0
    return min(point_distance(a, c, d), point_distance(b, c, d), point_distance(c, a, b),
               point_distance(d, a, b))


class Gaps(CheckedTest):
    def make_level(self, draw, radius, gap):
        """Returns each lane's name, its trip, and the sides to keep away from."""
        level, lanes = Mesh(), []
        origin = [draw.uniform(-3000, 3000) for _ in range(3)]
        kinds = [door, corridor, slatted_benches, thin_walls, posts, box_corners, "catwalk"]
        for i, kind in enumerate(kinds * 2):
            mesh, end, sides = lane(draw, kind, radius, gap)
            degrees = draw.choice([0, 45]) if draw.random() < 0.2 else draw.uniform(0, 360)
            place = placement(degrees, (origin[0] + 25 * i, *origin[1:]))
            level.add(mesh, place)
            sides += [side for face in mesh.faces for side in zip(face, [*face[1:], face[0]])
                      if min(y for _, y, _ in face) < 1.8 and max(y for _, y, _ in face) > 0.4]
            ends = [place((draw.uniform(-1.3, 1.3), 0, sense * (end - radius - 0.2)))
                    for sense in (-1, 1)]
            lanes.append((getattr(kind, "__name__", kind), {"from": ends[0], "to": ends[1]},
                          [tuple(map(place, side)) for side in sides]))
        level.write(self.folder / "lanes.obj")
        return lanes

    def walk_lanes(self, draw, radius, gap):
        lanes = self.make_level(draw, radius, gap)
        world = {"radii": [draw.choice([radius, 0.4])], "ground": [{"mesh": "lanes.obj"}]}
        trips = "\n".join(json.dumps({**trip, "radius": radius}) for _, trip, _ in lanes)
        answers = self.json_lines("path", self.write("w.json", world), "--batch", "-", "--json",
                                  stdin=trips)
        self.assertEqual(len(answers), len(lanes))
        return zip(lanes, answers)

    def test_gap_10_cm_wider_is_passed_with_the_whole_radius_kept(self):
        for seed in seeds(24):
            draw = random.Random(seed)
            radius = 0 if seed % 12 == 0 else round(3 * draw.random()**2, 3)
            for (name, _, sides), answer in self.walk_lanes(draw, radius, 2 * radius + 0.1):
                with self.subTest(name, seed=seed, radius=radius):
                    self.assertEqual(answer["status"], "reached")
                    legs = list(zip(answer["points"], answer["points"][1:]))
                    least = min(plan_distance(leg, side) for leg in legs for side in sides)
                    self.assertGreater(least, max(0, radius - ROUNDING))

    def test_gap_1_cm_narrower_is_closed(self):
        for seed in seeds(8):
            draw = random.Random(seed)
            radius = round(0.1 + 2.9 * draw.random()**2, 3)
            for (name, _, _), answer in self.walk_lanes(draw, radius, 2 * radius - 0.01):
                with self.subTest(name, seed=seed, radius=radius):
                    self.assertEqual(answer["status"], "partial")


if __name__ == "__main__":
    unittest.main()
