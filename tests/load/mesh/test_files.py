"""Reading 3D files: formats, transforms, files as people save them, refusals, and footprints."""

import copy
import math
import struct
import unittest

from meshes import box, glb, gltf, gltf_parts, moved, obj, plan_length, quad, tower
from walking import WalkTest

TRIP = [1.5, 0, 10], [20, 4, 10]
FLOOR = "v 0 0 0\nv 0 0 9\nv 9 0 9\nv 9 0 0\n"


def changed(document, path, value):
    document = copy.deepcopy(document)
    owner = document
    for key in path[:-1]:
        owner = owner[key]
    owner[path[-1]] = value
    return document


class FileTest(WalkTest):
    def assert_refused(self, name, content, *parts):
        message = self.run_program("check", self.write(name, content), status=2).stderr
        self.assert_mentions(message, name, *parts)

    def assert_warned(self, name, content, *parts):
        message = self.run_program("check", self.write(name, content)).stderr
        self.assert_mentions(message, "warning", name, *parts)


class Formats(FileTest):
    def setUp(self):
        super().setUp()
        self.expected = self.facts(self.write("clean.obj", obj(tower())))

    def facts(self, name):
        result = self.run_program("check", name)
        self.assertEqual(result.stderr, "")
        [report] = self.json_lines("check", name, "--json")
        # The order of the faces decides where walls are simplified, by a few millimetres.
        return round(report["area"]), report["islands"], self.walk(name, *TRIP)

    def assert_is_tower(self, name, content, **options):
        self.write(name, content)
        if options:
            name = self.write("world.json", {"ground": [{"mesh": name, **options}]})
        self.assertEqual(self.facts(name), self.expected)

    def test_gltf_and_glb_match_obj(self):
        document, data = gltf_parts(tower())
        self.assert_is_tower("a.gltf", gltf(document, data))
        self.assert_is_tower("Étage un.GLB", glb(document, data))
        self.write("é/my data.bin", data)
        linked = changed(document, ["buffers", 0, "uri"], "my%20data.bin")
        self.assert_is_tower("é/a.gltf", linked)

    def test_obj_as_people_save_it(self):
        text = obj(tower())
        lines = text.splitlines()
        faces_first = [line for line in lines if line[0] == "f"] + [
            line + " 1 0.5 0" for line in lines if line[0] == "v"]
        for content in (
            "\ufeff" + text.replace("\n", " \r\n\r\n"),
            text.replace("\n", "\r").replace(" ", "\t").rstrip(),
            "mtllib gone.mtl\no Tür\nusemtl x\n" + text.replace("\n", " # note\n  "),
            text.replace("f ", "f \\\n") + "l 1 2\nvt 0 0\n",
            "\n".join(faces_first),
        ):
            self.assert_is_tower("my level.OBJ", content)

    def test_obj_corners_may_count_back_and_have_normals(self):
        text = "".join(obj([face]).split("f ")[0] + "f -4/1/1 -3//1 -2/1 -1\n" for face in tower())
        self.assert_is_tower("back.obj", text)

    def test_concave_face_is_not_filled_in(self):
        plan = [(20, 0), (0, 0), (0, 20), (6, 20), (6, 6), (20, 6)]
        name = self.write("ell.obj", obj([[(x, 0, z) for x, z in plan]]))
        self.assertGreater(len(self.walk(name, [3, 18], [18, 3])), 2)

    def test_scale_origin_and_z_up(self):
        faces = moved(tower(), lambda x, y, z: (100 * (x - 5), -100 * (z - 7), 100 * (y - 1)))
        self.assert_is_tower("cm.obj", obj(faces), scale=0.01, up="z", origin=[5, 1, 7])

    def test_nested_node_transforms(self):
        faces = moved(tower(), lambda x, y, z: (-z / 2, y / 2, (x - 8) / 2))
        turned = {"mesh": 0, "rotation": [0, math.sqrt(0.5), 0, math.sqrt(0.5)], "scale": [2] * 3}
        shifted = {"children": [0], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 8, 0, 0, 1]}
        self.assert_is_tower("nodes.glb", glb(*gltf_parts(faces, [turned, shifted])))

    def test_mirrored_nodes_keep_their_fronts(self):
        faces = [face[::-1] for face in moved(tower(), lambda x, y, z: (-x, y, z))]
        mirror = {"mesh": 0, "scale": [-1, 1, 1]}
        self.assert_is_tower("mirror.glb", glb(*gltf_parts(faces, [mirror])))
        twice = [mirror, {"children": [0], "scale": [-1, 1, 1]}]
        self.assert_is_tower("twice.glb", glb(*gltf_parts(tower(), twice)))

    def test_faults_in_how_a_level_looks_do_not_matter(self):
        document, data = gltf_parts(tower())
        document["meshes"][0]["primitives"][0]["material"] = 0
        document["meshes"][0]["primitives"].append({"attributes": {"POSITION": 0}, "mode": 1})
        document["materials"] = [{"normalTexture": {"index": 7}}]
        document["extensionsRequired"] = ["KHR_texture_basisu"]
        self.assert_is_tower("looks.glb", glb(document, data))

    def test_double_sided_face_is_ground_whichever_way_it_points(self):
        document, data = gltf_parts([face[::-1] for face in quad(0, 0, 9, 9, 0)])
        self.assert_refused("down.glb", glb(document, data), "point down")
        document["meshes"][0]["primitives"][0]["material"] = 0
        document["materials"] = [{"doubleSided": True}]
        self.walk(self.write("both.glb", glb(document, data)), [2, 2], [7, 7])


