"""How meshes join other ground, ready-made navmeshes, crowded levels and the cache."""

import json
import math
import random
import struct
import unittest

import house
from meshes import box, gltf, gltf_parts, moved, obj, plan_length, quad, samples, tower
from walking import WalkTest, distance_to_box


class GroundTest(WalkTest):
    def report(self, world, *flags):
        name = world if isinstance(world, str) else self.write("world.json", world)
        return self.json_lines("check", name, "--json", *flags)[0]

    def mesh(self, name, faces, key="mesh", **options):
        return {key: self.write(name, obj(faces)), **options}


class Joins(GroundTest):
    def assert_straight(self, pieces, start, goal):
        world = {"ground": pieces}
        self.assertEqual(self.report(world)["islands"], 1)
        self.assertAlmostEqual(plan_length(self.walk(world, start, goal)),
                               plan_length([start, goal]), delta=0.01)

    def test_mesh_joins_a_rect_beside_it_over_it_or_across_a_crack(self):
        ramp = self.mesh("ramp.obj", quad(0, 0, 10, 6, 0, 2))
        for end, y in (0, 0), (0.5, 0), (-0.08, 0), (0, 0.3), (0, -0.3):
            with self.subTest(end=end, y=y):
                self.assert_straight([ramp, {"rect": [-10, 0, end, 6], "y": y}],
                                     [-8, y, 3], [8, 1.6, 3])

    def test_high_step_or_wide_gap_keeps_them_apart(self):
        floor = self.mesh("floor.obj", quad(0, 0, 10, 6, 0))
        for end, y in (-0.2, 0), (0, 0.45), (0, -0.45):
            world = {"ground": [floor, {"rect": [-10, 0, end, 6], "y": y}]}
            self.assertEqual(self.report(world)["islands"], 2)

    def test_pieces_that_are_united_with_a_joined_piece_join_too(self):
        self.write("yard.map", "type octile\nheight 6\nwidth 10\nmap\n" + "..........\n" * 6)
        self.assert_straight([{"rect": [-30, 0, -20, 6]}, {"grid": "yard.map", "origin": [-20, 0]},
                              self.mesh("floor.obj", quad(0, 0, 10, 6, 0)),
                              {"polygon": [[-10, 0], [0, 0], [0, 6], [-10, 6]]}],
                             [-28, 0, 1], [8, 0, 5])

    def test_walls_of_one_file_stand_on_the_floor_of_another(self):
        wall = self.mesh("wall.obj", box(9.9, 0, 10.1, 8, 0, 3)[2:])
        for floor in {"rect": [0, 0, 20, 10]}, self.mesh("floor.obj", quad(0, 0, 20, 10, 0)):
            points = self.walk({"ground": [floor, wall]}, [5, 0, 2], [15, 0, 2])
            gap = min(distance_to_box(point, {"at": [10, 0, 4], "box": [0.2, 3, 8]})
                      for point in samples(points, 0.02))
            self.assertTrue(0.4 <= gap < 0.45, gap)

    def test_thin_hole_that_is_drawn_in_a_flat_piece_stays_a_wall(self):
        slit = [[10, -1], [10.05, -1], [10.05, 11], [10, 11]]
        world = {"ground": [{"rect": [0, 0, 20, 10], "holes": [slit]},
                            self.mesh("floor.obj", quad(20, 0, 30, 10, 0))]}
        self.assertEqual(self.path(world, [25, 0, 5], [5, 0, 5])["status"], "partial")
        self.walk(world, [25, 0, 5], [15, 0, 5])

    def test_step_between_two_files_takes_the_climb_of_the_lower(self):
        low, high = quad(0, 0, 10, 6, 0), box(10, 0, 20, 6, 0, 0.6)
        for below, above, islands in (0.7, 0.4, 1), (0.4, 0.7, 2):
            pieces = [self.mesh("low.obj", low, climb=below),
                      self.mesh("up.obj", high, climb=above)]
            self.assertEqual(self.report({"ground": pieces})["islands"], islands)

    def test_flat_piece_far_from_the_meshes_keeps_its_exact_margin(self):
        world = {"ground": [self.mesh("floor.obj", quad(50, 0, 60, 6, 0)), {"rect": [0, 0, 9, 9]}]}
        self.assertEqual(self.path(world, [5, 0, 5], [0, 0, 5])["points"][-1], [0.4, 0, 5])


