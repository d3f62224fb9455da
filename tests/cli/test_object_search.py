"""The search among objects, where the default takes shortcuts and --exact takes none."""

import json
import random
import unittest

from programs import ProgramTest

SIDE = 60
SEED = 1
TRIP_COUNT = 40
# The worst default path is measured at 0.23% longer than the exact one.
LENGTH_RATIO_LIMIT = 1.01


class ObjectSearch(ProgramTest):
    def test_default_paths_agree_with_exact_ones(self):
        draw = random.Random(SEED)

        def point():
            return [draw.uniform(0, SIDE), 0, draw.uniform(0, SIDE)]

        boxes = [{"id": f"box-{i}", "box": [2, 1, 2], "at": point(), "yaw": draw.uniform(0, 90),
                  "dynamic": True} for i in range(330)]
        world = self.write("w.json", {"ground": [{"rect": [0, 0, SIDE, SIDE]}], "objects": boxes})
        trips = "\n".join(json.dumps({"from": point(), "to": point()})
                          for _ in range(TRIP_COUNT))
        quick = self.json_lines("path", world, "--batch", "-", "--json", "--explain", stdin=trips)
        exact = self.json_lines("path", world, "--batch", "-", "--json", "--exact", stdin=trips)

        self.assertEqual([len(quick), len(exact)], [TRIP_COUNT, TRIP_COUNT])
        self.assertGreater(sum(answer["explain"]["stage"] == "search" for answer in quick), 28)
        for ours, best in zip(quick, exact):
            self.assertEqual(ours["status"], best["status"])
            self.assertEqual(ours["points"][-1], best["points"][-1])
            self.assertGreaterEqual(ours["length"], best["length"] - 0.01)
            self.assertLessEqual(ours["length"], best["length"] * LENGTH_RATIO_LIMIT)

    def test_exact_reopens_a_corner_that_an_object_makes_useful(self):
        ground = [[0, 0, 18, 2], [0, 2, 6, 4], [0, 4, 4, 6], [6, 4, 24, 6], [0, 6, 8, 8],
                  [2, 8, 22, 10], [2, 10, 6, 12], [8, 10, 12, 12], [0, 12, 8, 14],
                  [10, 12, 16, 14], [0, 14, 24, 18]]
        crate = {"id": "crate", "box": [1, 1, 1.588], "at": [6.497, 0, 14.385], "dynamic": True}
        fence = {"id": "fence", "box": [13.832, 1, 0.188], "at": [1.149, 0, 10.225]}
        world = self.write("w.json", {"ground": [{"rect": rect} for rect in ground],
                                      "objects": [crate, fence]})
        [path] = self.json_lines("path", world, "--from", "1.25,14.5", "--to", "3.495,1.558",
                                 "--radius", 0, "--exact", "--json")
        self.assertAlmostEqual(path["length"], 23.873, delta=0.005)


unittest.main()
