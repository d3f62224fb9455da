"""`wend path --batch`: queries, edits, scenarios and the summary."""

import json
import subprocess
import unittest

from programs import ProgramTest
from worlds import BANKS, ROOM

ACROSS = {"from": [2, 0, 10], "to": [18, 0, 10], "radius": 0}
OVER = {"from": [18, 10], "to": [35, 10]}
RAISE = {"edge": {"object": "bridge", "index": 0, "passable": False}}
SCENARIO = "version 1\n0\troom.map\t4\t3\t0\t0\t3\t0\t6.41\n0\troom.map\t4\t3\t0\t0\t0\t2\t2\n"


def text_of(lines):
    return "".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)


class Batch(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("w.json", BANKS)
        self.write("room.map", ROOM)

    def answers(self, lines, *options):
        return self.json_lines("path", "w.json", "--batch", "-", "--json", *options,
                               stdin=text_of(lines))

    def lengths(self, *lines):
        return [round(answer["length"], 2) for answer in self.answers(lines, "--exact")]

    def test_a_put_keeps_what_it_leaves_out(self):
        self.assertEqual(self.lengths(
            {"put": {"id": "crate", "box": [2, 1, 8], "at": [10, 10]}}, ACROSS,
            {"put": {"id": "crate", "yaw": 90}}, ACROSS,
            {"put": {"id": "crate", "at": [10, 0, 10.5]}}, ACROSS,
            {"put": {"id": "crate", "model": "crate"}}, ACROSS,
            {"remove": "crate"}, ACROSS,
        ), [18.13, 16.25, 16.06, 16.04, 16])

    def test_an_id_that_was_removed_starts_afresh(self):
        self.assertEqual(self.lengths(
            {"put": {"id": "crate", "yaw": 45}}, {"remove": "crate"},
            {"put": {"id": "far", "model": "crate", "at": [35, 0, 3]}},
            {"put": {"id": "crate", "box": [2, 1, 8],
                     "patrol": {"points": [[10, 10], [15, 3]], "speed": 1}}}, ACROSS,
        ), [18.13])

    def test_edits_outlast_any_number_of_radii(self):
        queries = [{**query, "radius": cm / 100} for cm in range(40) for query in (ACROSS, OVER)]
        answers = self.answers([RAISE, {"put": {"id": "crate", "box": [2, 1, 8]}}, *queries])
        self.assertEqual({answer["status"] for answer in answers[1::2]}, {"partial"})
        lengths = [answer["length"] for answer in answers[::2]]
        self.assertEqual(lengths, sorted(set(lengths)))

    def test_the_summary_totals_the_answers(self):
        lines = [ACROSS, OVER, RAISE, OVER]
        (summary,) = self.answers(lines, "--summary")
        self.assertEqual(list(summary), ["queries", "reached", "total_length", "total_cost",
                                         "mean_us", "p99_us", "edits", "edit_mean_us",
                                         "bake_ms", "memory_bytes"])
        self.assertEqual((summary["queries"], summary["reached"], summary["edits"]), (3, 2, 1))
        total = sum(answer["length"] for answer in self.answers(lines))
        self.assertAlmostEqual(summary["total_length"], total)
        self.assertTrue(0 < summary["mean_us"] <= summary["p99_us"] and summary["memory_bytes"] > 0)

    def test_an_empty_batch_is_no_error(self):
        self.assertEqual(self.answers([""]), [])
        self.assertEqual(self.answers([], "--summary")[0]["queries"], 0)

    def test_text_gives_a_line_a_query(self):
        lines = text_of([OVER, RAISE, OVER])
        result = self.run_program("path", "w.json", "--batch", "-", stdin=lines)
        self.assertEqual([line.split(":")[0] for line in result.stdout.splitlines()],
                         ["reached", "partial"])

    def test_each_answer_comes_before_the_next_line_is_read(self):
        command = [self.program, "path", "w.json", "--batch", "-", "--json"]
        with subprocess.Popen(command, cwd=self.folder, env=self.environment, text=True,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            for lines, status in [([OVER], "reached"), ([RAISE, OVER], "partial")]:
                process.stdin.write(text_of(lines))
                process.stdin.flush()
                self.assertEqual(json.loads(process.stdout.readline())["status"], status)
        self.assertEqual(process.returncode, 0)

    def test_lines_read_the_same_however_they_were_saved(self):
        saved = "\ufeff" + text_of([ACROSS, "", RAISE, OVER]).replace("\n", " \r\n").rstrip()
        answers = self.json_lines("path", "w.json", "--batch", self.write("b", saved), "--json")
        self.assertEqual(answers, self.answers([ACROSS, RAISE, OVER]))

    def test_a_wrong_line_ends_the_batch_after_the_answers_so_far(self):
        for line, *parts in [
            ("1,1 2,2", "a JSON object on each line"),
            ('{"from": [1, 1],', "column"),
            ({"form": [1, 1]}, 'did you mean "from"'),
            ({"from": [1, 1]}, "to: missing"),
            ({**OVER, "radius": -1}, "radius"),
            ({**OVER, "remove": "crate"}, '"from"'),
            ({"put": {"id": "new", "at": [1, 1]}}, "needs a \"model\" or a shape"),
            ({"put": {"id": "new", "model": "crate"}}, 'needs an "at"'),
            ({"put": {"id": "new", "model": "crat", "at": [1, 1]}}, 'did you mean "crate"'),
            ({"put": {"id": "new", "model": "bridge", "at": [1, 1]}}, "has a graph"),
            ({"put": {"id": "crate", "at": [99, 99]}}, "no ground"),
            ({"put": {"id": "wall", "at": [1, 1]}}, '"wall" is static'),
            ({"remove": "wall"}, '"wall" is static'),
            ({"remove": "crat"}, 'did you mean "crate"'),
            ({"edge": {**RAISE["edge"], "index": 1}}, "no edge 1"),
            ({"edge": {**RAISE["edge"], "object": "crate"}}, "no graph"),
            ({"edge": {**RAISE["edge"], "object": "brige"}}, 'did you mean "bridge"'),
            (" " * (1 << 20) + "{}", "at most"),
        ]:
            with self.subTest(parts):
                name = self.write("b.jsonl", text_of([OVER, "", line, OVER]))
                result = self.run_program("path", "w.json", "--batch", name, "--json", status=2)
                self.assertEqual(result.stdout.count("\n"), 1)
                self.assert_mentions(result.stderr, "b.jsonl: line 3", *parts)

    def test_a_scenario_runs_between_cell_centres_however_it_was_saved(self):
        world = self.write("placed.json", {"ground": [{"grid": "room.map", "cell": 2,
                                                       "origin": [10, 1, 0]}]})
        for text in (
            SCENARIO,
            "\ufeff" + SCENARIO.replace("\n", "\r\n\r\n").replace("version 1", "version 1.0"),
            SCENARIO.replace("\t", " ").replace("room.map", "my maps/other.map").strip(),
        ):
            answers = self.json_lines("path", world, "--batch", self.write("A.SCEN", text),
                                      "--radius", 0, "--json")
            self.assertEqual([answer["points"] for answer in answers],
                             [[[11, 1, 1], [14, 1, 4], [16, 1, 4], [17, 1, 1]],
                              [[11, 1, 1], [11, 1, 5]]])

    def test_a_wrong_scenario_is_refused(self):
        for world, text, *parts in [
            ("room.map", SCENARIO.replace("4\t3", "3\t4"), "line 2", "3 wide and 4 high"),
            ("room.map", SCENARIO.replace("3\t0\t6", "4\t0\t6"), "line 2", "goal x", "0 to 3"),
            ("room.map", SCENARIO.replace("\t6.41", ""), "line 2", "9 fields"),
            ("room.map", SCENARIO.replace("version 1\n", ""), "line 1", "version 1"),
            ("w.json", SCENARIO, "no grid"),
        ]:
            result = self.run_program("path", world, "--batch", "-", stdin=text, status=2)
            self.assert_mentions(result.stderr, "standard input", *parts)


class Filters(ProgramTest):
    def test_a_door_stops_only_those_in_its_layer_who_lack_its_key(self):
        self.write("w.json", {"ground": [{"rect": [0, 0, 20, 20]}]})
        door = {"id": "door", "box": [1, 2, 22], "at": [10, 0, 10], "lock": 3, "layer": 2}
        lines = [{"put": door}, ACROSS, {**ACROSS, "keys": []}, {**ACROSS, "keys": [0, 31]},
                 {**ACROSS, "keys": [], "layer": 0},
                 {"put": {"id": "door", "sensor": True, "lock": None}}, {**ACROSS, "keys": []}]
        answers = self.json_lines("path", "w.json", "--batch", "-", "--json", "--keys", "1,3",
                                  "--layer", 2, stdin=text_of(lines))
        self.assertEqual([answer["status"] for answer in answers],
                         ["reached", "partial", "partial", "reached", "reached"])

    def test_a_key_that_no_lock_can_have_is_refused(self):
        self.write("w.json", BANKS)
        result = self.run_program("path", "w.json", "--batch", "-", "--keys", "1,32", status=2)
        self.assertIn("--keys: ", result.stderr)
        result = self.run_program("path", "w.json", "--batch", "-", status=2,
                                  stdin=text_of([{**ACROSS, "keys": [32]}]))
        self.assertIn("line 1: keys[0]: ", result.stderr)


unittest.main()
