"""Which database files a server accepts or refuses, and that each holds its whole level."""

import json
import shutil
import subprocess
import unittest
from pathlib import Path

from running import of_kind, put, read_until
from servers import ROOM, StoreTest, read_listing

FIXTURE = Path(__file__).resolve().parent / "version-1"
RAMP = ("v 0 0 0\nv 0 0 8\nv 8 0 8\nv 8 0 0\nv 16 2 8\nv 16 2 0\nv 24 2 8\nv 24 2 0\n"
        "f 1 2 3 4\nf 4 3 5 6\nf 6 5 7 8\n")


class Files(StoreTest):
    def record(self):
        self.serve()
        self.edit(put("crate", 5, 5))
        self.stop()

    def assert_refused(self, *parts):
        before = (self.folder / "w.db").read_bytes()
        self.refuse_to_serve("w.db", *parts)
        self.assert_mentions(self.run_program("replay", "w.db", "--verify", status=2).stderr,
                             "w.db", *parts)
        self.assertEqual((self.folder / "w.db").read_bytes(), before)

    def test_second_server_is_refused_and_a_reader_is_not(self):
        self.serve()
        self.edit(put("crate", 5, 5))
        self.refuse_to_serve("w.db", "in use by another server")
        self.assert_verifies()
        self.assertEqual(list(self.objects()), ["crate"])

    def test_newer_format_is_refused(self):
        self.record()
        self.sql("PRAGMA user_version = 3")
        self.assert_refused("version 3", "newer release")

    def test_other_files_are_refused_and_left_alone(self):
        self.write("world.json", ROOM)
        self.sql("CREATE TABLE accounts (name)")
        self.assert_refused("not a Wend recording")
        self.write("w.db", ROOM)
        self.assert_refused("not a Wend recording")
        self.refuse_to_serve("No such file", db="missing/w.db")
        self.assertIn("No such file", self.run_program("replay", "none.db", status=2).stderr)
        self.assertFalse((self.folder / "none.db").exists())

    def test_damage_is_found(self):
        self.record()
        sound = (self.folder / "w.db").read_bytes()
        for table in ("levels", "journal"):
            for row, data in self.sql(f"SELECT id, data FROM {table}"):
                flipped = data[:-6] + bytes([data[-6] ^ 4]) + data[-5:]
                self.sql(f"UPDATE {table} SET data = ? WHERE id = ?", flipped, row)
                self.assert_refused("damaged")
                self.write("w.db", sound)
        for statement in ("DELETE FROM journal WHERE id = 2", "DELETE FROM journal",
                          "UPDATE journal SET time_ms = time_ms + 1", "DROP TABLE levels"):
            self.sql(statement)
            self.assert_refused("damaged")
            self.write("w.db", sound)
        for data in (sound[:len(sound) // 2], sound[:8192] + b"\xa5" * (len(sound) - 8192)):
            self.write("w.db", data)
            self.assert_refused("damaged")

    def index_page(self):
        (page,), = self.sql("SELECT rootpage FROM sqlite_master WHERE name = 'checkpoints'")
        (size,), = self.sql("PRAGMA page_size")
        return slice((page - 1) * size, page * size)

    def test_index_from_another_moment_is_found_in_small_and_large_files(self):
        for padding in (0, 33 << 20):
            self.record()
            self.sql("CREATE TABLE padding AS SELECT zeroblob(?)", padding)
            page = self.index_page()
            older = (self.folder / "w.db").read_bytes()
            self.record()
            newer = (self.folder / "w.db").read_bytes()
            for rows, index in ((older, newer), (newer, older)):
                self.write("w.db", rows[:page.start] + index[page] + rows[page.stop:])
                self.assert_refused("damaged", "index checkpoints")
                self.run_program("replay", "w.db", "--verify", "--from", 0.001, status=2)
            self.sql("REINDEX")
            self.record()
            self.assert_verifies()
            (self.folder / "w.db").unlink()

    def test_backup_beside_a_stale_log_is_refused_and_left_alone(self):
        self.record()
        backup = (self.folder / "w.db").read_bytes()
        self.record()
        self.serve()
        self.sql("PRAGMA wal_checkpoint(TRUNCATE)")
        self.edit(put("later", 9, 9))
        self.crash()
        self.write("w.db", backup)
        self.assert_refused("damaged")
        for name in ("w.db-wal", "w.db-shm"):
            (self.folder / name).unlink()
        self.serve()
        self.assertEqual(list(self.objects()), ["crate"])

    def test_refusal_of_a_changed_world_names_the_difference(self):
        a, b, c = ({"id": name, "box": [1, 1, 1], "at": [x, 0, 20]} for x, name in enumerate("abc"))
        world = {**ROOM, "objects": [a, b]}
        self.serve(world=world)
        self.stop()
        for change, words in [
            ({"ground": [{"rect": [0, 0, 41, 30]}]}, "piece 1 of the ground differs"),
            ({"ground": ROOM["ground"] * 2}, "was 1 and is 2"),
            ({"objects": [a, c, b]}, '"c" is new'),
            ({"objects": [b]}, '"a" is gone'),
            ({"objects": [a]}, '"b" is gone'),
            ({"objects": [b, a]}, "another order"),
            ({"objects": [a, {**b, "yaw": 1}]}, '"b" or its model differs'),
            ({"objects": [a, {**b, "dynamic": True}]}, '"b" or its model differs'),
            ({"objects": [{**a, "box": [1, 2, 1]}, b]}, '"a" or its model differs'),
            ({"models": {"unused": {"box": [1, 1, 1]}}}, "list of models"),
            ({"radii": [0.5]}, "radii"),
            ({"height": 2}, "height"),
            ({"spawns": []}, "spawns"),
        ]:
            with self.subTest(change):
                self.write("world.json", {**world, **change})
                self.refuse_to_serve("has changed", words)

    def test_changed_world_is_refused_until_the_flag_carries_the_edits_over(self):
        def box(name, x, dynamic=True):
            return {"id": name, "box": [1, 1, 1], "at": [x, 0, 20], "dynamic": dynamic}

        given = [box("untouched", 1), box("moved", 3), box("gone", 5)]
        self.serve(world={**ROOM, "objects": given})
        self.edit(put("moved", 7, 7), {"remove": "gone"}, put("new", 9, 9), put("clash", 11, 11))
        self.stop()
        changed = {"ground": [{"rect": [0, 0, 50, 30]}],
                   "objects": [box("added", 30), box("untouched", 32), box("moved", 34),
                               box("gone", 36), box("clash", 38, dynamic=False)]}
        self.write("world.json", changed)
        self.refuse_to_serve("has changed", "--new-level")
        for options in (["--new-level"], []):
            self.serve(*options, world=changed, stderr=subprocess.PIPE)
            self.assertEqual({name: event["at"][0] for name, event in self.objects().items()},
                             {"added": 30, "untouched": 32, "moved": 7, "new": 9, "clash": 38})
            self.stop()
            self.assertEqual('"clash"' in self.server.stderr.read(), bool(options))
        self.assert_verifies()

    def test_repaints_that_are_left_out_share_one_warning(self):
        self.write("open.map", "type octile\nheight 9\nwidth 9\nmap\n" + ("." * 9 + "\n") * 9)
        world = {"ground": [{"grid": "open.map"}]}
        self.serve("--planner", "zones", world=world)
        self.edit(*({"cells": {"rect": [x, 1, x + 1, 2], "cost": 0}} for x in (1, 3, 5)))
        self.stop()
        self.serve("--planner", "corners", "--new-level", world=world, stderr=subprocess.PIPE)
        self.stop()
        warning, = (line for line in self.server.stderr if "left out" in line)
        self.assert_mentions(warning, "3 edits", "repaint")

    def test_mesh_level_replays_without_its_files(self):
        self.write("ramp.obj", RAMP)
        check = subprocess.run([self.program, "check", "ramp.obj"], cwd=self.folder,
                               env=self.environment, capture_output=True, text=True)
        if "cannot read meshes" in check.stderr:
            self.skipTest("this build reads no meshes")
        for _ in range(2):
            self.serve(world="ramp.obj")
            self.run_client("walk", "--from", "2,4", "--to", "22,5", "--speed", 40)
            self.stop()
        (self.folder / "ramp.obj").unlink()
        self.assert_verifies()

    def test_options_that_make_no_sense_are_refused(self):
        self.record()
        for arguments, cause in [
            (["serve", "world.json", "--keep", "1h"], "needs --db"),
            (["serve", "world.json", "--db", "w.db", "--keep", "soon"], "7d"),
            (["serve", "world.json", "--db", "w.db", "--keep", "0"], "above 0"),
            (["replay", "w.db", "--reason", "move,colision"], "collision"),
            (["replay", "w.db", "--verify", "--serve"], "only one"),
            (["replay", "w.db", "--from", "2m", "--to", "90"], "later"),
            (["replay", "w.db", "--svg", "./w.db"], "overwrite"),
            (["replay", "w.db", "--compare"], "needs a value"),
            (["replay", "w.db", "--verify", "--from", "1h"], "past the end"),
            (["replay", "w.db", "--serve", "--port", "0", "--from", "1h"], "runs from 0.000 s"),
            (["replay", "w.db", "--port", "0"], "--port needs --serve"),
            (["replay", "w.db", "--verify", "--tick-rate", "10"], "--tick-rate needs --serve"),
            (["serve", "w.db", "--port", "0"], "wend replay"),
        ]:
            self.assertIn(cause, self.run_program(*arguments, status=2).stderr)

    def test_version_1_lists_plays_and_serves_on(self):
        """Never regenerate these files: they stand for what users have stored."""
        for name in ("w.db", "seen.jsonl"):
            shutil.copy(FIXTURE / name, self.folder)
        listed = read_listing(FIXTURE / "listed.jsonl")
        self.assertEqual(self.json_lines("replay", "w.db", "--json"), listed)
        self.run_program("replay", "w.db", "--compare", "seen.jsonl")
        # A later planner may choose otherwise, but must be able to say so.
        verified = subprocess.run([self.program, "replay", "w.db", "--verify", "--json"],
                                  cwd=self.folder, env=self.environment, capture_output=True)
        outcome = json.loads(verified.stdout)
        self.assertTrue(outcome["match"] or outcome["explanation"])

        self.listen("replay", "w.db", "--serve", "--rate", 20)
        paths = of_kind(listed, "path")
        self.assertEqual(of_kind(read_until(self.watch(), paths[-1].__eq__), "path"), paths)
        self.stop()

        self.serve("--new-level", world=ROOM)
        self.assertEqual(self.objects()["crate"]["at"], [16, 0, 10])


if __name__ == "__main__":
    unittest.main()
