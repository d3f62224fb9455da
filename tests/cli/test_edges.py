"""Authored edges in the awkward places: rims, joins, covered nodes and one-way bypasses."""

import json
import unittest

from programs import ProgramTest

BANKS = [{"rect": [0, 0, 10, 20]}, {"rect": [20, 0, 30, 20]}]
WEST = [2, 0, 10]
EAST = [28, 0, 10]


def span(name, xs, **fields):
    """A straight run of edges along z = 10."""
    edges = [{"from": i, "to": i + 1, **fields} for i in range(len(xs) - 1)]
    nodes = [[x, 0, 10] for x in xs]
    return {"id": name, "at": [0, 0, 0], "graph": {"nodes": nodes, "edges": edges}}


def crate(x, length=2):
    return {"put": {"id": "crate", "box": [length, 1, 1], "at": [x, 0, 10]}}


def trip(start, goal):
    return {"from": start, "to": goal, "radius": 0.4}


class Edges(ProgramTest):
    def ask(self, objects, *lines):
        world = self.write("w.json", {"ground": BANKS, "objects": objects})
        return self.json_lines("path", world, "--batch", "-", "--json",
                               stdin="\n".join(map(json.dumps, lines)))

    def statuses(self, objects, *lines):
        return [answer["status"] for answer in self.ask(objects, *lines)]

    def test_a_node_on_the_rim_of_the_ground_is_an_entrance(self):
        self.assertEqual(self.statuses([span("a", [10, 20])], trip(WEST, EAST)), ["reached"])
        self.assertEqual(self.statuses([span("a", [10.1, 20])], trip(WEST, EAST)), ["partial"])

    def test_objects_that_stand_end_to_end_join_up(self):
        for start, status in [(15.005, "reached"), (15.1, "partial")]:
            spans = [span("a", [9, 15]), span("b", [start, 21])]
            self.assertEqual(self.statuses(spans, trip(WEST, EAST)), [status])

    def test_a_closed_edge_may_be_walked_off_but_not_onto(self):
        close = {"edge": {"object": "a", "index": 1, "passable": False}}
        trips = [trip([15, 0, 10], EAST), trip([12, 0, 10], EAST), trip(WEST, [15, 0, 10])]
        self.assertEqual(self.statuses([span("a", [9, 12, 18, 21])], close, *trips),
                         ["reached", "partial", "partial"])

    def test_a_crate_on_a_node_is_passed_on_the_allowed_side(self):
        [answer] = self.ask([span("a", [9, 15, 21], bypass="left")], crate(15), trip(WEST, EAST))
        self.assertEqual(answer["status"], "reached")
        self.assertEqual(max(z for _, _, z in answer["points"]), 10)
        self.assertAlmostEqual(min(z for _, _, z in answer["points"]), 9.1, delta=0.005)

    def test_a_start_in_a_static_object_beside_an_edge_steps_out(self):
        rock = {"id": "rock", "box": [1, 1, 1], "at": [8, 0, 8.5]}
        [answer] = self.ask([span("a", [6, 21], bypass="left"), rock],
                            trip([8, 0, 8.4], [8, 0, 8.4]))
        self.assertEqual(answer["status"], "partial")

    def test_a_one_way_bypass_may_step_back_round_a_bulge(self):
        barrel = {"put": {"id": "b", "cylinder": {"radius": 0.6, "height": 1}, "at": [15, 0, 10.8]}}
        bridge = span("a", [9, 21], bypass="right", one_way=True)
        self.assertEqual(self.statuses([bridge], barrel, trip(WEST, EAST), trip(EAST, WEST)),
                         ["reached", "partial"])

    def test_a_one_way_edge_that_is_all_covered_is_still_one_way(self):
        bridge = span("a", [9, 14, 16, 21], bypass="both")
        bridge["graph"]["edges"][1]["one_way"] = True
        self.assertEqual(self.statuses([bridge], crate(15, 4), trip(WEST, EAST), trip(EAST, WEST)),
                         ["reached", "partial"])


unittest.main()
