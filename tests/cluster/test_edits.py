"""Edits that are made through one node, and kept for all."""

import json
import unittest
from pathlib import Path

from nodes import ClusterTest, Watcher, await_true, metres
from peers import (CAST, DONE, ERROR, FORBIDDEN, HIT, HOST, JOIN, JOINED, LIMIT, NOT_FOUND, PAINT,
                   PUT, REMOVE, SPECTATOR)
from running import of_kind, put, read_until

BOX = [1, 2000, 1000, 2000]
BANKS = {
    "ground": [{"rect": [0, 0, 20, 20]}, {"rect": [30, 0, 50, 20]}],
    "models": {"bridge": {"graph": {"nodes": [[-6, 0, 0], [6, 0, 0]],
                                    "edges": [{"from": 0, "to": 1}]}}},
    "objects": [{"id": "bridge", "model": "bridge", "at": [25, 0, 10]},
                {"id": "barrel", "box": [1, 1, 1], "at": [5, 0, 18], "dynamic": True}],
}
MEADOW = "type octile\nheight 20\nwidth 60\nmap\n" + ("." * 60 + "\n") * 20


class Edits(ClusterTest):
    columns = 2

    def test_edits_of_one_object_through_two_nodes_each_keep_the_others_fields(self):
        nodes = self.add_nodes(2)
        mover, turner = (self.log_in(node, HOST)[0] for node in nodes)
        self.assertEqual(mover.ask(PUT, "crate", None, BOX, metres(1, 1))[0], DONE)
        await_true(lambda: nodes[1].metric("wend_objects") == nodes[0].metric("wend_objects"), "it")
        steps = range(1, 101)
        mover.send(*([PUT, step, "crate", None, None, metres(step, 5)] for step in steps))
        turner.send(*([PUT, step, "crate", None, None, None, step * 1000] for step in steps))
        for peer in (mover, turner):
            peer.host.flush()
        for peer in (mover, turner):
            answers = [peer.read(DONE, ERROR) for _ in steps]
            self.assertEqual(answers, [[DONE, step] for step in steps])
        for node in nodes:
            watcher = Watcher(self, node)
            await_true(lambda: {"at": [100, 0, 5], "yaw": 100}.items()
                       <= watcher.objects().get("crate", {}).items(), "both edits")

    def test_a_wrong_edit_is_refused_and_a_query_sees_the_edit_before_it(self):
        self.run_program("key", "k")
        node, _ = self.add_nodes(2, "--key", "k")

        def token(role):
            return self.run_program("token", "--key", "k", "--role", role).stdout.strip()
        host, _ = self.log_in(node, HOST, token("host"))
        self.assert_error(host.ask(REMOVE, "nothing"), NOT_FOUND, 'no object "nothing"')
        self.assert_error(host.ask(PUT, "wall-20", None, BOX), 1, "static")
        self.assert_error(self.log_in(node, SPECTATOR, token("spectator"))[0].ask(REMOVE, "cart"),
                          FORBIDDEN, "only a host")
        host.send([PUT, 0, "crate", None, BOX, metres(10, 4)],
                  [CAST, 9, 0, metres(2, 4), metres(18, 4)])
        self.assertAlmostEqual(host.read(HIT)[3][0], 8600, delta=2)

    def test_many_characters_are_removed_when_their_host_leaves(self):
        nodes = self.add_nodes(2)
        host, _ = self.log_in(nodes[0], HOST)
        for _ in range(12):
            host.send(*([JOIN, request] for request in range(1, 501)))
            self.assertEqual({host.read(JOINED, ERROR)[0] for _ in range(500)}, {JOINED})
        host.close()
        await_true(lambda: sum(node.metric("wend_characters") for node in nodes) == 0, "the end")

    def test_the_world_outlasts_all_of_its_nodes_and_a_crash_of_nats(self):
        self.write("world.json", BANKS)
        west, east = self.add_nodes(2)
        self.at(east).edit(
            put("cart", 35, 2, patrol={"points": [[35, 0, 2], [45, 0, 2]], "speed": 1}),
            put("crate", 5, 5), put("crate", 6, 6, yaw=30), {"remove": "barrel"},
            {"edge": {"object": "bridge", "index": 0, "passable": False}})
        before = self.at(west).run_client("watch", "--seconds", 0.5)
        self.assertEqual({event["id"] for event in of_kind(before, "object")},
                         {"bridge", "cart", "crate"})
        for node in (west, east):
            self.kill_node(node)
        self.nats.kill()
        self.nats.start()
        after = self.at(self.add_node()).run_client("watch", "--seconds", 0.5)
        self.assertCountEqual(after, before)
        walk = self.run_client("walk", "--from", "15,10", "--to", "40,10", "--speed", 40, status=1)
        self.assertEqual(of_kind(walk, "path")[-1]["status"], "partial")

    def test_a_repaint_through_one_node_replans_a_walker_on_another(self):
        self.write("meadow.map", MEADOW)
        west, east = self.add_nodes(2, "--planner", "zones", world="meadow.map")
        walker = self.at(west).client("walk", "--from", "2,10", "--to", "25,10", "--speed", 8)
        read_until(walker, lambda event: event.get("reason") == "move")
        self.at(east).edit({"cells": {"rect": [20, 5, 22, 15], "cost": 0}})
        events = read_until(walker, lambda event: event["event"] == "arrived")
        self.assertEqual([path["reason"] for path in of_kind(events, "path")], ["blocked"])
        self.edit({"cells": {"rect": [100, 100, 101, 101], "cost": 0}}, status=2)
        self.stop_all_and_check_recordings()

    def test_a_repaint_that_is_refused_late_leaves_the_one_before_it(self):
        self.write("meadow.map", MEADOW)
        first = self.add_node("--planner", "zones", world="meadow.map")
        host, _ = self.log_in(first, HOST)

        def paint(cell, cost):
            x, z = cell % 60, cell // 60
            return host.ask(PAINT, *metres(x, z), *metres(x + 1, z + 1), cost)
        self.assertEqual([paint(cell, 5000)[0] for cell in (0, 1)], [DONE] * 2)
        cell = 2
        while paint(cell, 5000 + cell)[0] == DONE:
            cell += 1
        self.assert_error(paint(0, 9000), LIMIT, "different costs")
        second = self.add_node("--planner", "zones", world="meadow.map")
        views = [self.at(node).run_client("watch", "--seconds", 0.5) for node in (first, second)]
        self.assertEqual(views[0], views[1])
        self.assertEqual(len(of_kind(views[1], "cells")), cell)

    def test_what_the_first_release_stored_is_read_whole(self):
        """Never remake the fixture. It also pins the level's fingerprint, and the edits' keys."""
        fixture = json.loads(Path(__file__).with_name("version-1.json").read_text())
        self.stop_node(self.add_node())
        self.nats.store(fixture["bucket"])
        self.write("old.json", fixture["world"])
        self.at(self.add_node(world="old.json"))
        self.assertCountEqual(self.run_client("watch", "--seconds", 0.5), fixture["view"])

        self.edit({"remove": "crate"})
        self.kill_node(self.nodes[0])
        events = self.at(self.add_node(world="old.json")).run_client("watch", "--seconds", 0.5)
        self.assertEqual({event["id"] for event in of_kind(events, "object")}, {"bridge", "cart"})


if __name__ == "__main__":
    unittest.main()