class DoubleSided(GroundTest):
    def level(self, faces):
        document, data = gltf_parts(faces)
        document["meshes"][0]["primitives"][0]["material"] = 0
        document["materials"] = [{"doubleSided": True}]
        return self.write("level.gltf", gltf(document, data))

    def test_start_in_a_block_steps_out_of_it(self):
        blocks = box(-3, -2, 3, 2, 0, 4) + box(3, -1, 5, 1, -1, 3)
        level = self.level(quad(-9, -9, 9, 9, 0) + blocks)
        self.assertEqual(self.report(level)["islands"], 3)
        self.assertLess(self.walk(level, [-2.9, 0, 0], [-8, 0, 0])[1][0], -3.4)

    def test_room_that_is_furnished_open_or_the_whole_level_keeps_its_floor(self):
        yard, shell = quad(-9, -9, 9, 9, 0), box(-3, -3, 3, 3, 0, 4)
        for faces in yard + shell + box(1, 1, 2, 2, 0, 0.8), yard + shell[2:], shell:
            points = self.walk(self.level(faces), [-2, 0, 0], [0, 0, -2])
            self.assertEqual(points, [[-2, 0, 0], [0, 0, -2]])


class Hints(GroundTest):
    def warnings(self, piece):
        return self.run_program("check", self.write("w.json", {"ground": [piece]})).stderr

    def test_level_that_is_turned_for_nothing_or_named_as_a_navmesh_gets_a_warning(self):
        faces = quad(0, 0, 30, 30, 0) + box(5, 5, 9, 9, 0, 3)
        self.assertIn('needs no "up"', self.warnings(self.mesh("a.obj", faces, up="z")))
        self.assertIn('with "mesh"', self.warnings(self.mesh("a.obj", faces, "navmesh")))

    def test_large_sky_is_no_sign_of_a_wrong_scale(self):
        sky = [face for x in range(20) for face in box(20 * x, 0, 20 * x + 19, 99, 10, 120)]
        posts = [face for x in range(4) for face in box(x, 0, x + 0.1, 0.1, 0, 1)]
        self.assertIn("metres", self.warnings(self.mesh("a.obj", sky)))
        self.assertEqual(self.warnings(self.mesh("a.obj", sky + posts + quad(0, 0, 9, 9, 0))), "")


def winding_strip(width):
    """A corridor that zigzags over a hill. Its straights meet the bends at T-junctions."""
    faces = []
    for turn in range(8):
        x, z = 4 * turn, 6 * (turn % 2)
        faces += quad(x, 0, x + width, 6 + width, 0.1 * turn)
        faces += quad(x + width, z, x + 4, z + width, 0.1 * turn, 0.1 * turn + 0.1)
    turned = house.placement(23, (0, 0, 0))
    return moved(faces, lambda *corner: turned(corner)), turned


