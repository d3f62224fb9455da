"""Where characters start on a mesh, with no spawns or from a ledge."""

import math
import os
import unittest
from pathlib import Path

import meshes
from furniture import LEDGES, yard_with_ledges
from house import Mesh, house
from programs import ProgramTest

LEVELS = Path(__file__).resolve().parents[1] / "load/cases/levels"


def hall(y):
    """A closed hall with a table, whose roof is larger than its floor."""
    mesh = Mesh()
    mesh.box((0, 12), (y - 0.2, y), (0, 10))
    mesh.box((-1, 13), (y + 3, y + 3.2), (-1, 11))
    for across in (-0.2, 0), (10, 10.2):
        mesh.wall("x", (0, 12), across, (y, y + 3))
    for across in (-0.2, 0), (12, 12.2):
        mesh.wall("z", (0, 10), across, (y, y + 3))
    mesh.box((4, 7), (y, y + 0.75), (4, 6))
    return mesh


@unittest.skipUnless(os.environ["WEND_MESHES"] == "true", "this build reads no meshes")
class Starts(ProgramTest):
    def spawn_on(self, level):
        return self.json_lines("check", level, "--json")[0]["spawn"]

    def assert_starts_at(self, mesh, y):
        """The answer must not depend on whether the faces are double-sided."""
        for double_sided in False, True:
            document, data = meshes.gltf_parts(mesh.faces)
            document["materials"] = [{"doubleSided": double_sided}]
            document["meshes"][0]["primitives"][0]["material"] = 0
            spawn = self.spawn_on(self.write("level.glb", meshes.glb(document, data)))
            self.assertEqual(spawn["at"][1], y, f"double-sided: {double_sided}")
        return spawn

    def test_the_floor_wins_over_a_larger_roof(self):
        self.assert_starts_at(hall(20), 20)
        self.assertEqual(self.spawn_on(LEVELS / "flat-roofed-hall.obj")["at"][1], 0)

    def test_a_porch_wins_over_the_roof_of_a_building_with_no_floor(self):
        mesh = Mesh()
        mesh.sheet((0, 20), (0, 15), 14, 15)
        mesh.sheet((0, 20), (15, 20), 10)
        self.assert_starts_at(mesh, 10)

    def test_the_street_wins_over_a_cellar_and_a_pit(self):
        for level in "cellar.obj", "deep-pit.obj":
            self.assertEqual(self.spawn_on(LEVELS / level)["at"][1], 0, level)

    def test_a_yard_wins_over_the_top_and_the_inside_of_a_larger_block(self):
        mesh = Mesh()
        mesh.sheet((0, 26), (0, 26), 5)
        mesh.box((3, 23), (5, 9), (3, 23))
        x, _, z = self.assert_starts_at(mesh, 5)["at"]
        self.assertGreater(max(abs(x - 13), abs(z - 13)), 10)

    def test_a_street_wins_over_larger_roofs_with_vents(self):
        for y, street in (0, (0, 26)), (20, (0, 26)), (20, (-1.2, 21.2)):
            mesh = Mesh()
            mesh.sheet(street, (min(street[0], 0), 20 - street[0]), y)
            mesh.box((0, 20), (y, y + 6), (0, 20))
            mesh.box((5, 6), (y + 6, y + 7), (5, 6))
            self.assert_starts_at(mesh, y)

    def test_a_dungeon_wins_over_its_top_at_height_0(self):
        self.assert_starts_at(hall(-3), -3)

    def test_a_floor_wins_over_the_pit_in_it(self):
        mesh = Mesh()
        for xs, zs in [((0, 20), (0, 5)), ((0, 20), (15, 20)), ((0, 5), (5, 15)),
                       ((15, 20), (5, 15))]:
            mesh.sheet(xs, zs, 10)
        mesh.sheet((5, 15), (5, 15), 6)
        self.assert_starts_at(mesh, 10)

    def test_the_top_of_a_thick_platform_wins_over_its_inside(self):
        mesh = Mesh()
        mesh.box((0, 20), (0, 4), (0, 20))
        self.assert_starts_at(mesh, 4)
        mesh.box((5, 6), (4, 5), (5, 6))
        self.assert_starts_at(mesh, 4)

    def test_a_floor_of_cubes_wins_over_their_insides(self):
        mesh = Mesh()
        for x in 0, 4, 8:
            for z in 0, 4, 8:
                mesh.box((x, x + 4), (0, 4), (z, z + 4))
        self.assert_starts_at(mesh, 4)

    def test_a_level_wins_over_a_kill_plane(self):
        mesh = hall(20)
        mesh.sheet((-200, 200), (-200, 200), 10)
        self.assert_starts_at(mesh, 20)

    def test_a_level_wins_over_its_skybox(self):
        mesh = hall(20)
        mesh.box((-300, 300), (-280, 320), (-300, 300))
        self.assert_starts_at(mesh, 20)

    def test_land_wins_over_the_sea_and_its_bed(self):
        def at(x, z):
            return x, 8 - math.hypot(x, z) / 4, z

        mesh = Mesh([[at(x, z), at(x, z + 10), at(x + 10, z + 10), at(x + 10, z)]
                     for x in range(-60, 60, 10) for z in range(-60, 60, 10)])
        mesh.sheet((-500, 500), (-500, 500), 1.1)
        mesh.write(self.folder / "isle.obj")
        spawn = self.spawn_on("isle.obj")
        self.assertGreater(spawn["at"][1], 1.1)
        self.assertAlmostEqual(spawn["area"], math.pi * 27.6**2, delta=200)

    def test_the_report_and_the_diagram_say_where(self):
        house(with_yard=True).write(self.folder / "house.obj")
        text = self.run_program("check", "house.obj", "--svg", "a.svg").stdout
        self.assertRegex(text, r"spawns +0, so characters start on .* round [\d.]+,0,[\d.]+\n")
        self.assertIn('class="spawn"', (self.folder / "a.svg").read_text())
        world = self.write("w.json", {"ground": [{"mesh": "house.obj"}], "spawns": [[1, 5.6, 1]]})
        spawn = self.spawn_on(world)
        self.assertEqual((spawn["at"], spawn["chosen"]), ([1, 5.6, 1], False))

    def test_the_spawn_is_reported_on_the_storey_that_is_drawn(self):
        mesh = Mesh()
        mesh.sheet((0, 10), (0, 10), 0)
        mesh.sheet((0, 2), (10, 16), 0, 3)
        mesh.sheet((0, 14), (16, 18), 3)
        mesh.sheet((3, 14), (0, 16), 3)
        mesh.write(self.folder / "a.obj")
        (report,) = self.json_lines("check", "a.obj", "--json", "--svg", "a.svg")
        self.assertEqual((report["islands"], report["spawn"]["at"][1]), (1, 0))
        self.assertIn('class="spawn"', (self.folder / "a.svg").read_text())

    def test_a_bad_listed_spawn_gets_a_warning(self):
        mesh = hall(0)
        mesh.sheet((13, 30), (0, 20), 0)
        mesh.box((20, 22), (0, 1), (4, 6))
        mesh.box((16, 26), (0, 4), (9, 19))
        mesh.write(self.folder / "a.obj")
        for spawn, words in [([2, 2], "on a roof"), ([21, 5], "is cut off on 1.4 m2"),
                             ([2, 30, 2], "26.8 m above"), ([2, -5, 2], "5 m below"),
                             ([21, 0, 14], "the spawn at"), ([2, 3.2, 2], None), ([15, 2], None)]:
            world = self.write("w.json", {"ground": [{"mesh": "a.obj"}], "spawns": [spawn]})
            result = self.run_program("check", world)
            self.assertRegex(result.stderr, words or "^$", spawn)
        self.assertRegex(result.stdout, r"15,0,2, on [\d.]+ m2 of ground")

    def test_a_start_or_goal_on_a_ledge_goes_to_the_nearest_ground(self):
        yard_with_ledges().write(self.folder / "yard.obj")
        for name, *_, (x, y, z) in LEDGES:
            for point in [x, y, z], [x, z]:
                batch = (f'{{"from": {point}, "to": [1, 0, 9]}}\n'
                         f'{{"from": [1, 0, 9], "to": {point}}}\n')
                away, back = self.json_lines("path", "yard.obj", "--batch", "-", "--json",
                                             stdin=batch)
                with self.subTest(name, point=point):
                    self.assertEqual(away["status"], "reached")
                    # A path begins with the step from its start to the ground.
                    landing = away["points"][away["points"][0][1] != 0]
                    for end in landing, back["points"][-1]:
                        self.assertEqual(end[1], 0)
                        self.assertLess(math.hypot(end[0] - x, end[2] - z), 0.9)


if __name__ == "__main__":
    unittest.main()
