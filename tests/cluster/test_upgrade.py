"""A cluster that the first release made on a mesh level."""

import json
import shutil
import subprocess
import time
import unittest
from pathlib import Path

from nodes import ClusterTest
from running import of_kind

# The first release made these files. Never remake them.
FIXTURE = Path(__file__).resolve().parents[1] / "store" / "version-1-mesh"


class Upgrade(ClusterTest):
    def setUp(self):
        super().setUp()
        self.stop_node(self.add_node())
        shutil.copytree(FIXTURE, self.folder, dirs_exist_ok=True)
        self.nats.store(json.loads((FIXTURE / "bucket.json").read_text()))

    def refuse(self, arguments, *parts):
        self.assert_mentions(self.run_program(*arguments, status=2).stderr, *parts)

    def change_level(self):
        self.write("other.obj", (FIXTURE / "yard.obj").read_text().replace("v 14.1 ", "v 14.5 "))
        world = (FIXTURE / "world.json").read_text()
        return self.write("other.json", world.replace("yard", "other"))

    def test_it_starts_on_the_same_files_and_then_refuses_others(self):
        first = self.add_node(db="node.db")
        self.assertIn("an earlier release made this cluster", first.log())
        second = self.add_node()
        self.assertNotIn("earlier release", second.log())
        events = self.at(second).run_client("watch", "--seconds", 0.3)
        self.assertCountEqual([event["id"] for event in of_kind(events, "object")],
                              ["kiosk", "cart", "crate"])
        self.run_client("walk", "--from", "2,2", "--to", "40,6", "--speed", 60)
        for node in (first, second):
            self.stop_node(node)
        self.assertEqual(len(of_kind(self.json_lines("replay", "node.db", "--json"), "restart")), 1)
        self.refuse(self.serve_arguments(self.change_level()), "this level differs")

    def test_a_nodes_recording_shows_that_the_level_has_changed(self):
        self.refuse([*self.serve_arguments(self.change_level()), "--db", "node.db"],
                    "node.db", "piece 1 of the ground differs")
        self.add_node(db="node.db")

    def test_other_regions_and_a_level_with_no_mesh_are_refused(self):
        self.refuse([*self.serve_arguments()[:-1], "2x1"], "--regions 3x1")
        self.write("flat.json", {"ground": [{"rect": [0, 0, 30, 24]}]})
        self.refuse(self.serve_arguments("flat.json"), "this level differs")

    def test_it_is_refused_while_an_old_node_renews_its_lease(self):
        self.nats.store({"node.1": "00"})
        node = self.spawn(self.program, *self.serve_arguments(), stderr=subprocess.PIPE)
        deadline = time.monotonic() + 30
        while node.poll() is None:
            self.assertLess(time.monotonic(), deadline)
            self.nats.store({"node.1": "00"})
            time.sleep(0.05)
        self.assert_mentions(node.stderr.read(), "earlier release", "stop them all")

    def test_a_flat_cluster_that_this_release_has_joined_takes_no_mesh_level(self):
        flat = json.loads(Path(__file__).with_name("version-1.json").read_text())
        self.nats.store({"charter": flat["bucket"]["charter"]})
        self.columns = 2
        self.stop_node(self.add_node(world=self.write("flat.json", flat["world"])))
        self.refuse(self.serve_arguments(), "this level differs")


if __name__ == "__main__":
    unittest.main()
