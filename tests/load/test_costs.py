"""A file that would take gigabytes is refused with its cause, before it has taken them."""

import base64
import json
import math
import os
import resource
import struct
import subprocess
import unittest

from programs import ProgramTest

FEATURES = os.environ["WEND_FEATURES"].split()
# Each of these files took over 1 GB before it was bounded.
PEAK_LIMIT_KB = 400 * 1024
FIELD = [{"rect": [0, 0, 4000, 4000]}]
TRIANGLE = struct.pack("9f", 0, 0, 0, 0, 0, 9, 9, 0, 0)
TMX = '<map orientation="orthogonal" width="9" height="9" tilewidth="8" tileheight="8">'


def star(points=1024):
    def corner(number):
        radius = 4 if number % 2 else 3.9
        angle = 2 * math.pi * number / points
        return [round(radius * math.cos(angle), 3), round(radius * math.sin(angle), 3)]
    return {"outline": [corner(number) for number in range(points)], "height": 1}


def copies(count, **fields):
    return {"ground": FIELD, "models": {"star": star()},
            "objects": [{"id": str(i), "model": "star", **fields,
                         "at": [5 + i % 300 * 12, 0, 5 + i // 300 * 12]} for i in range(count)]}


def bars(count):
    """Half of these rectangles run one way, and cross all of the other half."""
    return [rect for at in range(10, 10 + 2 * count, 2)
            for rect in ([0, at, 3000, at + 1], [at, 0, at + 1, 3000])]


def gltf(nodes, primitives=1, vertices=3):
    data = TRIANGLE.ljust(12 * vertices, b"\0") + bytes([0, 1, 2])
    return {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": list(range(nodes))}],
        "nodes": [{"mesh": 0}] + [{}] * (nodes - 1),
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}] * primitives}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": vertices, "type": "VEC3"},
            {"bufferView": 0, "byteOffset": 12 * vertices, "componentType": 5121, "count": 3,
             "type": "SCALAR"}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data), "uri": "data:application/octet-stream;base64,"
                     + base64.b64encode(data).decode()}],
    }


