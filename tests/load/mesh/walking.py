"""What the tests of paths on meshes share."""

import json
import math
import os
import random

from meshes import plan_length, samples
from programs import ProgramTest

RADIUS = 0.4
HEIGHT = 1.8
TOLERANCE = 0.26


def seeds(count):
    first = int(os.environ.get("WEND_SEED", 1))
    return range(first, first + int(os.environ.get("WEND_SEEDS", count)))


def distance_to_box(point, item):
    yaw = math.radians(item.get("yaw", 0))
    x, z = point[0] - item["at"][0], point[2] - item["at"][2]
    own = (x * math.cos(yaw) - z * math.sin(yaw), z * math.cos(yaw) + x * math.sin(yaw))
    return math.hypot(*(max(0, abs(at) - size / 2) for at, size in zip(own, item["box"][::2])))


def random_boxes(draw, spots):
    return [{"id": f"box-{i}", "box": [round(draw.uniform(0.2, 3), 2) for _ in range(3)],
             "at": [x, y, z], "yaw": draw.choice([0, 45, draw.randrange(360)])}
            for i, (x, y, z) in enumerate(spots)]


class WalkTest(ProgramTest):
    def paths(self, world, trips, *flags):
        name = world if isinstance(world, str) else self.write("world.json", world)
        lines = "".join(json.dumps({"from": start, "to": goal}) + "\n" for start, goal in trips)
        return self.json_lines("path", name, "--batch", "-", "--json", *flags, stdin=lines)

    def path(self, world, start, goal, *flags):
        return self.paths(world, [(start, goal)], *flags)[0]

    def walk(self, world, start, goal, *flags):
        path = self.path(world, start, goal, *flags)
        self.assertEqual(path["status"], "reached", path)
        return path["points"]

    def assert_on_ground(self, ground, points, tolerance=TOLERANCE):
        for point in samples(points):
            y = ground.under(point)
            self.assertTrue(y is not None and abs(y - point[1]) <= tolerance, (point, y, points))

    def assert_clear(self, ground, points, boxes):
        for point in samples(points):
            for item in boxes:
                if distance_to_box(point, item) < RADIUS - 0.003:
                    rise = ground.under(point) - item["at"][1]
                    self.assertFalse(0.01 - HEIGHT < rise < item["box"][1] - 0.01,
                                     (point, item, points))

    def check_boxes(self, piece, ground, spots, seed, least_reached=22):
        """Static boxes cut the ground, and dynamic ones are searched round. Both must agree."""
        draw = random.Random(seed)
        boxes = random_boxes(draw, draw.sample(spots, 14))
        free = [spot for spot in spots if all(distance_to_box(spot, item) > 0.6 for item in boxes)]
        trips = [draw.sample(free, 2) for _ in range(25)]
        static = self.paths({"ground": [piece], "objects": boxes}, trips)
        world = {"ground": [piece], "objects": [{**item, "dynamic": True} for item in boxes]}
        exact, usual = self.paths(world, trips, "--exact"), self.paths(world, trips)
        reached = []
        for trip, answers in zip(trips, zip(static, exact, usual)):
            self.assertEqual(len({answer["status"] for answer in answers}), 1, (trip, answers))
            for answer in answers:
                self.assert_clear(ground, answer["points"], boxes)
                self.assert_on_ground(ground, answer["points"], 0.9)
            if answers[0]["status"] == "reached":
                lengths = [plan_length(answer["points"]) for answer in answers]
                # They differ a little over a box that is partly buried in a slope.
                slack = 0.02 + lengths[0] / 1000
                self.assertAlmostEqual(lengths[0], lengths[1], delta=slack, msg=(trip, answers))
                self.assertLess(lengths[2], lengths[1] * 1.11 + 0.02, (trip, answers))
                reached.append(lengths)
        self.assertGreaterEqual(len(reached), least_reached)
        _, exact_total, usual_total = map(sum, zip(*reached))
        self.assertLess(usual_total, exact_total * 1.02)