class Navmeshes(GroundTest):
    def test_navmesh_is_taken_as_it_is(self):
        faces, place = winding_strip(0.1)
        world = {"ground": [self.mesh("nav.obj", faces, "navmesh")]}
        report = self.report(world)
        self.assertEqual(report["islands"], 1)
        self.assertAlmostEqual(report["area"], 8 * (0.61 + 0.39), delta=0.4)
        for radius in 0, 0.4:
            path = self.path(world, place((0.05, 0, 6)), place((28.05, 0.7, 1)), "--radius", radius)
            self.assertEqual(path["status"], "reached")
            self.assertGreater(path["length"], 68)

    def test_only_the_excess_of_a_radius_is_taken_off(self):
        piece = self.mesh("nav.obj", quad(0, 0, 10, 10, 0), "navmesh")
        for world, radius, side in (({}, 0.4, 10), ({}, 1.4, 8), ({"radii": [1, 0.4]}, 1.4, 9.2)):
            area = self.report({**world, "ground": [piece]}, "--radius", radius)["area"]
            self.assertAlmostEqual(area, side ** 2, delta=0.1)
        area = self.report({"ground": [{**piece, "radius": 0.15}]})["area"]
        self.assertAlmostEqual(area, 9.5 ** 2, delta=0.1)

    def test_steep_flipped_and_low_faces_are_ground_too(self):
        faces = quad(0, 0, 4, 2, 0) + [face[::-1] for face in quad(4, 0, 5, 2, 0, 3)]
        faces += quad(5, 0, 9, 2, 3) + quad(0, 0, 3, 2, 1)
        self.walk({"ground": [self.mesh("nav.obj", faces, "navmesh")]}, [1, 0, 1], [8, 3, 1])

    def test_tiles_of_a_navmesh_join_and_objects_cut_them(self):
        tiles = [self.mesh(f"{x}.obj", quad(x, 0, x + 10, 10, 0), "navmesh") for x in (0, 10)]
        crate = {"id": "crate", "box": [2, 1, 2], "at": [10, 5]}
        points = self.walk({"ground": tiles, "objects": [crate]}, [2, 0, 5], [18, 0, 5])
        self.assertAlmostEqual(abs(points[1][2] - 5), 1.4, delta=0.005)

    def test_navmesh_is_picked_out_of_a_scene_by_its_name(self):
        nodes = [{"mesh": 0, "name": "Floor"},
                 {"mesh": 0, "name": "Floor-navmesh", "scale": [0.5, 1, 0.5]}, {"children": [0, 1]}]
        name = self.write("scene.gltf", gltf(*gltf_parts(quad(0, 0, 20, 20, 0), nodes)))
        self.assertAlmostEqual(self.report({"ground": [{"navmesh": name}]})["area"], 100, delta=0.1)

    def test_only_a_mesh_that_looks_like_a_navmesh_gets_a_hint(self):
        bends = [[(r * math.cos(a), 0, r * math.sin(a)) for r, a in
                  ((9, i / 4), (9, i / 4 + 0.25), (11, i / 4 + 0.25), (11, i / 4))]
                 for i in range(16)]
        level = self.write("a.obj", obj(bends))
        self.assertIn('"navmesh"', self.run_program("check", level).stderr)
        tiles = [face for x in range(6) for z in range(6) for face in quad(x, z, x + 1, z + 1, 0)]
        for faces in tiles, tower(), quad(0, 0, 9, 9, 0):
            self.assertEqual(self.run_program("check", self.write("b.obj", obj(faces))).stderr, "")
        world = self.write("w.json", {"ground": [{"navmesh": "a.obj"}]})
        self.assertEqual(self.run_program("check", world).stderr, "")

    def test_keys_that_do_not_apply_are_refused(self):
        navmesh = self.mesh("nav.obj", quad(0, 0, 9, 9, 0), "navmesh")
        for piece, part in (({**navmesh, "climb": 1}, "climb"),
                            ({**navmesh, "radius": -1}, "radius"),
                            ({"mesh": "nav.obj", "radius": 1}, "radius"),
                            ({**navmesh, "mesh": "nav.obj"}, "exactly one")):
            world = self.write("w.json", {"ground": [piece]})
            message = self.run_program("check", world, status=2).stderr
            self.assert_mentions(message, "ground[0]", part)


class Crowded(GroundTest):
    def test_heap_of_straw_blocks_and_leaves_the_floor_round_it(self):
        draw = random.Random(1)
        faces = quad(-9, -9, 9, 9, 0)
        for _ in range(1500):
            at = [draw.uniform(-0.5, 0.5), draw.uniform(0, 1), draw.uniform(-0.5, 0.5)]
            place = house.placement(draw.uniform(0, 360), at)
            faces += moved(quad(-1, -0.04, 1, 0.04, 0), lambda *corner: place(corner))
        level = self.write("straw.obj", obj(faces))
        self.assertIn("so many triangles overlap near", self.run_program("check", level).stderr)
        points = self.walk(level, [-5, 0, 0], [5, 0, 0])
        self.assertTrue(1.5 < min(math.hypot(x, z) for x, _, z in samples(points)) < 2.2, points)

    def test_disc_of_thin_wedges_is_one_floor(self):
        rim = [(9 * math.sin(i * math.tau / 1000), 0, 9 * math.cos(i * math.tau / 1000))
               for i in range(1000)]
        level = self.write("disc.obj", obj([[(0, 0, 0), rim[i - 1], rim[i]] for i in range(1000)]))
        self.assertAlmostEqual(self.report(level)["area"], math.pi * 8.6 ** 2, delta=1)

    def test_town_of_two_kilometres_loads(self):
        mesh = house.Mesh()
        mesh.sheet((0, 2000), (0, 2000), 0)
        places = [house.placement(x, (x, 0, x)) for x in (40, 1960)]
        for place in places:
            mesh.add(house.house(with_yard=False), place)
        mesh.write(self.folder / "town.obj")
        self.walk("town.obj", *(place((2, house.UPSTAIRS, 3.45)) for place in places))


