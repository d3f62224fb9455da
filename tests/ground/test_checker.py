"""The checker finds each kind of wrong navmesh."""

import unittest

from checked import CheckedTest
from house import Mesh


def yard(y=0.0):
    mesh = Mesh()
    mesh.sheet((0, 6), (0, 6), y)
    return mesh


def yard_with_box(x, y, z):
    mesh = yard()
    mesh.box(x, y, z)
    return mesh


def yard_with_gap(width, far_y=0.0):
    mesh = Mesh()
    mesh.sheet((0, 6), (0, 3), 0)
    mesh.sheet((0, 6), (3 + width, 6), far_y)
    return mesh


class Checker(CheckedTest):
    def judge(self, baked, true, *flags):
        """Holds the navmesh of one level against the triangles of another."""
        baked.write(self.folder / "baked.obj")
        true.write(self.folder / "true.obj")
        return self.check("baked.obj", 0.4, samples=600,
                          flags=["--triangles", "true.obj", *flags])[0]

    def assert_false(self, figures, cause, least=0.02):
        self.assertGreater(figures["false"]["share"], least)
        self.assertIn(cause, {point[3] for point in figures["false"]["points"]})

    def test_right_navmesh_passes(self):
        for mesh in yard_with_box((2, 4), (0, 3), (2, 4)), yard_with_gap(0.09, 0.39):
            figures = self.judge(mesh, mesh)
            for name in "lost", "false", "false_rim", "false_walls":
                self.assertEqual(figures[name]["points"], [], name)

    def test_bake_for_a_radius_3_cm_smaller_is_false(self):
        figures = self.judge(yard(), yard(), "--bake", 0.37)
        self.assert_false(figures, "no ground", least=0.001)
        self.assertGreater(figures["false_rim"]["share"], 0.9)

    def test_bake_for_a_larger_radius_is_missing(self):
        figures = self.judge(yard(), yard(), "--bake", 0.6)
        self.assertAlmostEqual(figures["missing"]["share"], 1 - (4.8 / 5.2)**2, delta=0.04)
        self.assertGreater(figures["lost"]["share"], 0.04)

    def test_bake_without_a_wall_a_thin_post_or_a_beam_is_false(self):
        for box in [((3, 3.1), (0, 2), (0, 6)), ((3, 3.004), (0, 0.43), (3, 3.004)),
                    ((3, 3.1), (1.77, 2), (0, 6))]:
            with self.subTest(box):
                self.assert_false(self.judge(yard(), yard_with_box(*box)), "no room", least=0.005)

    def test_bake_with_a_wall_too_many_has_false_walls(self):
        figures = self.judge(yard_with_box((3, 3.1), (0, 2), (0, 6)), yard())
        self.assertGreater(figures["lost"]["share"], 0.1)
        self.assertGreater(figures["false_walls"]["share"], 0.1)

    def test_ground_over_a_wide_crack_is_false(self):
        self.assert_false(self.judge(yard(), yard_with_gap(0.12)), "no ground")

    def test_ground_over_a_high_step_is_false(self):
        self.assert_false(self.judge(yard(), yard_with_gap(0, 0.42)), "no room")

    def test_ground_on_a_steep_bank_is_false(self):
        bank = Mesh()
        bank.sheet((0, 6), (0, 3), 0, 3.3)
        bank.sheet((10, 11.2), (0, 1.2), 0)
        bank.write(self.folder / "bank.obj")
        world = {"ground": [{"mesh": "bank.obj", "slope": 50}]}
        figures, = self.check(world, 0.4, samples=20, flags=["--triangles", "bank.obj"])
        self.assert_false(figures, "too steep", least=0.7)

    def test_ground_2_cm_too_high_or_under_a_rug_is_false(self):
        self.assert_false(self.judge(yard(0.02), yard()), "wrong height", least=0.9)
        rug = yard_with_box((1, 5), (0, 0.02), (1, 5))
        self.assert_false(self.judge(yard(), rug), "wrong height", least=0.3)

    def test_ground_in_a_solid_is_false(self):
        self.assert_false(self.judge(yard(), yard_with_box((1, 5), (-1, 3), (1, 5))), "in a solid")


if __name__ == "__main__":
    unittest.main()
