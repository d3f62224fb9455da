"""A single `wend path`, and the mistakes and exit statuses of the command line."""

import subprocess
import unittest

from programs import ProgramTest
from worlds import BANKS

QUERY = ("path", "w.json", "--from", "2,0,2", "--to", "5,0,6")


class CommandLine(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("w.json", BANKS)

    def ask(self, start, goal, *options, status=0):
        (answer,) = self.json_lines("path", "w.json", "--from", start, "--to", goal, "--json",
                                    *options, status=status)
        return answer

    def test_json_has_the_documented_fields_and_plain_numbers(self):
        result = self.run_program("path", "w.json", "--from=2.1,2", "--to", "[5.1, 0, 6]", "--json")
        self.assertEqual(
            result.stdout,
            '{"status": "reached", "length": 5, "cost": 5, "points": [[2.1, 0, 2], [5.1, 0, 6]]}\n')
        self.assertEqual(result.stderr, "")

    def test_text_is_the_default(self):
        self.assertEqual(self.run_program(*QUERY).stdout, "reached: 5 m\n  2,0,2\n  5,0,6\n")

    def test_the_radius_is_the_worlds_first_or_exactly_the_one_given(self):
        for options, x in [((), 0.5), (("--radius", 0), 0), (("--radius", 0.3), 0.3)]:
            answer = self.ask("5,0,5", "-3,0,5", *options, status=1)
            self.assertEqual(answer["status"], "partial")
            self.assertAlmostEqual(answer["points"][-1][0], x, delta=0.003)

    def test_a_start_off_the_ground_is_a_negative_answer(self):
        self.assertEqual(self.ask("90,0,90", "5,0,5", status=1),
                         {"status": "no_start", "length": 0, "cost": 0, "points": []})

    def test_a_radius_that_fits_nowhere_is_explained(self):
        result = self.run_program(*QUERY, "--radius", 50, status=1)
        self.assertIn("no ground is walkable at radius 50 m", result.stderr)

    def test_explain_shows_the_stage_and_its_work(self):
        self.assertEqual(self.ask("2,2", "5,6", "--explain")["explain"]["stage"], "route")
        explain = self.ask("2,10", "18,10", "--explain", "--radius", 0)["explain"]
        self.assertEqual(explain["stage"], "detour")
        self.assertEqual(explain["route"], [[2, 0, 10], [18, 0, 10]])
        self.assertEqual([round(x) for x, _, _ in explain["crossings"]], [9, 11])
        self.assertTrue(explain["merged"])
        self.assertGreater(len(explain["walk"]), 4)
        self.assertIn("settled by the route", self.run_program(*QUERY, "--explain").stdout)

    def test_a_mistake_is_an_error_that_says_what_to_do(self):
        for arguments, *parts in [
            ((), "Usage"),
            (("pth",), 'did you mean "path"'),
            (("path",), "WORLD is missing"),
            (("path", "w.json"), "--from and --to"),
            (QUERY[:4], "--from and --to"),
            (QUERY[:5], "--to needs a value"),
            ((*QUERY[:5], "1;2"), "--to", "x,y,z"),
            ((*QUERY[:5], "1,5,0,2,5"), "--to", "x,y,z"),
            ((*QUERY[:5], "nan,0"), "--to"),
            ((*QUERY[:5], "600000,0"), "500000"),
            ((*QUERY, "--raduis", 1), 'did you mean "--radius"'),
            ((*QUERY, "--radius", "0,4"), "--radius", "with a point"),
            ((*QUERY, "--radius", -1), "from 0 to 100"),
            ((*QUERY, "--to", "1,1"), "twice"),
            ((*QUERY, "--exact=no"), "takes no value"),
            ((*QUERY, "extra"), "unexpected"),
            ((*QUERY, "--batch", "-"), "not both"),
            ((*QUERY, "--summary"), "goes with --batch"),
            ((*QUERY, "--svg", "./w.json"), "being read"),
            (("check", "w.json", "--svg", "w.json"), "being read"),
            (("path", "gone.json", *QUERY[2:]), "gone.json", "No such file"),
            (("path", "w.json", "--batch", "gone.jsonl"), "gone.jsonl", "No such file"),
            (("check", "w.json", "--svg", "gone/a.svg"), "gone/a.svg", "cannot write"),
        ]:
            with self.subTest(arguments):
                result = self.run_program(*arguments, status=2)
                self.assertEqual(result.stdout, "")
                self.assert_mentions(result.stderr, *parts)

    def test_help_and_the_version_go_to_standard_output(self):
        self.assert_mentions(self.run_program("--help").stdout, "path", "check")
        self.assert_mentions(self.run_program("help", "path").stdout, "--batch", "Example")
        self.assert_mentions(self.run_program("check", "-h").stdout, "--svg", "Example")
        self.assertRegex(self.run_program("--version").stdout, r"^wend \d+\.\d+\.\d+\n$")

    def test_output_that_cannot_be_written_is_an_error(self):
        with open(self.folder / "w.json") as read_only:
            result = subprocess.run([self.program, *QUERY], cwd=self.folder, env=self.environment,
                                    stdout=read_only, stderr=subprocess.PIPE, text=True)
        self.assertEqual(result.returncode, 2)
        self.assertIn("cannot write", result.stderr)


unittest.main()
