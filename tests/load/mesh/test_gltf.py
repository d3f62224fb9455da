"""The triangles of glTF scenes: names, visibility, encodings, instances and poses."""

import math
import shutil
import struct
import subprocess
import unittest

from meshes import box, glb, gltf_parts, moved, quad, triangles
from soups import SoupTest

FLOOR = quad(0, 0, 9, 9, 0)
HIDDEN = {"KHR_node_visibility": {"visible": False}}
COMPONENTS = {"b": 5120, "B": 5121, "h": 5122, "H": 5123, "I": 5125, "f": 5126}
TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
# Draco 1.5.5 made these of FLOOR, by its sequential and its Edgebreaker method.
DRACO_FLOORS = [bytes.fromhex(text) for text in (
    "445241434f02020100000002040100010200020301010009030000020001010003030130011003003482604000"
    "000000ff3f0000000000000000000000000000000010410e",
    "445241434f02020101000000040200020000011fff011101ff0000010009030000020101010003030130011003"
    "002882280800000000ff3f0000000000000000000000000000000010410e")]


def shifted(faces, dx=0, dy=0):
    return moved(faces, lambda x, y, z: (x + dx, y + dy, z))


class Scene:
    """A document that starts as one node with FLOOR for its mesh."""

    def __init__(self, nodes=None):
        self.document, self.data = gltf_parts(FLOOR, nodes)
        self.mesh = self.document["meshes"][0]
        self.primitive = self.mesh["primitives"][0]
        self.node = self.document["nodes"][0]

    def view(self, data, **keys):
        self.data += b"\0" * (-len(self.data) % 4)
        views = self.document["bufferViews"]
        views.append({"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data), **keys})
        self.data += data
        self.document["buffers"][0]["byteLength"] = len(self.data)
        return len(views) - 1

    def accessor(self, code, rows, padding=0, **keys):
        items = [struct.pack(f"<{len(row)}{code}", *row) for row in rows]
        stride = {"byteStride": len(items[0]) + padding} if padding else {}
        self.document["accessors"].append({
            "bufferView": self.view((b"\xff" * padding).join(items), **stride), "count": len(rows),
            "componentType": COMPONENTS[code], "type": TYPES[len(rows[0])], **keys})
        return len(self.document["accessors"]) - 1

    def sparse(self, index, value):
        return {"count": 1, "values": {"bufferView": self.view(struct.pack("<3f", *value))},
                "indices": {"bufferView": self.view(bytes([index])), "componentType": 5121}}


class GltfTest(SoupTest):
    def assert_scene(self, scene, faces, differs=False):
        self.assert_reads_as("a.glb", glb(scene.document, scene.data), faces)
        self.assertEqual(self.report["differs"], differs)

    def assert_scene_refused(self, scene, *parts):
        self.assert_refused("a.glb", glb(scene.document, scene.data), *parts)


class Nodes(GltfTest):
    def family(self, child_name="", **parent):
        """A floor, with a parent 1 m above it and that one's child 2 m above it."""
        return Scene([{"mesh": 0, "translation": [0, 1, 0], "name": child_name},
                      {"mesh": 0, "translation": [0, 1, 0], "children": [0], **parent},
                      {"mesh": 0, "children": [1]}])

    def test_hidden_node_hides_its_children_but_not_colliders(self):
        self.assert_scene(self.family(extensions=HIDDEN), FLOOR, differs=True)
        self.assert_scene(self.family("Wall-colonly", extensions=HIDDEN),
                          FLOOR + shifted(FLOOR, dy=2), differs=True)

    def test_godot_suffixes(self):
        for name in "a-noimp", "a_NoImp", "a$noimp b", "a-noimp.001", "a-occonly_2":
            self.assert_scene(self.family("b-col", name=name), FLOOR, differs=True)
        for name in "noimp", "a-noimport", "a-noimp b", "a-occ", "a-colonly", "a-rigid", "é":
            self.assert_scene(self.family(name=name),
                              FLOOR + shifted(FLOOR, dy=1) + shifted(FLOOR, dy=2))

    def test_navmesh_is_read_only_when_alone(self):
        self.assert_scene(self.family(name="a-navmesh"), FLOOR + shifted(FLOOR, dy=2), differs=True)
        self.assert_scene(Scene([{"mesh": 0, "name": "a-navmesh"}]), FLOOR)
        self.assert_scene_refused(Scene([{"mesh": 0, "extensions": HIDDEN}]), "hidden")

    def test_instances_lie_within_their_node_and_may_be_mirrored(self):
        scene = Scene([{"mesh": 0, "scale": [2, 2, 2]}])
        attributes = {
            "TRANSLATION": scene.accessor("f", [(0, 1, 0), (0, 2, 0)]),
            "ROTATION": scene.accessor("h", [(0, 32767, 0, 0), (0, 0, 0, 32767)], normalized=True),
            "SCALE": scene.accessor("f", [(1, 1, 1), (-1, 1, 1)])}
        scene.node["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
        mirrored = moved(triangles(FLOOR), lambda x, y, z: (-2 * x, 4, 2 * z))
        self.assert_scene(scene, moved(FLOOR, lambda x, y, z: (-2 * x, 2, -2 * z))
                          + [face[::-1] for face in mirrored])
        attributes["SCALE"] = scene.accessor("f", [(1, 1, 1)])
        self.assert_scene_refused(scene, "SCALE", "1 instances")
        scene.document["accessors"][-1] = {"componentType": 5126, "type": "VEC3", "count": 2**30}
        del attributes["TRANSLATION"], attributes["ROTATION"]
        self.assert_scene_refused(scene, "at most 4000000 triangles")


class Encodings(GltfTest):
    def test_quantised_positions_with_an_unpadded_last_stride(self):
        for code, low, high, normalised, size in (
            ("b", -128, 127, True, (-1, 1)), ("B", 0, 255, True, (0, 1)),
            ("h", -32767, 32767, True, (-1, 1)), ("H", 0, 65535, True, (0, 1)),
            ("b", -5, 100, False, (-5, 100)), ("H", 3, 40000, False, (3, 40000)),
        ):
            scene = Scene()
            corners = sum(triangles(quad(low, low, high, high, 0)), [])
            scene.primitive["attributes"]["POSITION"] = scene.accessor(
                code, corners, padding=struct.calcsize(code), normalized=normalised)
            self.assert_scene(scene, quad(size[0], size[0], size[1], size[1], 0))

    def test_sparse_positions(self):
        scene = Scene()
        scene.document["accessors"][0]["sparse"] = scene.sparse(1, (0, 5, 9))
        self.assert_scene(scene, [[(0, 0, 0), (0, 5, 9), (9, 0, 9), (9, 0, 0)]])
        scene.document["accessors"][0]["sparse"] = scene.sparse(6, (0, 5, 9))
        self.assert_scene_refused(scene, "sparse.indices", "item 6")

    def test_strips_and_fans_face_one_way(self):
        for mode, order in (5, [1, 2, 0, 5]), (6, [0, 1, 2, 5]):
            scene = Scene()
            scene.primitive.update(mode=mode, indices=scene.accessor("B", [[i] for i in order]))
            self.assert_scene(scene, FLOOR)

    def test_double_sided_faces_are_marked_and_face_up(self):
        scene = Scene([{"mesh": 0, "rotation": [1, 0, 0, 0]}])
        scene.primitive["material"] = 0
        scene.document["materials"] = [{"doubleSided": True}]
        turned = moved(triangles(FLOOR), lambda x, y, z: (x, y, -z))
        self.assert_scene(scene, [face[::-1] for face in turned])
        self.assertEqual([row[9] for row in self.report["triangles"]], [1, 1])

    def draco_scene(self, data):
        scene = Scene()
        for accessor in scene.document["accessors"]:
            del accessor["bufferView"]
        scene.primitive["extensions"] = {"KHR_draco_mesh_compression": {
            "bufferView": scene.view(data), "attributes": {"POSITION": 0}}}
        return scene

    def test_draco(self):
        for data, face_count_at in zip(DRACO_FLOORS, (11, 13)):
            self.assert_scene(self.draco_scene(data), FLOOR)
            self.assert_scene_refused(self.draco_scene(data[:30]), "damaged")
            huge = data[:face_count_at] + b"\xff\xff\xff\x7f" + data[face_count_at + 1:]
            self.assert_scene_refused(self.draco_scene(huge), "at most 4000000 triangles")

    @unittest.skipUnless(shutil.which("gltfpack"), "gltfpack is not installed")
    def test_what_gltfpack_writes(self):
        nodes = [{"mesh": 0, "translation": [5 * i, 0, 0], "rotation": [0, math.sin(i), 0,
                                                                        math.cos(i)]}
                 for i in range(6)] + [{"children": list(range(6))}]
        plain = self.read("plain.glb", glb(*gltf_parts(box(0, 0, 2, 3, 0, 1), nodes)))
        for flags in [], ["-c"], ["-cc", "-mi"], ["-cf", "-noq"]:
            subprocess.run(["gltfpack", "-i", "plain.glb", "-o", "packed.gltf", *flags],
                           cwd=self.folder, check=True)
            packed = self.read("packed.gltf")
            self.assertEqual(len(packed), len(plain))
            for corners in plain:
                self.assertLess(min(max(map(math.dist, corners, other[i:] + other[:i]))
                                    for other in packed for i in range(3)), 6, flags)


class Poses(GltfTest):
    def test_node_weights_override_the_mesh_weights(self):
        scene = Scene()
        scene.document["accessors"].append({"componentType": 5126, "type": "VEC3", "count": 6,
                                            "sparse": scene.sparse(1, (0, 3, 0))})
        scene.primitive["targets"] = [{"POSITION": scene.accessor("f", [(0, 4, 0)] * 6)},
                                      {"POSITION": 2}]
        self.assert_scene(scene, FLOOR)
        scene.mesh["weights"] = [0.5, 0]
        self.assert_scene(scene, shifted(FLOOR, dy=2), differs=True)
        scene.node["weights"] = [0, 1]
        self.assert_scene(scene, [[(0, 0, 0), (0, 3, 9), (9, 0, 9), (9, 0, 0)]], differs=True)

    def test_joints_place_a_skinned_mesh_and_its_node_does_not(self):
        scene = Scene([{"mesh": 0, "skin": 0, "translation": [50, 50, 50]},
                       {"translation": [0, 8, 0]}, {"translation": [4, 0, 0]},
                       {"children": [0, 1, 2]}])
        binds = [[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, y, 0, 1] for y in (-4, 0)]
        scene.document["skins"] = [{"joints": [1, 2],
                                    "inverseBindMatrices": scene.accessor("f", binds)}]
        scene.primitive["attributes"].update(
            JOINTS_0=scene.accessor("B", [(0, 1, 0, 0)] * 6),
            WEIGHTS_0=scene.accessor("f", [(0.75, 0.25, 0, 0)] * 6))
        self.assert_scene(scene, shifted(FLOOR, dx=1, dy=3), differs=True)
        scene.document["skins"][0]["joints"] = [1]
        self.assert_scene_refused(scene, "skins[0]", "joint 1")


if __name__ == "__main__":
    unittest.main()
