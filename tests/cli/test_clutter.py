"""Hundreds of overlapping boxes, where the search takes its shortcuts and --exact takes none."""

import json
import random
import unittest

from programs import ProgramTest

SIDE = 60
SEED = 1


class Clutter(ProgramTest):
    def test_default_paths_agree_with_exact_ones(self):
        draw = random.Random(SEED)

        def point():
            return [draw.uniform(0, SIDE), 0, draw.uniform(0, SIDE)]

        boxes = [{"id": f"box-{i}", "box": [2, 1, 2], "at": point(), "yaw": draw.uniform(0, 90),
                  "dynamic": True} for i in range(330)]
        world = self.write("w.json", {"ground": [{"rect": [0, 0, SIDE, SIDE]}], "objects": boxes})
        trips = "\n".join(json.dumps({"from": point(), "to": point()}) for _ in range(40))
        quick = self.json_lines("path", world, "--batch", "-", "--json", "--explain", stdin=trips)
        exact = self.json_lines("path", world, "--batch", "-", "--json", "--exact", stdin=trips)

        self.assertGreater(sum(answer["explain"]["stage"] == "search" for answer in quick), 20)
        for ours, best in zip(quick, exact):
            self.assertEqual(ours["status"], best["status"])
            self.assertEqual(ours["points"][-1], best["points"][-1])
            self.assertTrue(best["length"] - 0.01 <= ours["length"] <= best["length"] * 1.05,
                            (ours["length"], best["length"]))


unittest.main()
