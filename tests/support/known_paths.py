"""Runs cases whose answers are known. A case has a world, and steps that are lines of a batch."""

import json
import math

from programs import ProgramTest

END_TOLERANCE = 0.02


class KnownPathsTest(ProgramTest):
    def check_steps(self, world, steps, *options):
        lines = [{key: step[key] for key in step if key != "expect"} for step in steps]
        answers = self.json_lines("path", self.write("w.json", world), "--batch", "-", "--json",
                                  *options, stdin="\n".join(map(json.dumps, lines)))
        queries = [step for step in steps if "expect" in step]
        self.assertEqual(len(answers), len(queries))
        self.assertTrue(queries)
        for answer, query in zip(answers, queries):
            with self.subTest(query=query):
                self.check_answer(answer, query["expect"])

    def check_cases(self, cases, *options):
        self.assertTrue(cases)
        for case in cases:
            with self.subTest(case["name"]):
                self.check_steps(case["world"], case["steps"], *options)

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
