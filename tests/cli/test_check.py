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
                          "memory_bytes", "spawn", "near_misses"])
        self.assertEqual([report[key] for key in list(report)[:4]], [112, 2, 4, "corners"])
        (report,) = self.json_lines("check", world, "--json")
        self.assertAlmostEqual(report["area"], 9.2**2 - 2.8**2 + 3.2**2, delta=0.1)

    def test_a_bridge_makes_one_island_of_two(self):
        text = self.run_program("check", self.write("w.json", BANKS)).stdout
        self.assertRegex(text, "islands +1\n")
        self.assertRegex(text, "objects +2 static, 1 dynamic\n")

    def test_sensors_locks_and_layers_are_listed_and_drawn_but_take_no_ground(self):
        edges = [{"from": 0, "to": 1, "lock": 7}, {"from": 1, "to": 2, "kind": "jump"}]
        world = self.write("w.json", {
            "ground": [{"rect": [0, 0, 10, 10]}],
            "areas": [{"rect": [0, 0, 2, 2], "cost": 3}, {"rect": [2, 0, 4, 2], "cost": 0.5}],
            "objects": [
                {"id": "hall", "box": [10, 1, 2], "at": [5, 5], "sensor": True},
                {"id": "door", "box": [1, 1, 1], "at": [2, 8], "lock": 31, "layer": 4},
                {"id": "chest", "box": [1, 1, 1], "at": [5, 8], "layer": 2},
                {"id": "way", "at": [1, 1],
                 "graph": {"nodes": [[0, 0, 0], [2, 0, 0], [4, 0, 0]], "edges": edges}}]})
        text = self.run_program("check", world, "--svg", "a.svg").stdout
        self.assert_mentions(text, "84.6 m2", "1 static, 2 dynamic, 1 sensor\n",
                             "on 1 object and 1 edge", "keys: 7 31\n", "2 objects in one layer")
        picture = (self.folder / "a.svg").read_text()
        for style in "sensor", "locked", "layered", "locked-edge", "jump", "cheap", "dear":
            self.assertIn(f'class="{style}"', picture)
        self.assertNotIn('class="dynamic', picture)

    def test_ground_too_small_to_stand_on_is_an_error_with_a_diagram(self):
        self.write("room.map", ROOM)
        world = self.write("w.json", {"ground": [{"grid": "room.map", "cell": 0.01}]})
        result = self.run_program("check", world, "--svg", "a.svg", status=2)
        self.assert_mentions(result.stderr, "w.json", "0.04 by 0.03 m", "scale")
        self.assertTrue((self.folder / "a.svg").exists())

    def test_a_spawn_off_the_ground_gets_a_warning(self):
        world = self.write("w.json", {**BANKS, "spawns": [[1, 0, 1], [25, 0, 1]]})
        result = self.run_program("check", world, "--json")
        self.assertEqual(result.stderr.count("warning"), 1)
        self.assertIn("25,0,1", result.stderr)

    def warnings(self, *objects):
        world = self.write("w.json", {**BANKS, "objects": objects})
        return self.run_program("check", world, "--json").stderr.splitlines()

    def test_a_graph_with_no_entrance_gets_a_warning_with_the_remedy(self):
        bridge = BANKS["objects"][0]
        for change, cure in [({"at": [25, 0.7, 10]}, "0.7 m above"), ({"yaw": 90}, '"yaw"')]:
            (warning,) = self.warnings({**bridge, **change})
            self.assert_mentions(warning, '"bridge" has no entrance', cure)
        huts = [{"id": f"hut{x}", "box": [1, 1, 2], "at": [x, 0, 10]} for x in (19, 31)]
        self.assertIn("cannot stand by node 0", self.warnings(bridge, *huts)[0])

    def test_a_graph_that_is_entered_through_another_gets_none(self):
        def span(name, *nodes):
            graph = {"nodes": nodes, "edges": [{"from": 0, "to": 1}]}
            return {"id": name, "at": [0, 0, 10], "graph": graph}

        pier = span("pier", [22, 1, 0], [27, 1, 0])
        self.assertEqual(len(self.warnings(pier)), 1)
        self.assertEqual(self.warnings(pier, span("ramp", [19, 0, 0], [22, 1, 0])), [])

    def test_an_edge_through_a_static_object_gets_a_warning_but_not_one_that_touches(self):
        bridge = BANKS["objects"][0]
        rock = {"id": "rock", "box": [2, 2, 2], "at": [25, -1, 10]}
        (warning,) = self.warnings(bridge, rock)
        self.assert_mentions(warning, 'edge 0 of "bridge" goes through "rock"', "dynamic")
        for at in [[25, -2, 10], [25, 0.5, 10], [25, -1, 11], [32, -1, 10]]:
            self.assertEqual(self.warnings(bridge, {**rock, "at": at}), [])
        self.assertEqual(self.warnings(bridge, {**rock, "dynamic": True}), [])


class Cache(ProgramTest):
    def setUp(self):
        super().setUp()
        # Only a large enough bake is cached, so the world has many pillars.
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
