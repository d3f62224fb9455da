"""wend-client and the example, against a real server on loopback."""

import json
import os
import signal
import socket
import subprocess
import time
import unittest

from running import TIMEOUT_S, ServerTest, of_kind, read_until

STROLL = os.path.abspath(os.environ["WEND_STROLL"])

WORLD = {
    "ground": [{"rect": [0, 0, 40, 20]}, {"rect": [50, 0, 60, 20]}],
    "models": {"crate": {"box": [2, 1, 2]}},
    "objects": [{"id": "well", "cylinder": {"radius": 1, "height": 1}, "at": [35, 0, 15]}],
    "spawns": [[2, 0, 2]],
}
WALL = {"put": {"id": "wall", "box": [1, 2, 30], "at": [10, 0, 10]}}


class Commands(ServerTest):
    def setUp(self):
        super().setUp()
        self.serve("world.json", WORLD)

    def serve(self, name, content, *options):
        self.listen("serve", self.write(name, content), *options)

    def begin(self, command, options=""):
        return self.client(command, *options.split(), stdin=subprocess.PIPE, stderr=subprocess.PIPE)

    def finish(self, process, status, text=None):
        process.stdin.write(text or "")
        process.stdin.close()
        events = [json.loads(line) for line in process.stdout]
        self.errors = process.stderr.read()
        self.assertEqual(process.wait(TIMEOUT_S), status, self.errors)
        return events

    def test_a_watcher_prints_what_the_walker_does(self):
        watcher = self.watch()
        walked = self.finish(self.begin("walk", "--from 1,1 --to 9,0,7 --speed 20"), 0)
        self.assertEqual(walked[0]["event"], "joined")
        self.assertEqual([path["reason"] for path in of_kind(walked, "path")], ["spawn", "move"])
        self.assertEqual(walked[-2]["points"], [[1, 0, 1], [9, 0, 7]])
        self.assertEqual(walked[-1]["at"], [9, 0, 7])
        self.assertEqual(read_until(watcher, event="left")[-4:-1], walked[1:])
        watcher.send_signal(signal.SIGINT)
        self.assertEqual(watcher.wait(TIMEOUT_S), 0)

    def test_a_repaint_reaches_clients_and_turns_a_walker_aside(self):
        field = "type octile\nheight 9\nwidth 40\nmap\n" + ("." * 40 + "\n") * 9
        wall = {"cells": {"rect": [30.2, -5, 30.8, 6], "cost": 0}}
        shown = {"event": "cells", "rect": [30, 0, 31, 6], "cost": 0}
        self.serve("field.map", field)
        self.edit(wall, status=2)
        self.assertIn('planner "zones"', self.errors)

        self.serve("field.map", field, "--planner", "zones")
        watcher = self.watch()
        walker = self.begin("walk", "--from 1,1 --to 38,1 --speed 8")
        read_until(watcher, event="path", reason="move")
        self.edit({"cells": {"rect": [30, 2, 31, 3], "cost": 2.5}}, wall)
        seen = read_until(watcher, event="path", reason="blocked")
        self.assertEqual(of_kind(seen, "cells")[-1], shown)
        self.assertGreaterEqual(max(z for _, _, z in seen[-1]["points"]), 6.4)
        self.assertEqual(read_until(self.watch(), event="cells")[-1], shown)
        self.assertEqual(self.finish(walker, 0)[-1]["at"], [38, 0, 1])

    def test_a_walk_to_its_own_start_ends(self):
        self.assertEqual(self.finish(self.begin("walk", "--to 2,2"), 0)[-1]["at"], [2, 0, 2])

    def test_a_goal_out_of_reach_or_a_start_off_the_ground_exits_with_1(self):
        walked = self.finish(self.begin("walk", "--from 38,5 --to 55,5 --speed 20"), 1)
        self.assertEqual(of_kind(walked, "path")[-1]["status"], "partial")
        self.finish(self.begin("walk", "--from 45,5 --to 5,5"), 1)
        self.assertIn("nowhere to stand", self.errors)

    def test_a_patient_walker_goes_on_when_the_way_opens(self):
        self.edit(WALL)
        self.finish(self.begin("walk", "--from 8,5 --to 12,5 --speed 20 --wait 0.2"), 1)
        walker = self.begin("walk", "--from 8,5 --to 12,5 --speed 20 --wait 60")
        read_until(walker, event="arrived")
        self.edit({"remove": "wall"})
        self.assertEqual(self.finish(walker, 0)[-1]["at"], [12, 0, 5])

    def test_a_watcher_spells_objects_as_they_were_put(self):
        watcher = self.watch()
        puts = [
            {"id": "<b>\n\"é", "cylinder": {"radius": 0.5, "height": 2}, "at": [5, 0, 5]},
            {"id": "wedge", "outline": [[0, 0], [0, 1.5], [1, 0]], "height": 1, "at": [8, 0, 5]},
            {"id": "cart", "box": [2, 1, 1], "at": [4, 0, 15], "yaw": 12.5,
             "patrol": {"points": [[4, 0, 15], [16, 0, 15]], "speed": 1.5}},
        ]
        applied = self.edit(*({"put": put} for put in puts), {"remove": "wedge"})
        self.assertEqual([event["line"] for event in applied], [1, 2, 3, 4])
        seen = read_until(watcher, event="removed", id="wedge")
        for put, event in zip(puts, of_kind(seen, "object")[1:], strict=True):
            self.assertEqual(event, {"event": "object", "dynamic": True, "yaw": 0, **put})

    def test_an_objects_data_is_set_kept_and_cleared(self):
        watcher = self.watch()
        read_until(watcher, event="object", id="well")
        crate = {"id": "c", "model": "crate", "at": [5, 0, 5]}
        self.edit(*({"put": {**crate, **fields}}
                    for fields in ({"data": "é" * 512}, {"yaw": 1}, {"data": ""})))
        seen = [read_until(watcher, event="object", id="c")[-1].get("data") for _ in range(3)]
        self.assertEqual(seen, ["é" * 512, "é" * 512, None])
        for data, cause in ("é" * 512 + "!", "may have 1024 bytes"), ({}, "expected a string"):
            self.edit({"put": {**crate, "data": data}}, status=2)
            self.assertIn(f"line 1: put.data: {cause}", self.errors)

    def test_a_range_hides_what_is_far_away(self):
        watcher = self.watch("--at", "5,5", "--range", 3)
        self.finish(self.begin("walk", "--from 20,5 --to 22,5 --speed 50"), 0)
        self.finish(self.begin("walk", "--from 10,5 --to 1,5 --speed 50"), 0)
        self.edit({"put": {"id": "near", "model": "crate", "at": [5, 0, 7]}})
        seen = read_until(watcher, event="object")
        self.assertEqual(seen[-1]["id"], "near")
        self.assertEqual([path["points"][0] for path in of_kind(seen, "path")], [[10, 0, 5]])

    def test_editing_stops_at_the_first_failure_and_names_its_line(self):
        applied = self.edit(WALL, {"remove": "ghost"}, {"remove": "wall"}, status=2)
        self.assertEqual(len(applied), 1)
        self.assertRegex(self.errors, "line 2: .*ghost")
        self.finish(self.begin("edit"), 2, '\n{"put": {"id": "wall", "yew": 1}}\n')
        self.assertRegex(self.errors, "line 2: .*yaw")
        self.edit({"remove": "wall"})

    def test_an_editor_outlasts_a_pause_in_its_input(self):
        editor = self.begin("edit", "--timeout 3")
        print(json.dumps(WALL), file=editor.stdin, flush=True)
        read_until(editor, event="applied")
        time.sleep(4)
        self.assertEqual(len(self.finish(editor, 0, '{"remove": "wall"}')), 1)

    def test_bots_wander_and_are_summed_up(self):
        watcher = self.watch()
        bots = self.begin("bots", "--count 5 --seconds 60 --range 2")
        for _ in range(15):
            read_until(watcher, event="path", reason="move")
        bots.send_signal(signal.SIGTERM)
        [summary] = self.finish(bots, 0)
        self.assertEqual((summary["clients"], summary["dropped"]), (5, 0))
        self.assertGreaterEqual(summary["paths"], 10)
        self.assertGreater(summary["reply_p99_ms"], 0)
        self.assertGreater(summary["bytes_in_per_client_s"], 0)

    def test_a_server_that_is_gone_is_an_error(self):
        watcher = self.begin("watch")
        read_until(watcher, event="joined")
        self.server.terminate()
        self.finish(watcher, 2)
        self.assertIn(self.address, self.errors)
        with socket.socket(type=socket.SOCK_DGRAM) as mute:
            mute.bind(("127.0.0.1", 0))
            self.address = f"127.0.0.1:{mute.getsockname()[1]}"
            self.finish(self.begin("walk", "--to 1,1 --timeout 0.2"), 2)
            self.assertIn("no server answered", self.errors)
            self.finish(self.begin("bots", "--seconds 0.2"), 2)

    def test_the_example_strolls(self):
        stroll = self.spawn(STROLL, self.address)
        lines = stroll.communicate(timeout=TIMEOUT_S)[0].splitlines()
        self.assertEqual(stroll.returncode, 0)
        self.assertNotEqual(lines[0], lines[-1])


unittest.main()
