"""Databases of mesh levels: those of this release, and one that the first release made."""

import json
import re
import shutil
import struct
import unittest
import urllib.request
from pathlib import Path

from peers import CHARACTER, JOIN, PATH
from players import PlayerTest
from running import of_kind, read_until
from servers import read_listing

# The first release made these files. Never remake them.
FIXTURE = Path(__file__).resolve().parent / "version-1-mesh"
TRIANGLES = 4 + 2 + 2 + 7 * 12


class MeshTest(PlayerTest):
    def setUp(self):
        super().setUp()
        self.restore_files()

    def restore_files(self):
        shutil.copytree(FIXTURE, self.folder, dirs_exist_ok=True)

    def replace(self, name, old, new):
        text = (self.folder / name).read_text()
        self.assertIn(old, text)
        self.write(name, text.replace(old, new))

    def served_corners(self, piece):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://127.0.0.1:{self.http_port}/view/ground?piece={piece}") as page:
            return list(struct.iter_unpack("12s", page.read()))

    def assert_plays(self, paths):
        self.listen("replay", "w.db", "--serve", "--rate", 20)
        self.assertEqual(of_kind(read_until(self.watch(), paths[-1].__eq__), "path"), paths)


class FirstRelease(MeshTest):
    def place_of(self, name):
        """Returns where a stored player comes back, after checking its game data."""
        peer = self.enter(name)
        peer.send([JOIN, 0])
        while (shown := peer.read(CHARACTER))[3:4] != [name.encode()]:
            pass
        while peer.read(PATH)[1] != shown[1]:
            pass
        paths = of_kind(self.json_view(), "path")
        return next(path for path in paths if path["character"] == shown[1])["points"][0]

    def json_view(self):
        return self.run_client("watch", "--token", self.token("host", "--role", "host"),
                               "--seconds", 0.2)

    def test_it_lists_plays_and_explains_why_it_does_not_verify(self):
        listed = read_listing(FIXTURE / "listed.jsonl")
        self.assertEqual(self.json_lines("replay", "w.db", "--json"), listed)
        self.run_program("replay", "w.db", "--compare", "seen.jsonl")
        self.run_program("replay", "w.db", "--character", 4, "--svg", "path.svg")
        self.assertIn("<path", (self.folder / "path.svg").read_text())
        verified = self.run_program("replay", "w.db", "--verify", "--json", status=1)
        self.assertIn("voxels", json.loads(verified.stdout)["explanation"])
        self.assert_plays(listed)
        self.assertEqual(len(self.served_corners(0)), 3 * TRIANGLES)

    def test_it_starts_on_the_same_files_with_its_edits_and_players(self):
        self.serve(world="world.json")
        self.assertCountEqual([event["id"] for event in of_kind(self.json_view(), "object")],
                              ["kiosk", "cart", "crate"])
        self.assertEqual(self.place_of("wall"), [19.5, 0, 11])
        x, y, z = self.place_of("terrace")
        self.assertEqual((x, z), (40, 6))
        self.assertAlmostEqual(y, 2.1, delta=0.1)
        # The table spans 6 to 10, and is now too high to step down from.
        x, y, z = self.place_of("table")
        self.assertEqual(y, 0)
        self.assertAlmostEqual(max(abs(x - 8), abs(z - 8)), 2.3, delta=0.05)
        # This one was crossing the fence, which spans 14 to 14.1.
        x, y, z = self.place_of("fence")
        self.assertEqual(y, 0)
        self.assertTrue(0.349 <= abs(x - 14.05) < 1, x)
        self.stop()
        restart, = of_kind(self.json_lines("replay", "w.db", "--json"), "restart")
        self.assert_verifies("--from", (restart["time_ms"] + 1) / 1000)

    def test_the_next_start_compares_exactly(self):
        for _ in range(2):
            self.serve(world="world.json")
            self.stop()
        self.assertEqual(self.sql("SELECT count(*) FROM levels"), [(2,)])
        self.assertEqual(self.sql("PRAGMA user_version"), [(2,)])
        self.replace("yard.obj", "v 44 2 8", "v 44.001 2 8")
        self.refuse_to_serve("piece 1 of the ground differs")

    def test_rounding_and_another_cut_of_a_bent_face_are_no_change(self):
        self.replace("yard.obj", "v 44 2 8", "v 44.001 2 8")
        self.replace("yard.obj", "f 7 8 9 10", "f 8 9 10 7")
        self.replace("kiosk.obj", "0.7005", "0.6994")
        self.serve(world="world.json")

    def test_a_file_that_was_misread_is_compared_roughly(self):
        # A float cannot hold these coordinates to a millimetre.
        yard = re.sub(r"(?m)^v (\S+)", lambda found: f"v {float(found[1]) + 500000.01:.3f}",
                      (FIXTURE / "yard.obj").read_text())
        self.replace("world.json", '"yard.obj"', '"yard.obj", "origin": [-500000, 0, 0]')
        self.write("yard.obj", re.sub(r"(?m)^(v \S+) (\S+)", r"\1 9", yard[:yard.index("o table")]))
        self.refuse_to_serve("piece 1 of the ground differs")
        self.write("yard.obj", yard[:yard.index("o block15")])
        self.serve(world="world.json")
        self.stop()
        self.assertIn("compared roughly", self.server.stderr.read())

    def test_a_changed_level_is_refused(self):
        yard = (FIXTURE / "yard.obj").read_text()
        block = re.search("o block12\n[^o]*", yard)[0]
        moved = re.sub(r"(?m)^(v .* )(\d+)$", lambda found: f"{found[1]}{int(found[2]) + 1}", block)
        ground = "piece 1 of the ground"
        for name, old, new, cause in [
            ("yard.obj", "v 14.1 ", "v 14.12 ", ground),
            # The wall has the same corners wherever its gap is.
            ("yard.obj", block, moved, ground),
            ("yard.obj", re.search("o block11\n[^o]*", yard)[0], "", ground),
            ("kiosk.obj", "0.7005", "0.9", '"kiosk"'),
            ("world.json", '"yard.obj"', '"yard.obj", "climb": 0.6', ground),
            ("world.json", '"mesh": "yard.obj"', '"navmesh": "yard.obj"', ground),
            ("world.json", "[25, 20]", "[25, 21]", '"kiosk"'),
            ("world.json", "[25, 20]", "[25, 1, 20]", '"kiosk"'),
            ("world.json", "[2, 2]", "[2, 3]", "spawns"),
        ]:
            with self.subTest(old=old, new=new):
                self.restore_files()
                self.replace(name, old, new)
                self.refuse_to_serve("the world has changed", cause)
                self.assertEqual((self.folder / "w.db").read_bytes(),
                                 (FIXTURE / "w.db").read_bytes())
        self.serve("--new-level", world="world.json")
        self.assertEqual(self.place_of("table")[1], 0)


