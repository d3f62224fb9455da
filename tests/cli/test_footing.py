"""`wend check` warns of objects that do not stand on the ground, and of no others."""

import os
import re
import unittest
from pathlib import Path

import meshes
from house import Mesh
from programs import ProgramTest
from worlds import grid_map

SOURCE = Path(__file__).resolve().parents[2]
HAS_MESHES = os.environ["WEND_MESHES"] == "true"
YARD = {"rect": [0, 0, 40, 20]}
BALCONY = {"rect": [30, 0, 40, 10], "y": 4}
# A hill is 4 m high at [20, 10], and an upright wall stands at x = 4.
HILL = ("v 12 0 2\nv 12 0 18\nv 28 0 18\nv 28 0 2\nv 20 4 10\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5\n"
        "v 4 0 2\nv 4 0 8\nv 4 4 8\nv 4 4 2\nf 6 7 8 9\n")


def crate(name, x, y, z, **keys):
    return {"id": name, "box": [1, 1, 1], "at": [x, y, z], **keys}


def patrol(name, *heights):
    points = [[10 + 3 * i, y, 15] for i, y in enumerate(heights)]
    return {"id": name, "box": [1, 1, 1], "patrol": {"points": points, "speed": 1}}


class Footing(ProgramTest):
    def warnings(self, path):
        text = self.run_program("check", path).stderr
        return dict(re.findall(r'the object "(.*)" at \S+ (.*)', text))

    def warnings_for(self, ground, *objects):
        return self.warnings(self.write("w.json", {"ground": ground, "objects": objects}))

    def test_floating_and_buried_objects_are_named(self):
        found = self.warnings_for(
            [YARD, BALCONY],
            crate("high", 5, 3, 5), crate("on-high", 5, 4, 5), crate("low", 8, 0.6, 5),
            crate("deep", 11, -3, 5, dynamic=True), crate("flush", 14, -1, 5),
            crate("off-balcony", 25, 4, 5), crate("sky", 17, 2, 5, sensor=True),
            patrol("bird", 3, 3),
            {"id": "zone", "box": [4, 2, 4], "at": [20, 0, 10], "sensor": True},
            crate("on-sensor", 20, 2, 10),
            {"id": "corner", "outline": [[0, 0], [8, 0], [8, 1], [1, 1], [1, 8], [0, 8]],
             "height": 5, "at": [0, 0, 10]},
            crate("in-corner", 5, 3, 15))
        self.assertEqual(list(found), ["high", "on-high", "low", "deep", "flush", "off-balcony",
                                       "sky", "bird", "on-sensor", "in-corner"])
        self.assertEqual(found["high"], "floats 3 m above the ground, which is at height 0")
        self.assertEqual(found["deep"], "is buried 3 m below the ground, which is at height 0")

    def test_an_object_that_hangs_in_a_room_floats(self):
        found = self.warnings_for([YARD, {**BALCONY, "y": 3.2}], crate("hung", 35, 1.5, 5))
        self.assertEqual(found, {"hung": "floats 1.5 m above the ground, which is at height 0"})

    def test_objects_that_something_holds_up_get_no_warning(self):
        self.write("room.map", grid_map(["....", ".@..", "...."]))
        bridge = {"nodes": [[0, 0, 0], [4, 3, 0], [8, 3, 0], [12, 0, 0]],
                  "edges": [{"from": i, "to": i + 1} for i in range(3)]}
        self.assertEqual({}, self.warnings_for(
            [YARD, BALCONY, {"grid": "room.map", "origin": [50, 0, 0]}],
            crate("top", 2, 2, 2), crate("middle", 2.3, 1, 2), crate("bottom", 2, 0, 2),
            {"id": "wall", "box": [6, 4, 0.2], "at": [10, 0, 2], "yaw": 30},
            {"id": "sign", "box": [1, 0.5, 0.1], "at": [10.1, 2.5, 2.15], "yaw": 30},
            crate("sunk", 16, -0.7, 2), crate("upstairs", 35, 4, 5), crate("beneath", 35, 0, 5),
            crate("lamp", 33, 2.7, 5), crate("on-edge", 29.7, 4, 5),
            {"id": "bridge", "graph": bridge, "at": [2, 0, 10]}, crate("on-bridge", 8, 3, 10),
            crate("beam", 20, 1, 10, sensor=True), patrol("drone", 1, 1), patrol("lift", 0, 6),
            crate("scenery", -5, 2, 5), crate("on-grid-wall", 51.5, 2, 2.4)))

    @unittest.skipUnless(HAS_MESHES, "this build reads no meshes")
    def test_a_hill_buries_and_a_wall_holds(self):
        objects = [crate("sign", 4.55, 2.2, 5), crate("slope", 16, 2, 10),
                   crate("inside", 20, 0, 10), crate("over", 24, 4, 10)]
        self.write("hill.obj", HILL)
        self.write("both.obj", HILL + "v 0 0 0\nv 0 0 20\nv 40 0 20\nv 40 0 0\nf 10 11 12 13\n")
        found = self.warnings_for([{"mesh": "hill.obj"}], *objects)
        self.assertEqual(found, {"inside": "is buried 4 m below the ground, which is at height 4",
                                 "over": "floats 2 m above the ground, which is at height 2"})
        found = self.warnings_for([{"mesh": "both.obj"}], *objects)
        self.assertEqual(list(found), ["inside", "over"])

    @unittest.skipUnless(HAS_MESHES, "this build reads no meshes")
    def test_a_hill_with_double_sided_faces_buries_but_a_closed_room_does_not(self):
        level = Mesh()
        level.sheet((0, 60), (0, 20), 0)
        foot = [(12, 0, 2), (12, 0, 18), (28, 0, 18), (28, 0, 2)]
        level.faces += [[foot[i - 1], foot[i], (20, 4, 10)] for i in range(4)]
        # A ramp leads on to the room's roof.
        level.box((40, 50), (2.6, 2.8), (2, 10))
        level.sheet((40, 50), (10, 18), 2.8, 0)
        for x in 40, 49.8:
            level.wall("z", (2, 10), (x, x + 0.2), (0, 2.6))
        for z in 2, 9.8:
            level.wall("x", (40, 50), (z, z + 0.2), (0, 2.6))
        document, data = meshes.gltf_parts(level.faces)
        document["materials"] = [{"doubleSided": True}]
        document["meshes"][0]["primitives"][0]["material"] = 0
        self.write("level.glb", meshes.glb(document, data))
        found = self.warnings_for([{"mesh": "level.glb"}], crate("inside", 20, 0, 10),
                                  crate("top", 20, 4, 10), crate("in-room", 45, 0, 6))
        self.assertEqual(list(found), ["inside"])

    @unittest.skipUnless(HAS_MESHES, "this build reads no meshes")
    def test_the_bundled_worlds_get_no_warning(self):
        patterns = "docs/examples/*.json", "server/worlds/*.json", "client/examples/*/dungeon.json"
        for pattern in patterns:
            paths = list(SOURCE.glob(pattern))
            self.assertTrue(paths, pattern)
            for path in paths:
                self.assertEqual(self.warnings(path), {}, path)


if __name__ == "__main__":
    unittest.main()
