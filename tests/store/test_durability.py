"""`wend serve --db` loses nothing that it has acknowledged, however it ends.

WEND_KILLS sets how often the busy server is killed, and WEND_SEED seeds the timing.
"""

import json
import math
import os
import random
import resource
import subprocess
import threading
import time
import unittest

from running import of_kind, put, read_until
from servers import ROOM, StoreTest

NAMES = 12
OPEN_MAP = "type octile\nheight 30\nwidth 40\nmap\n" + ("." * 40 + "\n") * 30
BRIDGE = {"id": "bridge", "at": [9, 0, 9],
          "graph": {"nodes": [[0, 0, 0], [3, 0, 0]], "edges": [{"from": 0, "to": 1}]}}
CLOSE_BRIDGE = {"edge": {"object": "bridge", "index": 0, "passable": False}}
BLOCK_CELLS = {"cells": {"rect": [3, 4, 6, 8], "cost": 0}}


def apply_edit(state, edit):
    if "remove" in edit:
        return {name: at for name, at in state.items() if name != edit["remove"]}
    return {**state, edit["put"]["id"]: edit["put"]["at"]}


def draw_edit(draw, state):
    name = f"crate-{draw.randrange(NAMES)}"
    if name in state and draw.random() < 0.2:
        return {"remove": name}
    return put(name, draw.randrange(40000) / 1000, draw.randrange(30000) / 1000)