class ThisRelease(MeshTest):
    def test_joined_pieces_restart_and_replay_without_their_files(self):
        (self.folder / "w.db").unlink()
        self.write("slab.obj", "v 0 0 0\nv 0 0 8\nv 8 0 8\nv 8 0 0\nf 1 2 3 4\n")
        world = {"ground": [{"mesh": "yard.obj"}, {"rect": [-8, 0, 0, 8]},
                            {"mesh": "slab.obj", "origin": [-16, 0, 0], "slope": 30},
                            {"navmesh": "slab.obj", "origin": [0, 0, 40], "radius": 0.2}]}
        for start, goal in [("-12,4", "40,4"), ("1,41", "7,47")]:
            self.listen("serve", self.write("world.json", world), "--db", "w.db")
            walk = self.run_client("walk", f"--from={start}", "--to", goal, "--speed", 100)
            self.assertEqual(of_kind(walk, "path")[-1]["status"], "reached")
            corners = [self.served_corners(piece) for piece in (0, 2, 3)]
            self.stop()
        self.assertEqual(self.sql("SELECT count(*) FROM levels"), [(1,)])
        world["ground"][3]["radius"] = 0.3
        self.write("world.json", world)
        self.refuse_to_serve("piece 4 of the ground differs")

        for name in ("yard.obj", "slab.obj"):
            (self.folder / name).unlink()
        self.assert_verifies()
        self.run_program("replay", "w.db", "--reason", "move", "--svg", "path.svg")
        self.assertIn("<path", (self.folder / "path.svg").read_text())
        self.assert_plays(of_kind(self.json_lines("replay", "w.db", "--json"), "path"))
        self.assertEqual([self.served_corners(piece) for piece in (0, 2, 3)], corners)


if __name__ == "__main__":
    unittest.main()
