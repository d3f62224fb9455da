"""What the tests that run the checker share. checker/main.c says what its figures mean."""

import os

from programs import ProgramTest

MOST_MISSING = 0.04
MOST_FALSE = 0.001


class CheckedTest(ProgramTest):
    def check(self, world, *radii, samples=1500, seed=1, flags=()):
        """Returns the checker's figures for each radius."""
        self.program = os.path.abspath(os.environ["WEND_CHECKER"])
        name = world if isinstance(world, str) else self.write("world.json", world)
        return self.json_lines("--samples", samples, "--seed", seed, *flags, name, *radii)

    def assert_under(self, figures, **limits):
        for name, limit in limits.items():
            tally = figures[name]
            self.assertGreater(tally["samples"], 0, name)
            self.assertLess(tally["share"], limit,
                            f"{name} at radius {figures['radius']}: {tally['points'][:20]}")