class Durability(StoreTest):
    def edit_until_killed(self, draw, state):
        """Returns the acknowledged state, the one that the last edit would give, and a count."""
        bots = self.client("bots", "--count", 10, "--seconds", 60, stderr=subprocess.DEVNULL)
        editor = self.client("edit", stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)

        def kill():
            for process in (self.server, bots, editor):
                process.kill()

        killer = threading.Timer(draw.uniform(0, 0.9), kill)
        edits = random.Random(draw.random())
        killer.start()
        count = 0
        while True:
            edit = draw_edit(edits, state)
            try:
                os.write(editor.stdin.fileno(), json.dumps(edit).encode() + b"\n")
            except BrokenPipeError:
                break
            if not editor.stdout.readline():
                break
            state = apply_edit(state, edit)
            count += 1
        killer.join()
        for process in (self.server, bots, editor):
            process.__exit__(None, None, None)
        return state, apply_edit(state, edit), count

    def test_busy_server_that_is_killed_at_random_loses_no_acknowledged_edit(self):
        seed = int(os.environ.get("WEND_SEED", 1))
        kills = int(os.environ.get("WEND_KILLS", 20))
        draw = random.Random(seed)
        acknowledged, attempted, total = {}, {}, 0
        for kill in range(kills + 1):
            # Some runs also make checkpoints and trim, so that those are hit too.
            self.serve(*(["--keep", "2s"] if draw.random() < 0.3 else []))
            state = {name: event["at"] for name, event in self.objects().items()}
            self.assertIn(state, [acknowledged, attempted], f"seed {seed}, after kill {kill}")
            if kill < kills:
                acknowledged, attempted, count = self.edit_until_killed(draw, state)
                total += count
        self.stop()
        self.assertGreater(total, kills)
        self.assert_verifies()
        print(f"{kills} kills among {total} acknowledged edits")

    def test_player_finds_its_character_where_it_was(self):
        self.run_program("key", "server.key")
        token = self.run_program("token", "--key", "server.key", "--id", "alice").stdout.strip()
        self.serve("--key", "server.key")
        walker = self.client("walk", "--token", token, "--to", "38,2")
        path = read_until(walker, lambda event: event.get("reason") == "move")[-1]
        began = time.monotonic()
        time.sleep(3)
        self.crash()
        reached = [2 + 4 * (time.monotonic() - began), 0, 2]
        walker.kill()

        self.serve("--key", "server.key")
        spawn, *_, last = of_kind(self.run_client("walk", "--token", token, "--to", "16,4"), "path")
        self.assertEqual(spawn["character"], path["character"])
        self.assertGreater(spawn["seq"], path["seq"])
        self.assertGreater(spawn["start_ms"], path["start_ms"] + 3000)
        self.assertLess(math.dist(spawn["points"][0], reached), 4)
        self.stop()

        # This time the player left cleanly.
        self.serve("--key", "server.key")
        spawn = of_kind(self.run_client("walk", "--token", token, "--to", "16,5"), "path")[0]
        self.assertEqual(spawn["character"], path["character"])
        self.assertLess(math.dist(spawn["points"][0], last["points"][-1]), 0.5)
        self.stop()
        self.assert_verifies()
        self.assertEqual(sorted(path.name for path in self.folder.glob("w.db*")), ["w.db"])

    def test_walk_that_spans_a_restart_says_that_the_character_is_kept(self):
        self.run_program("key", "server.key")
        token = self.run_program("token", "--key", "server.key", "--id", "alice").stdout.strip()
        self.serve("--key", "server.key")
        walker = self.client("walk", "--token", token, "--to", "38,2", "--speed", 1,
                             stderr=subprocess.PIPE)
        read_until(walker, lambda event: event.get("reason") == "move")
        self.crash()
        self.start(self.program, "serve", "world.json", "--db", "w.db", "--key", "server.key",
                   "--port", self.address.split(":")[1], "--http-port", 0)
        self.assert_mentions(walker.stderr.read(), "restarted", "is kept")

    def test_every_kind_of_edit_survives(self):
        given = [{"id": name, "box": [1, 1, 1], "at": [x, 0, 20], "dynamic": True}
                 for x, name in enumerate(["kept", "moved", "removed"])]
        patrol = {"points": [[5, 0, 25], [30, 0, 25]], "speed": 2}
        self.write("open.map", OPEN_MAP)
        worlds = {
            "corners": ({**ROOM, "objects": [*given, BRIDGE]}, CLOSE_BRIDGE),
            "zones": ({"ground": [{"grid": "open.map"}], "objects": given}, BLOCK_CELLS),
        }
        for planner, (world, edit) in worlds.items():
            with self.subTest(planner):
                self.serve("--planner", planner, world=world, db=planner)
                self.edit(put("moved", 7, 7, yaw=15), {"remove": "removed"}, edit,
                          put("<cart> \u00e9", 5, 25, patrol=patrol))
                before = self.view()
                self.assertEqual(len(before), 5 if planner == "corners" else 4)
                self.crash()
                self.serve("--planner", planner, world=world, db=planner)
                self.assertCountEqual(self.view(), before)
                self.stop()
                self.assert_verifies(db=planner)
        self.refuse_to_serve("--planner zones", db="zones", options=["--planner", "corners"])

    def test_file_that_is_gone_takes_no_edits_and_fails_the_health_check(self):
        self.serve(stderr=subprocess.PIPE)
        self.edit(put("stored", 5, 5))
        for name in ("w.db", "w.db-wal"):
            (self.folder / name).rename(self.folder / "away")
            self.edit(put("refused", 9, 9), status=2)
            self.assertIn("deleted", self.errors)
            status, text = self.health()
            self.assertEqual(status, 503)
            self.assert_mentions(text, "cannot store edits", "deleted")
            self.assertIn("edits are refused", self.server.stderr.readline())
            (self.folder / "away").rename(self.folder / name)
            self.assertIn("written again", self.server.stderr.readline())
            self.assertEqual(self.health(), (200, "ok\n"))
        self.assertEqual(list(self.objects()), ["stored"])
        self.assert_verifies()
        (self.folder / "w.db").unlink()
        self.edit(put("refused", 9, 9), status=2)
        self.stop(status=2)

    @unittest.skipUnless(hasattr(resource, "prlimit"), "it needs Linux's prlimit")
    def test_failed_write_takes_the_edit_back_and_harms_nothing(self):
        self.serve(stderr=subprocess.PIPE)
        self.edit(put("stored", 5, 5))
        watcher = self.watch()
        self.limit_files(1)
        for _ in range(2):
            self.edit(put("stored", 9, 9), status=2)
            self.assertIn("cannot store edits", self.errors)
        self.assertIn("edits are refused", self.server.stderr.readline())
        self.assertEqual(self.health()[0], 503)
        self.run_client("walk", "--from", "20,20", "--to", "21,20")
        shown = of_kind(read_until(watcher, lambda event: event["event"] == "path"), "object")
        self.assertEqual(shown[-1]["at"], [5, 0, 5])

        self.limit_files(resource.RLIM_INFINITY)
        self.assertIn("written again", self.server.stderr.readline())
        self.edit(put("later", 15, 5))
        self.limit_files(1)
        self.edit(put("refused", 25, 5), status=2)
        self.stop(status=2)
        self.serve()
        self.assertEqual({name: event["at"] for name, event in self.objects().items()},
                         {"stored": [5, 0, 5], "later": [15, 0, 5]})
        self.stop()
        self.assert_verifies()

    @unittest.skipUnless(hasattr(resource, "prlimit"), "it needs Linux's prlimit")
    def test_failed_write_takes_back_an_edge_or_a_repaint(self):
        self.write("open.map", OPEN_MAP)
        cases = [
            ("corners", {**ROOM, "objects": [BRIDGE]}, CLOSE_BRIDGE, "passable", True),
            ("zones", {"ground": [{"grid": "open.map"}]}, BLOCK_CELLS, "cost", 1),
        ]
        for planner, world, edit, key, before in cases:
            with self.subTest(planner):
                self.serve("--planner", planner, world=world, db=planner, stderr=subprocess.PIPE)
                watcher = self.watch()
                self.limit_files(1)
                self.edit(edit, status=2)
                self.run_client("walk", "--from", "20,20", "--to", "21,20")
                events = read_until(watcher, lambda event: event["event"] == "path")
                self.assertEqual(of_kind(events, *edit)[-1][key], before)
                self.stop(watcher)
                self.stop(status=2)

    def test_change_to_a_patrol_of_the_world_file_survives(self):
        patrol = {"points": [[5, 0, 25], [30, 0, 25]], "speed": 2}
        carts = [{"id": name, "box": [1, 1, 1], "patrol": patrol} for name in ("kept", "hurried")]
        self.serve(world={**ROOM, "objects": carts})
        self.edit({"put": {"id": "hurried", "patrol": {**patrol, "speed": 3}}})
        before = self.objects()
        self.crash()
        self.serve(world={**ROOM, "objects": carts})
        self.assertEqual(self.objects(), before)

    def test_keep_trims_history_and_not_the_world(self):
        self.serve("--keep", "1s")
        self.edit(put("old", 5, 20))
        first = of_kind(self.run_client("walk", "--from", "2,2", "--to", "14,2"), "path")[0]
        last = of_kind(self.run_client("walk", "--from", "2,4", "--to", "3,4"), "path")[-1]
        self.stop()
        paths = of_kind(self.json_lines("replay", "w.db", "--json"), "path")
        self.assertNotIn(first, paths)
        self.assertIn(last, paths)
        (start, end), = self.sql("SELECT min(time_ms), max(time_ms) FROM journal")
        self.assertGreaterEqual(end - start, 1000)
        self.assert_verifies()
        self.serve()
        self.assertEqual(list(self.objects()), ["old"])


if __name__ == "__main__":
    unittest.main()
