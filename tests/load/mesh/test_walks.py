"""Paths on mesh ground: heights, floors, radii, objects and authored graphs."""

import math
import random
import unittest

from meshes import Ground, box, obj, plan_length, quad, samples, tower
from walking import WalkTest, distance_to_box, random_boxes, seeds

TOWER = {"mesh": "tower.obj"}
GROUND = Ground(tower())
CRATE = {"id": "crate", "box": [2, 1, 2], "at": [21, 4, 10.5]}
ALONG_DECK = ([14, 4, 10.5], [28, 4, 10.5])
UNDER_DECK = ([21, 0, 2], [21, 0, 19])


def hills():
    def corner(x, z):
        return (x, 1.5 * math.sin(x / 3) * math.cos(z / 4), z)

    return [face for x in range(30) for z in range(30)
            for face in ([corner(x, z), corner(x, z + 1), corner(x + 1, z + 1)],
                         [corner(x, z), corner(x + 1, z + 1), corner(x + 1, z)])]


def spots_on(ground, draw, width, depth):
    plan = [(round(draw.uniform(2, width - 2), 2), round(draw.uniform(2, depth - 2), 2))
            for _ in range(150)]
    return [[x, round(max(ground.heights(x, z)), 3), z] for x, z in plan]


class Tower(WalkTest):
    def setUp(self):
        super().setUp()
        self.write("tower.obj", obj(tower()))


class LowRoofs(WalkTest):
    def storeys(self, roof):
        return self.write("low.obj", obj(quad(0, 0, 20, 20, 0) + quad(0, 0, 20, 20, 6) + roof))

    def test_a_point_under_a_low_roof_keeps_to_its_storey(self):
        level = self.storeys([face[::-1] for face in quad(8, 8, 12, 12, 1)])
        self.assertEqual(self.path(level, [2, 6, 2], [10, 0, 9.5])["status"], "partial")
        self.assertEqual({y for _, y, _ in self.walk(level, [10, 0, 9.5], [2, 0, 2])}, {0})

    def test_a_start_with_no_room_on_its_storey_is_no_start(self):
        level = self.storeys([face[::-1] for face in quad(4, 4, 16, 16, 1)])
        self.assertEqual(self.path(level, [10, 0, 10], [2, 6, 2])["status"], "no_start")


class Heights(Tower):
    def test_ramp_costs_a_point_at_each_end(self):
        points = self.walk("tower.obj", [1.5, 0, 10], [20, 4, 10])
        self.assertEqual(points, [[1.5, 0, 10], [3, 0, 10], [12, 4, 10], [20, 4, 10]])

    def test_stairs_pass_for_a_ramp(self):
        points = self.walk("tower.obj", [20, 4, 10], [40, 0, 10])
        self.assertEqual(len(points), 4)
        self.assert_on_ground(GROUND, points)

    def test_high_step_has_a_point_on_each_tread(self):
        self.write("step.obj", obj(quad(0, 0, 20, 9, 0) + box(10, 0, 20, 9, 0, 0.4)))
        points = self.walk("step.obj", [3, 0, 4], [12, 0.4, 4])
        self.assertEqual(points[1:3], [[9.99, 0, 4], [10.01, 0.4, 4]])

    def test_gaps_between_planks_are_bridged(self):
        faces = quad(0, 0, 30, 9, 0) + quad(3, 0, 9, 9, 0, 3)
        for plank in range(30):
            faces += quad(9 + plank / 2, 0, 9.45 + plank / 2, 9, 3)
        self.write("planks.obj", obj(faces))
        points = self.walk("planks.obj", [1.5, 0, 4], [20.47, 3, 4])
        self.assertEqual([point[1] for point in points], [0, 0, 3, 3])

    def test_ends_take_the_exact_height_of_the_nearest_floor(self):
        cases = ([7.5, 2.6, 10], 2), ([20, 1.9, 10], 0), ([20, 2.1, 10], 4), ([20, 10], 4)
        for given, height in cases:
            self.assertEqual(self.walk("tower.obj", given, [2, 0, 2])[0][1], height)
            self.assertEqual(self.walk("tower.obj", [2, 0, 2], given)[-1][1], height)

    def test_paths_hug_hills_and_their_waypoints_lie_on_them(self):
        self.write("hills.obj", obj(hills()))
        ground = Ground(hills())
        spots = spots_on(ground, random.Random(1), 30, 30)
        for path in self.paths("hills.obj", zip(spots[:40], spots[40:])):
            points = path["points"]
            self.assertAlmostEqual(plan_length(points), plan_length([points[0], points[-1]]), 2)
            self.assert_on_ground(ground, points)
            self.assertLess(len(points), 3 + plan_length(points) / 2)
            for point in points:
                self.assertAlmostEqual(point[1], ground.under(point), delta=0.005)

    def test_voxel_sizes_are_accepted_and_change_nothing(self):
        self.assertEqual(self.walk({"ground": [{**TOWER, "cell": 2, "cell_height": 0.04}]},
                                   [2, 0, 2], [20, 4, 10]),
                         self.walk("tower.obj", [2, 0, 2], [20, 4, 10]))