class Refusals(FileTest):
    def test_wrong_obj_is_named_by_its_line(self):
        for text, *parts in (
            ("v 0 0 0\nv 0,5 0 1\n", "line 2", "comma"),
            ("v 0 0\n", "line 1", "three numbers"),
            ("v 0 nan 0\n", "line 1", "nan"),
            (FLOOR + "f 1 2 5\n", "line 5", "vertex 5"),
            (FLOOR + "f 0 1 2\n", "line 5", "counts from 1"),
            (FLOOR + "f -5 1 2\n", "line 5", "past the first"),
            (FLOOR + "f 1 2\n", "line 5", "not 2"),
            (FLOOR + "F 1 2 3\n", "line 5", '"F"'),
            (FLOOR + "surf 0 1 0 1 1 2 3 4\n", "curved"),
            (FLOOR, "no faces"),
            (FLOOR.encode("utf-16"), "UTF-16"),
        ):
            self.assert_refused("bad.obj", text, *parts)

    def test_wrong_gltf_is_named_by_its_key(self):
        document, data = gltf_parts(quad(0, 0, 9, 9, 0))
        chain = [{"children": [i + 1]} for i in range(300)] + [{"mesh": 0}]
        for path, value, *parts in (
            (["extensionsRequired"], ["EXT_unheard_of"], "EXT_unheard_of"),
            (["asset", "version"], "1.0", "glTF 2.0"),
            (["nodes", 0, "children"], [0], "nodes[0]", "ancestor"),
            (["nodes"], chain, "256 deep"),
            (["nodes", 0, "mesh"], 3, "nodes[0].mesh", "meshes[3]"),
            (["nodes", 0, "scale"], [2], "nodes[0].scale"),
            (["nodes", 0, "translation"], [1e7, 0, 0], "origin"),
            (["accessors", 0, "count"], 7, "accessors[0]", "past the end"),
            (["accessors", 0, "count"], 3, "not there"),
            (["accessors", 0, "componentType"], 5125, "floats"),
            (["bufferViews", 1, "byteLength"], 999, "bufferViews[1]"),
            (["buffers", 0, "uri"], "gone.bin", "gone.bin", "cannot open"),
            (["buffers", 0, "uri"], "data:;base64,AAAA", "cut short"),
            (["scenes"], [], "no faces"),
        ):
            with self.subTest(path):
                self.assert_refused("bad.glb", glb(changed(document, path, value), data), *parts)
        self.assert_refused("cut.glb", glb(document, data)[:-9], "cut short")
        self.assert_refused("nan.glb", glb(document, struct.pack("<f", math.nan) + data[4:]),
                            "not a number")
        self.assert_refused("text.glb", "hello", "not glTF")
        self.assert_refused("level.blend", "BLENDER", ".glb")

    def test_wrong_scale_or_axis_is_pointed_out(self):
        def scaled(scale):
            return obj(moved(tower(), lambda *corner: [scale * value for value in corner]))

        self.assert_refused("mm.obj", scaled(1000), "42000 by 21000 m", '"scale"')
        self.assert_warned("cm.obj", scaled(100), "4200 by 2100 m")
        self.assert_refused("small.obj", scaled(0.01), "no walkable ground", '"scale"')
        self.assert_refused("flat.obj", obj(moved(quad(0, 0, 9, 9, 0), lambda x, y, z: (x, -z, y))),
                            '"up": "z"')
        self.assert_warned("side.obj", obj(moved(tower() + quad(0, -90, 42, 0, 0),
                                                 lambda x, y, z: (x, -z, y))), '"up": "z"')
        self.assert_warned("giant.obj", obj(box(0, 0, 50, 50, 0, 100)), "metres")

    def test_wrong_keys(self):
        self.write("a.obj", FLOOR + "f 1 2 3 4\n")
        for piece, *parts in (
            ({"mesh": "a.obj", "scale": -1}, "ground[0].scale"),
            ({"mesh": "a.obj", "up": "x"}, "ground[0].up"),
            ({"mesh": "a.obj", "slope": 90}, "ground[0].slope"),
            ({"mesh": "a.obj", "cell_heigth": 1}, "cell_height"),
            ({"mesh": "a.obj", "y": 1}, '"y"'),
            ({"mesh": "gone.obj"}, "ground[0].mesh", "gone.obj"),
            ({"grid": "a.obj"}, '"mesh"'),
        ):
            self.assert_refused("w.json", {"ground": [piece]}, *parts)
        for model, part in ({"mesh": "a.obj", "height": 2}, "does not go"), (
                {"box": [1, 1, 1], "scale": 2}, "only with"), ({"mesh": "a.obj"}, "its base"):
            world = {"ground": [{"rect": [0, 0, 9, 9]}], "models": {"m": model}}
            self.assert_refused("w.json", world, "models.m", part)


