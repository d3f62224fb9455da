"""`wend check`, and the cache of bakes."""

import unittest

from programs import ProgramTest
from worlds import BANKS, ROOM


class Check(ProgramTest):
    def test_it_reports_area_islands_and_corners(self):
        world = self.write("w.json", {"ground": [
            {"rect": [0, 0, 10, 10], "holes": [[[4, 4], [6, 4], [6, 6], [4, 6]]]},
            {"rect": [20, 0, 24, 4]},
        ]})
        (report,) = self.json_lines("check", world, "--json", "--radius", 0)
        self.assertEqual(list(report),
                         ["area", "islands", "corners", "planner", "reason", "bake_ms",
                          "memory_bytes"])
        self.assertEqual([report[key] for key in list(report)[:4]], [112, 2, 4, "corners"])
        (report,) = self.json_lines("check", world, "--json")
        self.assertAlmostEqual(report["area"], 9.2**2 - 2.8**2 + 3.2**2, delta=0.1)

    def test_a_bridge_makes_one_island_of_two(self):
        text = self.run_program("check", self.write("w.json", BANKS)).stdout
        self.assertRegex(text, "islands +1\n")
        self.assertRegex(text, "objects +2 static, 1 dynamic\n")

    def test_ground_too_small_to_stand_on_is_an_error_with_a_picture(self):
        self.write("room.map", ROOM)
        world = self.write("w.json", {"ground": [{"grid": "room.map", "cell": 0.01}]})
        result = self.run_program("check", world, "--svg", "a.svg", status=2)
        self.assert_mentions(result.stderr, "w.json", "0.04 by 0.03 m", "scale")
        self.assertTrue((self.folder / "a.svg").exists())

    def test_a_stranded_spawn_gets_a_warning(self):
        world = self.write("w.json", {**BANKS, "spawns": [[1, 0, 1], [25, 0, 1]]})
        result = self.run_program("check", world, "--json")
        self.assertEqual(result.stderr.count("warning"), 1)
        self.assertIn("25,0,1", result.stderr)


class Cache(ProgramTest):
    def setUp(self):
        super().setUp()
        # Enough pillars to be worth keeping.
        rows = ["." * 61 if row % 3 != 1 else (".@.." * 16)[row % 2:][:61] for row in range(60)]
        self.write("a.map", "type octile\nheight 60\nwidth 61\nmap\n" + "\n".join(rows))
        del self.environment["WEND_CACHE"]
        self.environment.update(HOME=str(self.folder / "home"), XDG_CACHE_HOME="")

    def is_cached(self, **environment):
        self.environment.update({name: str(value) for name, value in environment.items()})
        return "from the cache" in self.run_program("check", "a.map").stdout

    def test_each_setting_overrides_the_one_before(self):
        for setting, folder in [
            ({}, "home/.cache/wend"),
            ({"XDG_CACHE_HOME": self.folder / "xdg"}, "xdg/wend"),
            ({"WEND_CACHE": "own/bakes"}, "own/bakes"),
        ]:
            self.assertEqual([self.is_cached(**setting), self.is_cached()], [False, True])
            self.assertTrue(list((self.folder / folder).iterdir()))

    def test_it_can_be_turned_off(self):
        self.assertEqual([self.is_cached(WEND_CACHE="off"), self.is_cached()], [False, False])
        self.assertEqual([path.name for path in self.folder.iterdir()], ["a.map"])

    def test_a_folder_that_cannot_be_made_is_no_error(self):
        self.assertEqual([self.is_cached(WEND_CACHE="a.map/x"), self.is_cached()], [False, False])


unittest.main()