class Floors(Tower):
    def test_goal_overhead_is_reached_by_the_ramp(self):
        points = self.walk("tower.obj", [16, 0, 10], [16, 4, 10])
        self.assertLess(min(point[0] for point in points), 6)
        self.assert_on_ground(GROUND, points)

    def test_point_in_a_floors_margin_belongs_to_that_floor(self):
        for rim in [20, 4, 6.05], [20, 6.05]:
            path = self.path("tower.obj", rim, [20, 4, 10])
            self.assertEqual({point[1] for point in path["points"]}, {4})
            path = self.path("tower.obj", [20, 0, 3], rim)
            self.assertEqual((path["status"], path["points"][-1][1]), ("partial", 4))

    def test_point_just_past_the_rim_belongs_to_the_floor_below(self):
        self.assertEqual(self.walk("tower.obj", [20, 5.95], [20, 0, 3])[0], [20, 0, 5.95])

    def test_slope_climb_and_height_can_be_set(self):
        trip = [2, 0, 2], [20, 4, 10]
        for climb, status in (0.9, "reached"), (0.1, "partial"):
            world = {"ground": [{**TOWER, "slope": 20, "climb": climb}]}
            self.assertEqual(self.path(world, *trip)["status"], status)
        self.assertEqual(len(self.walk({"height": 3.3, "ground": [TOWER]}, *UNDER_DECK)), 2)
        self.assertGreater(len(self.walk({"height": 3.9, "ground": [TOWER]}, *UNDER_DECK)), 2)

    def test_any_radius_keeps_clear_and_fits_only_the_doors_that_it_should(self):
        walls = [{"at": [15, 0, z], "box": [0.6, 3, 12]} for z in (6, 22.2)]
        faces = box(14.7, 0, 15.3, 12, 0, 3) + box(14.7, 16.2, 15.3, 28.2, 0, 3)
        self.write("door.obj", obj(quad(0, 0, 30, 28.2, 0) + faces))
        for radius in 0, 0.1, 0.3, 0.4, 0.75, 1, 1.6, 2.4:
            path = self.path("door.obj", [5, 0, 5], [25, 0, 5], "--radius", radius)
            self.assertEqual(path["status"], "reached" if radius < 2 else "partial")
            gap = min(distance_to_box(point, wall)
                      for point in samples(path["points"], 0.02) for wall in walls)
            self.assertTrue(radius <= gap <= radius + 0.1, (radius, gap))

    def test_thin_wall_and_post_stand_at_radius_zero(self):
        faces = box(10.1, 3, 10.15, 9, 0, 3) + box(20.2, 6.1, 20.25, 6.15, 0, 3)
        self.write("thin.obj", obj(quad(0, 0, 30, 12, 0) + faces))
        for x in 10, 20:
            points = self.walk("thin.obj", [x - 3, 0, 6.12], [x + 3, 0, 6.12], "--radius", 0)
            self.assertGreater(len(points), 2)


