"""Terrain costs, the choice of planner, repainting and explanations, from the command line."""

import json
import unittest
import xml.etree.ElementTree as tree

from programs import ProgramTest
from worlds import BANKS, ROOM, grid_map

MARSH = [".......", ".SSSSS.", ".SSSSS.", ".SSSSS.", "@@@@@@@"]
ACROSS = ["--from", "0.5,2.5", "--to", "6.5,2.5", "--radius", 0]


def batch(*lines):
    return "".join(json.dumps(line) + "\n" for line in lines)


class GridTest(ProgramTest):
    def world(self, rows, objects=(), **options):
        piece = {"grid": self.write("level.map", grid_map(rows)), **options}
        return self.write("world.json", {"ground": [piece], "objects": list(objects)})

    def path(self, *arguments, **options):
        return self.json_lines("path", *arguments, "--json", **options)[0]


class Costs(GridTest):
    def test_a_swamp_is_crossed_only_if_that_is_cheaper(self):
        cheap = self.path(self.world(MARSH, costs={"S": 1.1}), *ACROSS, "--moves", 4, "--exact")
        self.assertEqual([cheap["length"], cheap["cost"]], [6, 6.5])
        dear = self.path(self.world(MARSH, costs={"S": 3}), *ACROSS, "--moves", 4, "--exact")
        self.assertEqual([dear["length"], dear["cost"]], [10, 10])

    def test_any_character_can_be_priced_opened_or_blocked(self):
        world = self.world([".RW=G."], costs={"R": 0.5, "W": 4, "=": 2, "G": 0})
        answer = self.path(world, "--from", "0.5,0.5", "--to", "5.5,0.5", "--radius", 0, status=1)
        self.assertEqual([answer["status"], answer["length"], answer["cost"]], ["partial", 3.5, 7])

    def test_the_corner_planner_goes_round_a_swamp_too(self):
        answer = self.path(self.world(MARSH, costs={"S": 3}), *ACROSS, "--planner", "corners")
        self.assertAlmostEqual(answer["cost"], 5 + 2 * (0.5**2 + 1.5**2) ** 0.5, delta=0.02)
        self.assertAlmostEqual(answer["cost"], answer["length"], delta=0.002)

    def test_every_planner_heeds_an_area(self):
        self.write("level.map", grid_map([row.replace("S", ".") for row in MARSH]))
        self.write("world.json", {"ground": [{"grid": "level.map"}],
                                  "areas": [{"rect": [1, 1, 6, 4], "cost": 3}]})
        for planner in "auto", "corners", "zones", "wave":
            answer = self.path("world.json", *ACROSS, "--planner", planner)
            self.assertTrue(8 < answer["length"] <= answer["cost"] < 9.5, (planner, answer))

    def test_a_cost_for_a_letter_that_marks_no_cell_gets_a_warning(self):
        message = self.run_program("check", self.world(MARSH, costs={"S": 2, "t": 3})).stderr
        self.assertIn('prices "t", but no cell', message)
        self.assertNotIn('"S"', message)

    def test_a_wrong_cost_is_refused_by_name(self):
        for costs, *parts in [
            ([3], "costs", "an object"),
            ({"swamp": 3}, "swamp", "one character"),
            ({"": 3}, "one character"),
            ({"S": -1}, "costs.S", "0"),
            ({"S": 1001}, "costs.S", "1000"),
            ({"S": 0.0001}, "costs.S", "at least 0.001"),
            ({"S": "3"}, "costs.S", "number"),
        ]:
            message = self.run_program("check", self.world(MARSH, costs=costs), status=2).stderr
            self.assert_mentions(message, "world.json", *parts)


