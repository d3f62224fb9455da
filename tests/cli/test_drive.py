"""A simulated two-wheeled robot, driven on the wheel rotations that `--drive` prints."""

import math
import random
import unittest

from programs import ProgramTest
from worlds import grid_map

CELL = 0.25
BODY_RADIUS = 0.1
WHEEL_BASE = 0.1605
WHEEL_RADIUS = 0.0335
# The resolution of the wheels' encoders, in degrees.
SENSOR_STEP = 0.001


def maze(side, seed):
    """Corridors one cell wide, with some walls knocked out so that paths also run at angles."""
    draw = random.Random(seed)
    cells = [["@"] * side for _ in range(side)]
    cells[1][1] = "."
    trail = [(1, 1)]
    while trail:
        x, z = trail[-1]
        ways = [(dx, dz) for dx, dz in [(2, 0), (-2, 0), (0, 2), (0, -2)]
                if 0 < x + dx < side and 0 < z + dz < side and cells[z + dz][x + dx] == "@"]
        if not ways:
            trail.pop()
            continue
        dx, dz = draw.choice(ways)
        cells[z + dz // 2][x + dx // 2] = cells[z + dz][x + dx] = "."
        trail.append((x + dx, z + dz))
    for _ in range(side * 3):
        cells[draw.randrange(1, side - 1)][draw.randrange(1, side - 1)] = "."
    return ["".join(row) for row in cells]


class Robot:
    def __init__(self, rows, x, z, heading_degrees):
        self.rows = rows
        self.x, self.z = x, z
        self.heading = math.radians(heading_degrees)
        self.least_gap = math.inf

    def roll(self, left_degrees, right_degrees):
        left, right = (math.radians(round(degrees / SENSOR_STEP) * SENSOR_STEP) * WHEEL_RADIUS
                       for degrees in (left_degrees, right_degrees))
        slices = 1 + int(max(abs(left), abs(right)) / 0.005)
        for _ in range(slices):
            self.heading += (right - left) / WHEEL_BASE / slices
            self.x += math.cos(self.heading) * (left + right) / 2 / slices
            self.z -= math.sin(self.heading) * (left + right) / 2 / slices
            self.least_gap = min(self.least_gap, self.wall_distance() - BODY_RADIUS)

    def wall_distance(self):
        column, row = int(self.x / CELL), int(self.z / CELL)
        return min((math.hypot(max(0, abs(self.x - (c + 0.5) * CELL) - CELL / 2),
                               max(0, abs(self.z - (r + 0.5) * CELL) - CELL / 2))
                    for c in range(column - 1, column + 2) for r in range(row - 1, row + 2)
                    if self.rows[r][c] == "@"), default=CELL)


class Drive(ProgramTest):
    def test_a_robot_gets_through_a_maze_without_touching_a_wall(self):
        choices = [["zones"], ["corners"], ["wave", "--exact"], ["wave", "--exact", "--moves", 4]]
        for seed, planner in enumerate(choices):
            rows = maze(41, seed)
            piece = {"grid": self.write("maze.map", grid_map(rows)), "cell": CELL}
            start, goal, heading = 1.5 * CELL, 39.5 * CELL, 123.4567 - 100 * seed
            answer, = self.json_lines(
                "path", self.write("maze.json", {"ground": [piece]}), "--planner", *planner,
                "--from", f"{start},{start}", "--to", f"{goal},{goal}", "--json", "--drive",
                "--radius", BODY_RADIUS + 0.002, "--heading", heading,
                "--wheel-base", WHEEL_BASE, "--wheel-radius", WHEEL_RADIUS)
            robot = Robot(rows, start, start, heading)
            for step in answer["drive"]:
                robot.roll(step["left_wheel"], step["right_wheel"])
            self.assertGreater(len(answer["drive"]), 20, planner)
            self.assertLess(math.hypot(robot.x - goal, robot.z - goal), 0.001, planner)
            self.assertGreater(robot.least_gap, 0, planner)

    def drive(self, to, *options, status=0):
        world = self.write("yard.json", {"ground": [{"rect": [-9, -9, 9, 9]}]})
        return self.run_program("path", world, "--from", "0,0", "--to", to, *options, status=status)

    def test_turns_go_the_short_way_and_left_is_positive(self):
        for to, heading, steps in [
            ("3,0", 720, '[{"advance":3}]'),
            ("0,-3", 0, '[{"turn":90},{"advance":3}]'),
            ("-3,0", 0, '[{"turn":180},{"advance":3}]'),
            ("0,3", 170, '[{"turn":100},{"advance":3}]'),
            ("3,4", 0, '[{"turn":-53.130102},{"advance":5}]'),
            ("0,0", 45, "[]"),
        ]:
            printed = self.drive(to, "--drive", "--heading", heading, "--json").stdout
            self.assertIn('"drive":' + steps, printed.replace(" ", ""))

    def test_people_get_the_steps_in_words(self):
        printed = self.drive("0,2", "--drive", "--wheel-base", 0.4, "--wheel-radius", 0.1).stdout
        self.assert_mentions(
            printed,
            "turn right 90.000 degrees: left wheel +180.000 degrees, right wheel -180.000 degrees",
            "advance 2.000 m: left wheel +1145.916 degrees")

    def test_wrong_options_are_refused(self):
        for options, cause in [
            (["--heading", 9], "go with --drive"),
            (["--drive", "--wheel-base", 1], "both"),
            (["--drive", "--heading", "north"], "--heading"),
            (["--drive", "--wheel-base", 1, "--wheel-radius", 0], "--wheel-radius"),
        ]:
            self.assertIn(cause, self.drive("1,1", *options, status=2).stderr)


unittest.main()
