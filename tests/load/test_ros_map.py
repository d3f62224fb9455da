import math
import random
import unittest

from pictures import GREY_ALPHA, pgm, png
from programs import LoaderTest

FIELDS = {
    "image": "a.pgm",
    "resolution": 0.5,
    "origin": "[-1.0, 2.0, 0.0]",
    "negate": 0,
    "occupied_thresh": 0.65,
    "free_thresh": 0.196,
}


def yaml(**changes):
    fields = {**FIELDS, **changes}
    return "".join(f"{key}: {value}\n" for key, value in fields.items() if value is not None)


def edges(ring):
    return zip(ring, ring[1:] + ring[:1])


def encloses(ring, x, z):
    crossed = [a for a, b in edges(ring) if (a[1] > z) != (b[1] > z)
               and x < a[0] + (b[0] - a[0]) * (z - a[1]) / (b[1] - a[1])]
    return len(crossed) % 2 == 1


class RosMap(LoaderTest):
    def setUp(self):
        super().setUp()
        self.write("a.pgm", pgm([[0, 100, 205, 254], [254, 254, 60, 255]]))

    def rows(self, **changes):
        return self.load("a.yaml", yaml(**changes))["ground"][0]["rows"]

    def test_the_origin_is_the_lower_left_corner_and_north_is_minus_z(self):
        grid = self.load("a.yaml", yaml())["ground"][0]
        self.assertEqual((grid["origin"], grid["cell"]), ([-1, -3], 0.5))
        grid = self.load_piece("a.yaml", origin=[10, 4, 20])["ground"][0]
        self.assertEqual((grid["origin"], grid["y"]), ([9, 17], 4))

    def test_the_thresholds_decide_whether_grey_is_free(self):
        self.assertEqual(self.rows(), ["###.", "..#."])
        self.assertEqual(self.rows(free_thresh=0.25), ["##..", "..#."])

    def test_unexplored_grey_that_is_free_gets_a_warning(self):
        (warning,) = self.load("a.yaml", yaml(free_thresh=0.25))["warnings"]
        self.assert_mentions(warning, "a.yaml", "is 0.25", "(1 here)", "free_thresh: 0.196")
        self.assertEqual(self.load_piece("a.yaml", unknown="free")["warnings"], [])
        self.write("b.pgm", pgm([[0, 254]]))
        for changes in ({}, {"free_thresh": 0.25, "mode": "scale"},
                        {"free_thresh": 0.25, "image": "b.pgm"}):
            self.assertEqual(self.load("a.yaml", yaml(**changes))["warnings"], [])

    def test_unknown_cells_are_free_on_request(self):
        self.write("a.yaml", yaml())
        world = self.load_piece("a.yaml", unknown="free")
        self.assertEqual(world["ground"][0]["rows"], ["#...", "..#."])

    def test_negate_makes_black_free(self):
        for negate in (1, "true", "True"):
            self.assertEqual(self.rows(negate=negate), [".###", "####"])

    def test_in_scale_mode_only_transparent_cells_are_unknown(self):
        self.write("a.png", png((4, 1), [bytes([0, 255, 150, 255, 255, 255, 255, 9])], GREY_ALPHA))
        self.assertEqual(self.rows(image="a.png", mode="scale"), ["#..#"])

    def test_in_raw_mode_a_value_is_a_percentage(self):
        self.assertEqual(self.rows(mode="raw"), [".###", "##.#"])

    def test_it_reads_the_same_however_it_was_saved(self):
        clean = self.load("a.yaml", yaml())
        self.write("K\u00fcche 1/mein plan.pgm", (self.folder / "a.pgm").read_bytes())
        for text in (
            "\ufeff" + yaml().replace("\n", "  \r\n\r\n"),
            "---\n# saved\n" + yaml(origin="\n  - -1\n  - 2\n  - 0", mode='"Trinary" # usual'),
            yaml(resolution="0.500000001", extra="{a: [1, {b: 2}]}"),
            yaml(image="'K\u00fcche 1\\mein plan.pgm'"),
            yaml(negate=None, occupied_thresh=None, free_thresh=None),
        ):
            with self.subTest(text):
                self.assertEqual(self.load("A.YML", text), clean)

    def test_what_is_doubtful_loads_with_a_warning(self):
        for changes, part in [
            ({"image": "elsewhere/maps/a.pgm"}, "is read instead"),
            ({"origin": "[0, 0, -nan]"}, "taken as 0"),
            ({"resolution": 5}, "in metres"),
            ({"negate": None, "negat": 1}, 'did you mean "negate"'),
        ]:
            self.assertIn(part, self.load("a.yaml", yaml(**changes))["warnings"][0])

    def test_a_turned_map_covers_just_its_free_cells_with_simple_rings(self):
        for seed in range(25):
            dice = random.Random(seed)
            width, height = dice.randint(1, 12), dice.randint(1, 12)
            rows = [[255 * (dice.random() < 0.65) for _ in range(width)] for _ in range(height)]
            rows[0][0] = 255
            yaw, size = dice.choice([(dice.uniform(-3, 3), 0.05), (math.pi, 0.1), (0, 0.0254)])
            self.write("a.pgm", pgm(rows))
            world = self.load("a.yaml", yaml(origin=f"[3, 4, {yaw}]", resolution=size))
            with self.subTest(seed=seed):
                self.check_turned(world["ground"], rows, yaw, size)

    def check_turned(self, pieces, rows, yaw, size):
        if not pieces[0]["rings"]:
            # So few cells that a grid is right to the millimetre.
            self.assertEqual((yaw, pieces[0]["cell"]), (0, round(size, 3)))
            return
        for ring in (ring for piece in pieces for ring in piece["rings"]):
            self.assertEqual(len(set(map(tuple, ring))), len(ring))
            self.assertGreater(sum(a[1] * b[0] - a[0] * b[1] for a, b in edges(ring)), 0)
        for row, values in enumerate(rows):
            for column, value in enumerate(values):
                east, north = (column + 0.5) * size, (len(rows) - row - 0.5) * size
                x = 3 + east * math.cos(yaw) - north * math.sin(yaw)
                y = 4 + east * math.sin(yaw) + north * math.cos(yaw)
                covering = [p for p in pieces if encloses(p["rings"][0], x, -y)
                            and not any(encloses(hole, x, -y) for hole in p["rings"][1:])]
                self.assertEqual(len(covering), value // 255, (column, row))

    def test_a_wrong_description_is_refused_with_the_cause(self):
        for text, *parts in [
            (yaml(resolution="0,05"), "resolution", "decimals with a point"),
            (yaml(origin="[-1,5, 2,5, 0]"), "origin", "decimals with a point"),
            (yaml(origin="[0, 0, 90]"), "radians"),
            (yaml(origin="[499999.9, 0, 0]"), "500000 m"),
            (yaml(origin=None), "origin: missing"),
            (yaml(resolution=0), "resolution", "0.002"),
            (yaml(mode="trinery"), 'did you mean "trinary"'),
            (yaml(occupied_thresh=65), "occupied_thresh", "0 to 1"),
            (yaml(free_thresh=0.9), "swapped"),
            (yaml(occupied_thresh=0, free_thresh=0), "no cell is free"),
            (yaml(image="b.pgm"), "b.pgm", "No such file"),
            (yaml() + "negate: 1\n", "line 7", "given twice"),
            (yaml() + "\tmode: raw\n", "line 7"),
            (yaml(extra="[" * 99 + "]" * 99), "32 deep"),
            ("services:\n  web: {}\n", "not a ROS map"),
            ("just words", "key: value"),
            ("\n", "key: value"),
        ]:
            with self.subTest(parts):
                self.assert_refused("a.yaml", text, *parts)


unittest.main()
