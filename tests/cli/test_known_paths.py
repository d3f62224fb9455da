"""Small worlds with known answers: paths.json. Each step is a line of a batch."""

import json
import math
import unittest
from pathlib import Path

from programs import ProgramTest

CASES = json.loads(Path(__file__).with_name("paths.json").read_text())
END_TOLERANCE = 0.02


class KnownPaths(ProgramTest):
    def check_all(self, *options):
        checked = 0
        for case in CASES:
            with self.subTest(case["name"]):
                steps = case["steps"]
                lines = [{key: step[key] for key in step if key != "expect"} for step in steps]
                answers = self.json_lines(
                    "path", self.write("w.json", case["world"]), "--batch", "-", "--json", *options,
                    stdin="\n".join(map(json.dumps, lines)))
                expected = [step["expect"] for step in steps if "expect" in step]
                self.assertEqual(len(answers), len(expected))
                for answer, expect in zip(answers, expected):
                    self.check_answer(answer, expect)
                    checked += 1
        self.assertGreaterEqual(checked, len(CASES))

    def check_answer(self, answer, expect):
        points = answer["points"]
        self.assertEqual(answer["status"], expect["status"], answer)
        walked = sum(map(math.dist, points, points[1:]))
        self.assertAlmostEqual(answer["length"], walked, delta=1e-3)
        if "length" in expect:
            shortest, longest = expect["length"]
            self.assertTrue(shortest <= answer["length"] <= longest, (answer, expect))
        if "points" in expect:
            self.assertEqual(len(points), expect["points"], answer)
        if "end" in expect:
            self.assertLessEqual(math.dist(points[-1], expect["end"]), END_TOLERANCE, answer)
        if "z_within" in expect:
            low, high = expect["z_within"]
            self.assertTrue(all(low <= z <= high for _, _, z in points), answer)

    def test_exact_paths_are_as_expected(self):
        self.check_all("--exact")

    def test_default_paths_are_as_expected(self):
        self.check_all()


unittest.main()
