"""300 bots on three nodes, in calm and through each kind of failure."""

import json
import subprocess
import threading
import time
import unittest
from collections import Counter

from nodes import DEPTH, FIELD, WIDTH, ClusterTest, Watcher, await_true
from running import CLIENT, TIMEOUT_S, of_kind, put

BOTS = 300


class Editor(threading.Thread):
    """Puts down one marker after another, and keeps the names of those that were acknowledged."""

    def __init__(self, node):
        super().__init__(daemon=True)
        self.node = node
        self.acknowledged = []
        self.stopping = False
        self.start()

    def run(self):
        count = 0
        while not self.stopping:
            count += 1
            edit = json.dumps(put(f"marker-{count}", count, -50))
            result = subprocess.run([CLIENT, "edit", self.node.address], input=edit, text=True,
                                    capture_output=True, timeout=TIMEOUT_S)
            if result.returncode == 0:
                self.acknowledged.append(f"marker-{count}")
            time.sleep(0.1)


class Crowd(ClusterTest):
    columns, rows = 3, 2

    def setUp(self):
        super().setUp()
        # The walkers' strip is an island here, so that no bot gets in a walker's way.
        self.write("world.json", {**FIELD, "ground": [{"rect": [0, 0, WIDTH, 9]},
                                                      {"rect": [0, 10, WIDTH, DEPTH]}]})

    def start_crowd(self):
        self.first, second, _ = self.add_nodes(3)
        self.watchers = [Watcher(self, self.first), Watcher(self, second)]
        self.bots = self.at(self.first).client("bots", "--count", BOTS, "--seconds", 500)
        self.await_all_held()
        for watcher in self.watchers:
            await_true(lambda: len(watcher.characters()) == BOTS, "all to be seen")
        self.crowd = self.watchers[0].characters()

    def await_all_held(self):
        await_true(lambda: sum(node.held() for node in self.nodes) == BOTS, "all to be held")

    def await_all_commanded(self):
        """Each bot still has its character, and both watchers see it go somewhere new."""
        def last_moves(watcher):
            return {character: seq for (character, seq), event in watcher.paths().items()
                    if event["reason"] == "move" and character in self.crowd}
        before = last_moves(self.watchers[0])
        for watcher in self.watchers:
            def have_moved():
                time.sleep(0.5)
                after = last_moves(watcher)
                return all(after.get(each, 0) > before.get(each, 0) for each in self.crowd)
            await_true(have_moved, "every bot to move")

    def end_crowd(self):
        for watcher in self.watchers:
            self.assertFalse({event["character"] for event in watcher.events("left")} & self.crowd)
            self.assertEqual(watcher.events("out_of_view"), [])
        summary, = self.stop(self.bots)
        self.assertEqual((summary["clients"], summary["dropped"]), (BOTS, 0))
        for watcher in self.watchers:
            def left():
                return Counter(event["character"] for event in watcher.events("left")
                               if event["character"] in self.crowd)
            await_true(lambda: len(left()) == BOTS, "all to leave")
            self.assertEqual(set(left().values()), {1})
        return summary

    def test_bots_cross_borders_for_a_minute(self):
        self.start_crowd()
        started = time.monotonic()
        self.assert_a_crate_replans_a_walker_elsewhere("crate")
        time.sleep(62 - (time.monotonic() - started))
        self.await_all_held()
        summary = self.end_crowd()
        self.assertGreater(summary["handoffs"], BOTS)
        self.assertEqual(self.watchers[0].paths(), self.watchers[1].paths())
        # No path is missing or numbered anew.
        seqs = Counter(character for character, _ in self.watchers[0].paths())
        for character, seq in self.watchers[0].paths():
            self.assertLessEqual(seq, seqs[character])
        self.assertEqual(self.stop_all_and_check_recordings(), BOTS + 1)
        # That node had a ghost of every remote character, and its last checkpoint has them.
        db = self.first.db
        listed = self.json_lines("replay", db, "--json")
        self.assertCountEqual(of_kind(listed, "path"), self.watchers[0].paths().values())
        verdict, = self.json_lines("replay", db, "--verify", "--from", 61, "--json")
        self.assertTrue(verdict["match"])

    def check_after(self, failure):
        with self.subTest(failure):
            self.await_shares()
            self.await_all_held()
            self.assert_a_crate_replans_a_walker_elsewhere(f"crate after {failure}")
            self.await_all_commanded()

    def test_nothing_is_lost_to_failures(self):
        self.start_crowd()
        steady = [watcher.node for watcher in self.watchers]
        victim, = [node for node in self.nodes if node not in steady]
        editor = Editor(victim)

        await_true(lambda: editor.acknowledged, "an edit")
        self.kill_node(victim)
        editor.node = steady[0]
        self.check_after("kill -9")

        victim = self.add_node()
        await_true(lambda: victim.held() > BOTS / 10, "a share of the bots")
        self.pause_node(victim)
        self.await_shares()
        self.await_all_held()
        self.resume_node(victim)
        await_true(lambda: "took this node for dead" in victim.log(), "it to notice")
        self.check_after("a pause")

        editor.node = victim
        self.nats.kill()
        for node in self.nodes:
            await_true(lambda: node.held() == 0, "it to let go")
        self.nats.start()
        for node in self.nodes:
            await_true(lambda: node.get("/healthz")[0] == 200, "it to recover")
        self.check_after("a restart of NATS")

        failed_over = sum(node.metric("wend_cluster_rescued_total") for node in steady)
        editor.node = steady[1]
        self.stop_node(victim)
        self.check_after("SIGTERM")
        self.assertEqual(sum(node.metric("wend_cluster_rescued_total") for node in steady),
                         failed_over)

        editor.stopping = True
        editor.join()
        self.end_crowd()
        one, other = (watcher.paths() for watcher in self.watchers)
        for key in one.keys() & other.keys():
            self.assertEqual(one[key], other[key])
        self.assertEqual(dict(sorted(one.keys())), dict(sorted(other.keys())))
        newcomer = Watcher(self, self.add_node())
        await_true(lambda: set(editor.acknowledged) <= set(newcomer.objects()), "every edit")
        await_true(lambda: newcomer.objects() == self.watchers[0].objects(), "the same objects")
        self.assertEqual(self.stop_all_and_check_recordings(), BOTS + 4)


if __name__ == "__main__":
    unittest.main()