class Costs(ProgramTest):
    def setUp(self):
        super().setUp()
        # AddressSanitizer would otherwise keep 256 MB of freed memory, which counts in the peak.
        options = self.environment.get("ASAN_OPTIONS", "")
        self.environment = {**self.environment, "ASAN_OPTIONS": f"{options}:quarantine_size_mb=8"}

    def check(self, name, content, **options):
        """Returns the exit status, the errors and the peak of memory in KB."""
        self.write(name, content if isinstance(content, (str, bytes)) else json.dumps(content))
        with subprocess.Popen([self.program, "check", name], cwd=self.folder, env=self.environment,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True,
                              **options) as process:
            # A slow machine also gets reports of progress.
            errors = "".join(line for line in process.stderr if "wend: baking: " not in line)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        return process.returncode, errors, usage.ru_maxrss

    def assert_refused(self, name, content, *parts):
        status, errors, peak_kb = self.check(name, content)
        self.assertEqual(status, 2, errors)
        self.assert_mentions(errors, name, *parts)
        self.assertLess(peak_kb, PEAK_LIMIT_KB)

    def need(self, feature):
        if feature not in FEATURES:
            self.skipTest(f"this build has no {feature}")

    def test_json_of_very_many_small_values(self):
        for name in ("world.json", *(["map.tmj"] if "tiled" in FEATURES else []),
                     *(["level.gltf"] if "meshes" in FEATURES else [])):
            for item, count in (("[]", 9000000), ("{}", 5000000), ("0", 28000000)):
                with self.subTest(name=name, item=item):
                    self.assert_refused(name, '{"ground": [' + f"{item}," * count + "0]}",
                                        "too many items", "1024 MiB")

    def test_brackets_in_a_string_are_only_text(self):
        status, errors, _ = self.check("world.json", {"ground": FIELD, "x": '\\"' + "[{" * 4000000})
        self.assertEqual(status, 2)
        self.assertIn("unknown key", errors)

    def test_xml_of_very_many_points(self):
        self.need("tiled")
        self.assert_refused("map.tmx", TMX + '<objectgroup><object><polygon points="'
                            + "0 " * 4000000 + '"/></object></objectgroup></map>',
                            "line 1", "too many items")

    def test_tilesets_share_the_budget_of_their_map(self):
        self.need("tiled")
        for number in range(4):
            self.write(f"big{number}.tsj", '{"tilewidth": 8, "x": [' + "{}," * 2500000 + "0]}")
        tilesets = "".join(f'<tileset firstgid="{1 + number}" source="big{number}.tsj"/>'
                           for number in range(4))
        status, errors, _ = self.check("map.tmx", f"{TMX}{tilesets}</map>")
        self.assertEqual(status, 2)
        self.assert_mentions(errors, "big1.tsj", "too many items")

    def test_copies_of_a_large_model(self):
        self.assert_refused("world.json", copies(50000, dynamic=True), "51200000 points")
        self.assert_refused("world.json", copies(5000), "2000000 corners")

    def test_tall_objects_count_on_every_floor(self):
        world = copies(100)
        world["models"]["star"]["height"] = 900
        world["ground"] = [{**FIELD[0], "y": 3 * floor} for floor in range(300)]
        self.assert_refused("world.json", world, "2000000 corners")

    def test_outlines_that_cross_in_millions_of_places(self):
        pieces = [{"rect": rect} for rect in bars(1400)]
        holes = [[[a, b], [a, d], [c, d], [c, b]] for a, b, c, d in bars(1400)]
        objects = [{"id": str(i), "box": [c - a, 1, d - b], "at": [(a + c) / 2, 0, (b + d) / 2]}
                   for i, (a, b, c, d) in enumerate(bars(1400))]
        for world in ({"ground": pieces}, {"ground": [{**FIELD[0], "holes": holes}]},
                      {"ground": FIELD, "objects": objects}):
            self.assert_refused("world.json", world, "2000000 corners", "cross")

    def test_ten_thousand_stacked_floors_are_baked(self):
        floors = [{"rect": [0, 0, 100, 100], "y": 3 * floor} for floor in range(10000)]
        status, errors, peak_kb = self.check("world.json", {"ground": floors})
        self.assertEqual((status, errors), (0, ""))
        self.assertLess(peak_kb, PEAK_LIMIT_KB)

    def test_a_heap_of_objects_is_baked(self):
        heap = [{"id": str(i), "box": [1, 1, 1], "at": [9 + i / 999, 0, 9], "yaw": i}
                for i in range(300)]
        self.assertEqual(self.check("world.json", {"ground": FIELD, "objects": heap})[:2], (0, ""))

    def test_image_of_millions_of_specks(self):
        self.need("images")
        self.write("specks.pbm", b"P4 4096 4096\n" + (b"\x88" * 512 + bytes(512)) * 2048)
        world = {"radii": [0.1], "ground": [{"grid": "specks.pbm"}, {"rect": [-9, -9, -1, -1]}]}
        self.assert_refused("world.json", world, "2000000 corners")

    def test_dynamic_objects_that_cover_vast_ground(self):
        ground = [{"rect": [0, 0, 400000, 400000]}]
        lap = {"points": [[0, 0, 0], [400000, 0, 400000]], "speed": 1}
        for fields in ({"box": [5000, 1, 5000], "dynamic": True},
                       {"box": [1, 1, 1], "patrol": lap}):
            objects = [{"id": str(i), "at": [0, 0, 0], **fields} for i in range(5000)]
            self.assert_refused("world.json", {"ground": ground, "objects": objects},
                                "squares of 16 m")

    def test_mesh_of_many_wide_floors(self):
        self.need("meshes")
        floors = "".join(f"v 0 {y} 0\nv 0 {y} 900\nv 900 {y} 900\nv 900 {y} 0\nf -4 -3 -2 -1\n"
                         for y in range(0, 600, 3))
        status, _, peak_kb = self.check("level.obj", floors)
        self.assertEqual(status, 0)
        self.assertLess(peak_kb, PEAK_LIMIT_KB)

    def test_gltf_of_many_parts(self):
        self.need("meshes")
        self.assertEqual(self.check("level.gltf", gltf(9, 9, 9))[0], 0)
        self.assert_refused("level.gltf", gltf(600000), "250000")
        status, _, peak_kb = self.check("level.gltf", gltf(1, 2000, 100000))
        self.assertEqual(status, 0)
        self.assertLess(peak_kb, PEAK_LIMIT_KB)

    def test_running_out_of_memory_is_said(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_DATA, (48 << 20, 48 << 20))

        if self.check("world.json", {"ground": FIELD}, preexec_fn=limit)[0] != 0:
            self.skipTest("this build cannot run in so little memory")
        for content in (" " * (60 << 20), "[" + "[]," * 1000000 + "0]"):
            status, errors, _ = self.check("world.json", content, preexec_fn=limit)
            self.assertNotEqual(status, 0)
            self.assertIn("memory", errors)


if __name__ == "__main__":
    unittest.main()