class Cache(GroundTest):
    def test_cached_ground_gives_the_same_answers_and_is_never_stale(self):
        crate = {"id": "crate", "box": [2, 1, 2], "at": [21, 4, 10.5]}
        level = {"mesh": self.write("tower.obj", obj(tower()))}
        worlds = [
            {"ground": [level]},
            {"ground": [level], "objects": [crate]},
            {"ground": [level], "height": 3.9},
            {"ground": [{**level, "slope": 20}]},
            {"ground": [{**level, "climb": 0.1}]},
            {"ground": [{**level, "origin": [0.5, 0, 0]}]},
            {"ground": [level, {"rect": [-9, 0, 0, 9]}]},
            {"ground": [level, {"rect": [-8, 0, 0, 9]}]},
            {"ground": [{"navmesh": "tower.obj"}]},
        ]

        trips = [{"from": [2, 0, 2], "to": goal, "radius": radius}
                 for goal in ([28, 4, 10.5], [-20, 0, 2], [21, 0, 19]) for radius in (0.4, 0.6)]

        def answers():
            return [self.run_program("path", self.write("w.json", world), "--batch", "-", "--json",
                                     stdin="\n".join(map(json.dumps, trips))).stdout
                    for world in worlds]

        fresh = answers()
        self.assertEqual(len(set(fresh)), len(fresh))
        self.environment["WEND_CACHE"] = str(self.folder / "cache")
        self.assertEqual(answers(), fresh)
        self.assertEqual(answers(), fresh)
        files = sorted((self.folder / "cache").iterdir())
        self.assertGreater(len(files), 2 * len(worlds))
        for path in files:
            path.write_bytes(path.read_bytes()[:-9] + b"damaged!!")
        self.assertEqual(answers(), fresh)

    def height_of(self, piece):
        world = self.write("w.json", {"ground": [piece]})
        answer = self.run_program("path", world, "--from", "2,2", "--to", "3,3", "--json")
        return json.loads(answer.stdout)["points"][0][1]

    def test_the_cached_triangles_of_a_large_file_are_never_stale(self):
        cache = self.folder / "cache"
        self.environment["WEND_CACHE"] = str(cache)
        floor = "v 0 {0} 0\nv 0 {0} 20\nv 20 {0} 0\nf 1 2 3\n"
        piece = {"mesh": "floor.obj"}
        self.write("floor.obj", floor.format(1))
        self.assertEqual(self.height_of(piece), 1)
        small_count = len(list(cache.iterdir()))
        padding = "# padding\n" * 20_000
        self.write("floor.obj", floor.format(1) + padding)
        self.assertEqual([self.height_of(piece), self.height_of(piece)], [1, 1])
        self.assertEqual(len(list(cache.iterdir())), small_count + 1)
        self.assertEqual(self.height_of({**piece, "scale": 2}), 2)
        self.assertEqual(self.height_of({**piece, "origin": [0, 5, 0]}), 6)
        self.write("floor.obj", floor.format(3) + padding)
        self.assertEqual(self.height_of(piece), 3)

    def test_a_changed_buffer_of_a_large_gltf_file_is_read_again(self):
        self.environment["WEND_CACHE"] = str(self.folder / "cache")
        self.write("floor.gltf", {
            "asset": {"version": "2.0", "extras": "padding " * 20_000},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "buffers": [{"uri": "floor.bin", "byteLength": 36}],
        })
        for y in 1, 3:
            (self.folder / "floor.bin").write_bytes(struct.pack("<9f", 0, y, 0, 0, y, 20, 20, y, 0))
            self.assertEqual(self.height_of({"mesh": "floor.gltf"}), y)


if __name__ == "__main__":
    unittest.main()
