"""`wend replay` on what real clients did: listing, verifying, playing and comparing."""

import json
import shutil
import tempfile
import time
import unittest
from pathlib import Path
from xml.etree import ElementTree

from running import TIMEOUT_S, of_kind, put, read_until
from servers import ROOM, StoreTest

LANES = [5, 15, 25]
NAME = "<b>crate</b> {} {}"
PEERS = ["0.jsonl", "1.jsonl", "2.jsonl"]


def is_paused(event):
    return event["event"] == "clock" and event["rate"] == 0


class Replay(StoreTest):
    recorded = None

    def setUp(self):
        super().setUp()
        if not Replay.recorded:
            Replay.seen = self.record()
            Replay.recorded = tempfile.TemporaryDirectory()
            self.addClassCleanup(Replay.recorded.cleanup)
            shutil.copytree(self.folder, Replay.recorded.name, dirs_exist_ok=True)
        shutil.copytree(Replay.recorded.name, self.folder, dirs_exist_ok=True)
        self.paths = self.seen[0]

    def record(self):
        """Three clients each walk into two crates. Returns the paths that three watchers saw."""
        self.serve(world={**ROOM, "ground": [{"rect": [0, 0, 70, 30]}]})
        watchers = [self.watch("--record", name) for name in PEERS]
        time.sleep(0.3)
        walkers = [self.client("walk", "--from", f"2,{z}", "--to", f"68,{z}", "--speed", 10)
                   for z in LANES]
        for walker in walkers:
            read_until(walker, lambda event: event.get("reason") == "move")
        self.edit(*(put(NAME.format(1, z), 26, z) for z in LANES))
        replans = [read_until(walker, lambda event: event["event"] == "path")[-1]
                   for walker in walkers]
        self.edit(*(put(NAME.format(2, z), 58, z + (path["points"][-2][2] - z) / 4)
                    for z, path in zip(LANES, replans)))
        for walker in walkers:
            read_until(walker, lambda event: event["event"] == "arrived")
            self.assertEqual(walker.wait(TIMEOUT_S), 0)
        time.sleep(0.3)
        seen = [of_kind(self.stop(watcher), "path") for watcher in watchers]
        self.stop()
        return seen

    def listed(self, *arguments):
        return self.json_lines("replay", "w.db", "--json", *arguments)

    def control(self, *arguments, status=0):
        events = self.run_client("replay", *arguments, status=status)
        return events[-1] if events else None

    def test_three_new_clients_get_the_paths_that_three_recorded_ones_got(self):
        self.assertGreaterEqual([path["reason"] for path in self.paths].count("collision"), 3)
        self.listen("replay", "w.db", "--serve", "--paused")
        watchers = [self.watch("--record", f"again-{name}") for name in PEERS]
        self.control("--rate", 8)
        for watcher in watchers:
            read_until(watcher, lambda event: event.get("rate") == 8)
        again = [of_kind(read_until(watcher, is_paused), "path") for watcher in watchers]
        for paths in self.seen + again:
            self.assertEqual(paths, self.paths)
        for watcher in watchers:
            self.stop(watcher)
        self.run_program("replay", "w.db", "--compare", *(f"again-{name}" for name in PEERS))

    def test_playing_starts_by_itself_and_takes_no_command(self):
        self.listen("replay", "w.db", "--serve", "--rate", 50)
        events = read_until(self.watch(), self.paths[-1].__eq__)
        self.assertEqual(of_kind(events, "path"), self.paths)
        self.edit(put("crate", 1, 1), status=2)
        self.assertIn("plays a recording", self.errors)
        self.stop()
        self.serve(db="other.db")
        self.control("--pause", status=2)
        self.assertIn("is live", self.errors)

    def test_all_peers_follow_seeks_in_both_directions(self):
        self.listen("replay", "w.db", "--serve", "--paused")
        watchers = [self.watch(), self.watch("--at", "35,15", "--range", 100)]
        moves = [path for path in self.paths if path["reason"] == "move"]
        last_replans = list({path["character"]: path for path in self.paths}.values())
        for paths in (last_replans, moves, last_replans):
            time_ms = max(path["start_ms"] for path in paths) + 20
            clock = self.control("--seek", time_ms / 1000)
            self.assertEqual(clock, {"event": "clock", "time_ms": time_ms, "rate": 0})
            for watcher in watchers:
                self.assertEqual(read_until(watcher, lambda event: event["event"] == "reset")[-2],
                                 clock)
                shown = [read_until(watcher, lambda event: event["event"] == "path")[-1]
                         for _ in paths]
                self.assertCountEqual(shown, paths)

    def test_skipping_stops_before_each_collision(self):
        self.listen("replay", "w.db", "--serve", "--paused")
        self.control("--previous", status=1)
        starts = sorted(path["start_ms"] for path in self.paths
                        if path["reason"] in ("collision", "blocked"))
        first = self.control("--next")["time_ms"]
        self.assertTrue(500 <= starts[0] - first <= 600, (first, starts))
        second = self.control("--next")["time_ms"]
        self.assertGreater(second, first)
        self.assertEqual(self.control("--previous")["time_ms"], first)
        timeline, clock = self.run_client("replay", "--seek", "1h")
        self.assertEqual(clock["time_ms"], timeline["end_ms"])
        self.control("--next", status=1)
        self.assertIn("no later collision", self.errors)

    def test_listing_has_the_paths_that_watchers_saw_and_filters_them(self):
        self.assertEqual(of_kind(self.listed(), "path"), self.paths)
        self.assertEqual(
            of_kind(self.listed("--character", 2, "--reason", "move,spawn"), "path"),
            [path for path in self.paths if path["character"] == 2][:2])
        split_s = max(path["start_ms"] for path in self.paths if path["reason"] == "move") / 1000
        early = of_kind(self.listed("--to", split_s), "path")
        self.assertEqual(len(early), 6)
        late = of_kind(self.listed("--from", split_s + 0.001), "path")
        self.assertEqual(early + late, self.paths)

    def test_collision_shows_who_met_what_and_both_paths(self):
        collisions = of_kind(self.listed(), "collision")
        self.assertCountEqual([collision["object"] for collision in collisions],
                              [NAME.format(number, z) for number in (1, 2) for z in LANES])
        first = collisions[0]
        _, move, replan, _ = (path for path in self.paths
                              if path["character"] == first["character"])
        self.assertEqual(first["before"], {"seq": 2, "points": move["points"]})
        self.assertEqual(first["after"], {"seq": 3, "points": replan["points"]})
        self.assertAlmostEqual(first["at"][0], 26 - 1 - 0.4, delta=0.02)
        self.assertAlmostEqual(first["time_ms"], move["start_ms"] + 2260, delta=2)

        text = self.run_program("replay", "w.db", "--svg", "crash.svg").stdout
        self.assertIn(f'character {first["character"]} meets "{first["object"]}"', text)
        picture = ElementTree.parse(self.folder / "crash.svg").getroot()
        self.assertLessEqual({"before", "path", "contact", "dynamic"},
                             {element.get("class") for element in picture.iter()})
        self.assertIn(first["object"], "".join(picture.itertext()))
        self.run_program("replay", "w.db", "--reason", "move", "--svg", "moves.svg")
        self.assertIn("3 of 3 paths", (self.folder / "moves.svg").read_text())

    def test_verify_explains_a_path_that_would_now_be_planned_otherwise(self):
        self.assert_verifies()
        # A pillar in the stored level stands in for a planner that chooses differently.
        pillar = [[40, 14], [42, 14], [42, 16], [40, 16]]
        ground = {"polygon": [[0, 0], [70, 0], [70, 30], [0, 30]], "holes": [pillar]}
        self.serve(world={**ROOM, "ground": [ground]}, db="other.db")
        self.stop()
        (level,), = self.sql("SELECT data FROM levels", db="other.db")
        self.sql("UPDATE levels SET data = ?", level)
        outcome, = self.json_lines("replay", "w.db", "--verify", "--json", status=1)
        move = next(path for path in self.paths if path["points"] == [[2, 0, 15], [68, 0, 15]])
        self.assertEqual(outcome["recorded"], move)
        self.assertEqual(len(outcome["simulated"]["points"]), 4)
        self.assert_mentions(self.run_program("replay", "w.db", "--verify", status=1).stdout,
                             "another way", "66.000 m", f"move of character {move['character']}")
        self.assertEqual(of_kind(self.listed(), "path"), self.paths)

    def compare(self, lines, status=1):
        self.write("odd.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
        sound, odd = self.json_lines("replay", "w.db", "--compare", PEERS[1], "odd.jsonl", "--json",
                                     status=status)
        self.assertEqual((sound["match"], sound["paths"]), (True, len(self.paths)))
        self.assertEqual(odd["match"], status == 0)
        return odd

    def test_compare_finds_the_first_path_that_was_changed_lost_or_made_up(self):
        lines = [json.loads(line) for line in Path(self.folder / PEERS[0]).read_text().splitlines()]
        self.compare(lines, status=0)
        self.compare(self.paths, status=0)
        for path in (self.paths[0], self.paths[7], self.paths[-1]):
            index = lines.index(path)
            odd = self.compare(lines[:index] + lines[index + 1:])
            self.assertEqual((odd["sent"], odd["got"]), (path, None))
            x, y, z = path["points"][-1]
            bent = {**path, "points": path["points"][:-1] + [[x, y, round(z + 0.001, 3)]]}
            odd = self.compare(lines[:index] + [bent] + lines[index + 1:])
            self.assertEqual((odd["sent"], odd["got"], odd["line"]), (path, bent, index + 1))
        odd = self.compare([line for line in lines if line.get("character") != 2])
        self.assertEqual((odd["sent"]["character"], odd["sent"]["seq"]), (2, 1))
        made_up = {**self.paths[0], "character": 99}
        self.assertEqual(self.compare(lines + [made_up])["got"], made_up)

        self.write("bad.jsonl", '{"event":"joined"}\n{"event":"path","character":"x"}\n')
        self.assert_mentions(
            self.run_program("replay", "w.db", "--compare", "bad.jsonl", status=2).stderr,
            "bad.jsonl", "line 2", "character")

    def test_compare_leaves_out_only_a_last_line_that_is_cut_off(self):
        text = (self.folder / PEERS[0]).read_text()[:-9]
        self.write("cut.jsonl", text)
        result = self.run_program("replay", "w.db", "--compare", "cut.jsonl")
        self.assertIn(f"all {len(self.paths)} paths match", result.stdout)
        self.assertIn(f"line {len(text.splitlines())} is cut off", result.stderr)
        self.write("cut.jsonl", text + '\n{"event":"reset"}\n')
        self.run_program("replay", "w.db", "--compare", "cut.jsonl", status=2)

    def test_file_from_trimmed_history_is_no_desync(self):
        self.serve(world={**ROOM, "ground": [{"rect": [0, 0, 70, 30]}]})
        self.stop()
        self.sql("DELETE FROM journal WHERE id < (SELECT max(id) FROM journal WHERE kind = 2)")
        (start, end), = self.sql("SELECT min(time_ms), max(time_ms) FROM journal")
        arguments = "replay", "w.db", "--compare", PEERS[0]
        self.assert_mentions(self.run_program(*arguments, status=1).stdout, "outside the recording",
                             f"{start / 1000:.3f} s to {end / 1000:.3f} s")
        line, = self.json_lines(*arguments, "--json", status=1)
        self.assertEqual(line["outside"], {"start_ms": start, "end_ms": end})
        self.assertNotIn("got", line)

    def test_record_does_not_overwrite_a_database(self):
        before = (self.folder / "w.db").read_bytes()
        self.serve(db="other.db")
        self.run_client("watch", "--seconds", 0.1, "--record", "w.db", status=2)
        self.assertIn("is a database", self.errors)
        self.assertEqual((self.folder / "w.db").read_bytes(), before)
        self.run_client("watch", "--seconds", 0.1, "--record", PEERS[0])

    def test_ranged_peer_must_get_each_path_until_the_character_goes_out_of_view(self):
        self.serve(world={"ground": [{"rect": [0, 0, 200, 30]}]}, db="far.db")
        near = self.watch("--at", "2,2", "--range", 12, "--record", "near.jsonl")
        walker = self.client("walk", "--from", "2,2", "--to", "190,2", "--speed", 40)
        read_until(near, lambda event: event["event"] == "out_of_view")
        self.edit(put("crate", 180, 2))
        self.assertEqual(walker.wait(TIMEOUT_S), 0)
        self.stop(near)
        self.stop()
        lines = [json.loads(line) for line in (self.folder / "near.jsonl").read_text().splitlines()]
        spawn, move = of_kind(lines, "path")
        self.assertGreater(len(of_kind(self.json_lines("replay", "far.db", "--json"), "path")), 2)
        self.run_program("replay", "far.db", "--compare", "near.jsonl")
        for lost in ([move], [spawn, move]):
            self.write("odd.jsonl", "".join(json.dumps(line) + "\n" for line in lines
                                            if line not in lost))
            odd, = self.json_lines("replay", "far.db", "--compare", "odd.jsonl", "--json", status=1)
            self.assertEqual((odd["sent"], odd["got"]), (move, None))

    def test_peers_with_a_short_view_or_who_come_late_need_only_what_they_saw(self):
        self.serve(world={"ground": ROOM["ground"]}, db="bots.db")
        near = self.watch("--at", "30,20", "--range", 6, "--record", "near.jsonl")
        bots = self.client("bots", "--count", 30, "--seconds", 5)
        time.sleep(2)
        self.run_client("watch", "--seconds", 2, "--record", "late.jsonl")
        bots.wait(TIMEOUT_S)
        self.stop(near)
        self.stop()
        everything = of_kind(self.json_lines("replay", "bots.db", "--json"), "path")
        for peer in self.json_lines("replay", "bots.db", "--json", "--compare", "near.jsonl",
                                    "late.jsonl"):
            self.assertTrue(0 < peer["paths"] < len(everything), peer)


if __name__ == "__main__":
    unittest.main()