class Choice(GridTest):
    def assert_choice(self, world, planner, reason, *options):
        report = self.json_lines("check", world, "--json", *options)[0]
        self.assertEqual(report["planner"], planner)
        self.assertIn(reason, report["reason"])
        return report

    def test_check_says_which_planner_it_picked_and_why(self):
        self.assert_choice(self.world(MARSH), "corners", "no costs")
        self.assert_choice(self.world(MARSH), "wave", "asked for", "--planner", "wave")
        self.assert_choice(self.write("banks.json", BANKS), "corners", "not a single grid")
        self.assert_choice(self.world(["." * 2048] * 2048), "zones", "very large")
        world = self.world(MARSH, costs={"S": 3})
        self.assert_choice(world, "zones", "terrain costs")
        self.assertIn("zones, since the grid has terrain costs",
                      self.run_program("check", world).stdout)

    def test_both_planners_find_the_same_area_and_islands(self):
        world = self.world(["...@....", "...@....", "...@..@.", "@@@.....", "........"])
        for radius in [0, 0.25, 0.5, 0.8]:
            zones, corners = (
                self.json_lines("check", world, "--json", "--radius", radius, "--planner", name)[0]
                for name in ["zones", "corners"])
            self.assertEqual([zones["area"], zones["islands"]],
                             [corners["area"], corners["islands"]], radius)

    def test_a_planner_that_cannot_serve_says_what_can(self):
        banks = self.write("banks.json", BANKS)
        result = self.run_program("check", banks, "--planner", "zones", status=2)
        self.assert_mentions(result.stderr, "banks.json", "not a single grid", 'choose "corners"')
        self.assertNotIn("ROS", result.stderr)
        result = self.run_program("path", self.world(MARSH), *ACROSS, "--moves", 4, status=2)
        self.assertIn("--planner zones", result.stderr)

    def test_a_turned_ros_map_is_told_why_it_is_no_grid(self):
        self.write("hall.pgm", "P2 2 2 255 254 254 254 254\n")
        text = ("image: hall.pgm\nresolution: 1\norigin: [0, 0, 0.5]\nnegate: 0\n"
                "occupied_thresh: 0.65\nfree_thresh: 0.196\n")
        for name in ("hall.yaml", "hall.yml"):
            result = self.run_program("check", self.write(name, text), "--planner", "zones",
                                      status=2)
            if "-Dros=enabled" in result.stderr:
                self.skipTest("this build reads no ROS maps")
            self.assert_mentions(result.stderr, "not a single grid", "no yaw")


class Repainting(GridTest):
    def test_a_repaint_is_in_metres_and_changes_the_next_answer(self):
        world = self.world(["....."] * 2, cell=2, origin=[100, 7, 0])
        query = {"from": [101, 7, 1], "to": [109, 7, 1], "radius": 0}
        lines = batch(query, {"cells": {"rect": [104, -9, 106, 9], "cost": 0}}, query,
                      {"cells": {"rect": [104.9, 0.9, 105.1, 1.1], "cost": 2.5}}, query)
        answers = self.json_lines("path", world, "--planner", "zones", "--batch", "-", "--json",
                                  stdin=lines)
        self.assertEqual([(answer["status"], answer["cost"]) for answer in answers],
                         [("reached", 8), ("partial", 3), ("reached", 11)])

    def test_a_repaint_outlasts_any_number_of_radii(self):
        queries = [{"from": [0.5, 0.5], "to": [2.5, 0.5], "radius": i / 100} for i in range(40)]
        answers = self.json_lines(
            "path", self.world(["..."]), "--planner", "zones", "--batch", "-", "--json",
            stdin=batch({"cells": {"rect": [1, 0, 2, 1], "cost": 0}}, *queries))
        self.assertEqual([answer["status"] for answer in answers], ["partial"] * 40)

    def test_a_wrong_repaint_is_refused_with_its_line(self):
        room = self.write("room.map", ROOM)
        for planner, cells, *parts in [
            ("corners", {"rect": [0, 0, 1, 1], "cost": 0}, 'planner "zones"'),
            ("zones", {"rect": [4, 0, 5, 1], "cost": 0}, "off the grid"),
            ("zones", {"rect": [1, 0, 1, 1], "cost": 0}, "cells.rect", "greater"),
            ("zones", {"rect": [0, 0, 1, 1]}, "cost"),
        ]:
            result = self.run_program("path", room, "--planner", planner, "--batch", "-",
                                      stdin=batch({"cells": cells}), status=2)
            self.assert_mentions(result.stderr, "line 1", *parts)


class Explanations(GridTest):
    def classes(self):
        return [element.get("class") for element in tree.parse(self.folder / "out.svg").iter()]

    def test_the_wave_shows_its_numbers(self):
        arguments = [self.write("room.map", ROOM), "--from", "0.5,0.5", "--to", "3.5,0.5",
                     "--planner", "wave", "--moves", 4, "--explain"]
        self.assertIn("  wave:\n    0 1   7\n    1 2   6\n    2 3 4 5\n",
                      self.run_program("path", *arguments).stdout)
        wave = self.path(*arguments, "--svg", "out.svg")["explain"]["wave"]
        self.assertIn({"at": [3.5, 0, 0.5], "number": 7}, wave)
        self.assertEqual(self.classes().count("number"), 10)

    def test_zones_show_each_level_and_the_coarse_route(self):
        rows = ["." * 300] * 10 + ["S" * 290 + "." * 10] + ["." * 300] * 10
        explain = self.path(self.world(rows, costs={"S": 2}), "--from", "1,1", "--to", "299,20",
                            "--explain", "--svg", "out.svg")["explain"]
        self.assertIn({"level": 1, "rect": [64, 0, 128, 21]}, explain["zones"])
        self.assertIn({"level": 0, "rect": [0, 0, 16, 16]}, explain["zones"])
        self.assertEqual([x for x, _, _ in explain["coarse"]], [1, 64, 128, 192, 256, 299])
        self.assertLessEqual({"zone", "zone-border", "coarse", "dear"}, set(self.classes()))


unittest.main()