class Footprints(FileTest):
    def world(self, faces, y=0, **options):
        self.write("model.obj", obj(faces))
        return {"ground": [{"rect": [-20, -20, 20, 20], "y": y}],
                "models": {"m": {"mesh": "model.obj", **options}},
                "objects": [{"id": "a", "model": "m", "at": [0, 0, 0]}]}

    def blocked_area(self, faces, **options):
        name = self.write("w.json", self.world(faces, **options))
        return 1600 - self.json_lines("check", name, "--radius", 0, "--json")[0]["area"]

    def test_concave_footprint_keeps_its_notch(self):
        ell = box(0, 0, 6, 2, 0, 3) + box(0, 0, 2, 6, 0, 1)
        self.assertAlmostEqual(self.blocked_area(ell), 20, delta=0.1)
        self.assertAlmostEqual(self.blocked_area(ell, scale=2), 80, delta=0.2)
        self.assertEqual(len(self.walk(self.world(ell), [3, 3], [9, 9])), 2)

    def test_walls_with_no_thickness_enclose_their_yard(self):
        self.assertAlmostEqual(self.blocked_area(box(0, 0, 4, 5, 0, 2)[2:]), 20, delta=0.1)

    def test_model_is_as_tall_as_its_mesh(self):
        self.assertGreater(self.blocked_area(box(0, 0, 2, 2, -1, 3), y=2.9), 4)
        self.assertEqual(self.blocked_area(box(0, 0, 2, 2, -1, 3), y=3), 0)

    def test_round_footprint_is_simplified_outwards(self):
        rim = [(3 * math.cos(i * math.tau / 900), 0, 3 * math.sin(i * math.tau / 900))
               for i in range(900)]
        cone = [[(0, 2, 0), rim[i], rim[i - 1]] for i in range(900)]
        self.assertTrue(1 <= self.blocked_area(cone) / (9 * math.pi) < 1.02)
        points = self.walk(self.world(cone), [-3.1, 0], [3.1, 0], "--radius", 0)
        self.assertTrue(len(points) < 30 and plan_length(points) > 3 * math.pi)

    def test_separate_parts_give_their_hull_and_a_warning(self):
        posts = box(0, 0, 1, 1, 0, 2) + box(4, 0, 5, 1, 0, 2)
        self.assertAlmostEqual(self.blocked_area(posts), 5, delta=0.1)
        self.assertIn("several parts", self.run_program("check", "w.json").stderr)


if __name__ == "__main__":
    unittest.main()
