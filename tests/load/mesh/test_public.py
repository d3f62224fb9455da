"""The public 3D levels: that they load, how they compare with Detour, and boxes on them."""

import json
import os
import random
import subprocess
import unittest

from meshes import Ground, read_obj
from programs import public_data
from walking import WalkTest, seeds

DATA = public_data() / "mesh"
RECAST = [DATA / "recast" / f"{name}.obj" for name in ("dungeon", "nav_test", "undulating")]


class Public(WalkTest):
    def area(self, name, **options):
        world = self.write("w.json", {"ground": [{"mesh": str(DATA / name), **options}]})
        self.assertNotIn("warning", self.run_program("check", world).stderr)
        return self.json_lines("check", world, "--json")[0]["area"]

    def test_levels_load_with_no_warning(self):
        self.assertGreater(self.area("godot/zdm2.glb"), 3000)
        self.assertGreater(self.area("three-pathfinding/level.glb"), 80)
        for name in "cube2/fdm6.obj", "cube2/dutility.obj":
            self.assertGreater(self.area(name, scale=0.1), 1500)

    def test_ready_made_navmeshes_keep_their_islands(self):
        # These are the numbers of parts that share no edge in each file.
        counts = {"dive/navmesh.glb": 1, "yuka/house-navmesh.glb": 1,
                  "three-pathfinding/level.nav.glb": 24}
        for name, islands in counts.items():
            self.assertIn('"navmesh"', self.run_program("check", DATA / name).stderr)
            world = self.write("w.json", {"ground": [{"navmesh": str(DATA / name)}]})
            self.assertEqual(self.json_lines("check", world, "--json")[0]["islands"], islands, name)

    def test_mirrored_blocks_are_walked_on_top(self):
        points = self.walk(str(DATA / "navcat/bridges.glb"), [-8, -2], [-8.6, 1.9])
        # The water round them is at 0.3.
        self.assertGreater(min(point[1] for point in points), 0.8)

    def test_paths_match_detours_and_keep_to_the_ground(self):
        for level in RECAST:
            command = [os.environ["WEND_PEER"], "static", level, "trips=40"]
            figures = json.loads(subprocess.check_output(command))
            ours = figures["wend"]
            self.assertGreaterEqual(ours["connected"], 0.97 * figures["trips"])
            self.assertLessEqual(ours["length"], figures["detour"]["length"])
            self.assertGreaterEqual(ours["near_samples"], 0.99 * ours["samples"])
            self.assertLessEqual(ours["worst"], 0.9)
            self.assertEqual(ours["floor_jumps"], 0)

    def test_static_and_dynamic_boxes_agree(self):
        for level in RECAST:
            faces = read_obj(level)
            ground = Ground(faces)
            for seed in seeds(1):
                draw = random.Random(seed)
                middles = [[sum(axis) / len(face) for axis in zip(*face)]
                           for face in draw.sample(faces, 700)]
                # A point reaches itself only if it is on walkable ground.
                paths = self.paths(str(level), zip(middles, middles))
                spots = [path["points"][0] for path in paths if path["status"] == "reached"]
                with self.subTest(level=level.name, seed=seed):
                    # These levels have islands, so many trips have no path.
                    self.check_boxes({"mesh": str(level)}, ground, spots, seed, least_reached=5)


if __name__ == "__main__":
    unittest.main()