class Objects(Tower):
    def test_crate_blocks_its_own_floor_alone(self):
        for dynamic in False, True:
            for y, blocked, clear in (4, ALONG_DECK, UNDER_DECK), (0, UNDER_DECK, ALONG_DECK):
                crate = {**CRATE, "at": [21, y, 10.5], "dynamic": dynamic}
                world = {"ground": [TOWER], "objects": [crate]}
                self.assertEqual(self.walk(world, *clear), list(clear))
                points = self.walk(world, *blocked)
                self.assertEqual([point[1] for point in points], [y] * 4)
                self.assert_clear(GROUND, points, [crate])

    def test_static_crate_takes_exactly_its_grown_outline(self):
        areas = [self.json_lines("check", self.write("w.json", world), "--json")[0]["area"]
                 for world in ({"ground": [TOWER]}, {"ground": [TOWER], "objects": [CRATE]})]
        self.assertAlmostEqual(areas[0] - areas[1], 2.802 ** 2, delta=0.01)

    def test_object_placed_in_plan_stands_on_the_topmost_floor(self):
        world = {"ground": [TOWER], "objects": [{**CRATE, "at": [21, 10.5]}]}
        self.assertEqual(len(self.walk(world, *ALONG_DECK)), 4)
        self.assertEqual(len(self.walk(world, *UNDER_DECK)), 2)

    def test_goal_behind_dynamic_walls_gives_the_nearest_point_and_then_stays(self):
        walls = [{"id": f"wall-{x}", "box": [1, 2, 10], "at": [x, 4, 10.5], "dynamic": True}
                 for x in (18, 24)]
        world = {"ground": [TOWER], "objects": walls}
        path = self.path(world, [2, 0, 2], [20, 4, 10])
        self.assertEqual(path["status"], "partial")
        self.assertLess(math.dist(path["points"][-1], [17.1, 4, 10]), 0.01)
        self.assertEqual(len(self.path(world, path["points"][-1], [20, 4, 10])["points"]), 1)

    def test_seams_leave_a_flat_mesh_just_like_a_rect(self):
        self.write("plain.obj", obj(quad(0, 0, 60, 60, 0)))
        # A mesh's walls lose 8 mm more than the radius.
        pieces = {"mesh": "plain.obj"}, {"rect": [0.008, 0.008, 59.992, 59.992]}
        for seed in seeds(2):
            draw = random.Random(seed)
            spots = [[draw.randrange(20, 1180) / 20, 0, draw.randrange(20, 1180) / 20]
                     for _ in range(360)]
            boxes = random_boxes(draw, spots[:300])
            trips = list(zip(spots[300:330], spots[330:]))
            ours, theirs = (self.paths({"ground": [piece], "objects": boxes}, trips)
                            for piece in pieces)
            for a, b in zip(ours, theirs):
                # A mesh drops a pocket of under 0.1 square metres, and a rect keeps it.
                if b["status"] == "partial" and b["length"] < 1:
                    continue
                self.assertEqual(a["status"], b["status"], (seed, a, b))
                if a["status"] == "reached" and math.dist(a["points"][1], b["points"][1]) < 0.01:
                    self.assertAlmostEqual(a["length"], b["length"], delta=0.02, msg=(seed, a, b))

    def test_static_and_dynamic_boxes_agree_on_every_floor(self):
        for seed in seeds(2):
            with self.subTest(seed=seed):
                draw = random.Random(seed)
                spots = [[draw.randrange(*xs) / 10, y, draw.randrange(*zs) / 10]
                         for xs, y, zs in (((130, 290), 4, (72, 138)), ((130, 285), 0, (15, 195)))
                         for _ in range(80)]
                self.check_boxes(TOWER, GROUND, spots, seed)

    def test_static_and_dynamic_boxes_agree_on_hills(self):
        self.write("hills.obj", obj(hills()))
        ground = Ground(hills())
        for seed in seeds(2):
            with self.subTest(seed=seed):
                spots = spots_on(ground, random.Random(seed), 30, 30)
                self.check_boxes({"mesh": "hills.obj"}, ground, spots, seed)


class Graphs(Tower):
    def bridged(self, nodes, *pieces):
        graph = {"nodes": nodes, "edges": [{"from": 0, "to": 1}]}
        return {"ground": [TOWER, *pieces],
                "objects": [{"id": "bridge", "graph": graph, "at": [0, 0, 0]}]}

    def test_bridge_from_a_decks_very_rim_leads_to_a_flat_piece(self):
        world = self.bridged([[20, 4, 15], [20, 5, 30]], {"rect": [15, 30, 25, 40], "y": 5})
        points = self.walk(world, [1.5, 0, 10], [18, 5, 38])
        self.assertIn([20, 4, 15], points)
        self.assert_on_ground(GROUND, points[:points.index([20, 4, 15])])
        self.assertEqual(self.walk(world, [18, 5, 38], [1.5, 0, 10])[-1], [1.5, 0, 10])

    def test_ladder_joins_two_floors_of_one_mesh(self):
        world = self.bridged([[20, 0, 4], [20, 4, 8]])
        self.assertEqual(self.walk(world, [20, 0, 2], [20, 4, 10]),
                         [[20, 0, 2], [20, 0, 4], [20, 4, 8], [20, 4, 10]])

    def test_bridge_joins_two_meshes(self):
        world = self.bridged([[20, 0, 20], [20, 1, 31]], {**TOWER, "origin": [0, 1, 30]})
        self.assertEqual(self.walk(world, [20, 4, 10], [20, 40])[-1], [20, 5, 40])


class Drops(WalkTest):
    def test_a_drop_leads_only_down_and_nobody_starts_on_the_roof(self):
        self.write("a.obj", obj(quad(-2, -2, 12, 12, 0) + box(0, 0, 10, 10, 0, 2.5)))
        world = self.write("w.json", {"ground": [{"mesh": "a.obj", "drop": 3}]})
        down, up = self.paths(world, [([5, 2.5, 5], [11, 0, 5]), ([11, 0, 5], [5, 2.5, 5])])
        self.assertEqual((down["status"], up["status"]), ("reached", "partial"))
        self.assertLess(plan_length(down["points"]), 6.6)
        (report,) = self.json_lines("check", world, "--json")
        self.assertEqual((report["islands"], report["spawn"]["at"][1]), (2, 0))


if __name__ == "__main__":
    unittest.main()
