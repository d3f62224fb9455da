import math
import random
import unittest

from pictures import COLOUR, COLOUR_ALPHA, GREY_ALPHA, PALETTE, chunk, pgm, png
from programs import LoaderTest

ROWS = ["#..", "..#"]
GREYS = [bytes([0, 255, 255]), bytes([255, 255, 0])]
SIZE = (3, 2)


def each(pattern):
    return [b"".join(map(pattern, row)) for row in GREYS]


class Images(LoaderTest):
    def test_every_form_of_one_picture_gives_one_grid(self):
        flat = b"".join(GREYS)
        forms = {
            "text.pbm": "P1\n3 2\n100\n0 0 1\n",
            "text.pgm": "\ufeffP2\r\n3 2 # size\r\n15\r\n0 15 15\r\n\r\n15 15 0 \r\n",
            "text.ppm": "P3 3 2 1 0 0 0 1 1 1 1 1 1 1 1 1 1 1 1 0 0 0",
            "bits.pbm": b"P4 3 2\n\x80\x20",
            "GREY.PGM": pgm(GREYS),
            "crlf.pgm": b"P5\r\n3 2\r\n255\r\n" + flat,
            "newline.pgm": b"P5 3 2 255\n" + flat + b"\n",
            "deep.pgm": b"P5 3 2 1020\n" + b"".join(each(lambda v: (4 * v).to_bytes(2, "big"))),
            "colour.ppm": b"P6 3 2 255\n" + b"".join(each(lambda v: bytes([v] * 3))),
            "grey.png": png(SIZE, GREYS),
            "bits.png": png(SIZE, [b"\x60", b"\xc0"], depth=1),
            "deep.png": png(SIZE, each(lambda v: bytes([v, v])), depth=16),
            "colour.png": png(SIZE, each(lambda v: bytes([v] * 3)), COLOUR),
            "alpha.png": png(SIZE, each(lambda v: bytes([v, v, v, 255])), COLOUR_ALPHA),
            "palette.png": png(SIZE, each(lambda v: bytes([v == 0])), PALETTE,
                               extra=chunk(b"PLTE", b"\xff\xff\xff\0\0\0")),
            "interlaced.png": png(SIZE, [b"\0", b"\xff", b"\xff", GREYS[1]], interlaced=True),
            "misnamed.pgm": png(SIZE, GREYS),
        }
        for name, content in forms.items():
            with self.subTest(name):
                world = self.load(name, content)
                self.assertEqual((world["ground"][0]["rows"], world["warnings"]), (ROWS, []))

    def test_a_first_pixel_that_looks_like_white_space_is_a_pixel(self):
        self.assertEqual(self.load("a.pgm", pgm([[10, 32, 255]]))["ground"][0]["rows"], ["##."])

    def test_grey_and_transparent_are_unknown(self):
        row = bytes([0, 255, 89, 255, 90, 255, 205, 255, 206, 255, 255, 0])
        world = self.load("a.png", png((6, 1), [row], GREY_ALPHA))
        self.assertEqual(world["ground"][0]["rows"], ["####.#"])
        self.assert_mentions(world["warnings"][0], "a.png", "50%", '"unknown": "free"')
        world = self.load_piece("a.png", unknown="free", cell=0.1)
        self.assertEqual((world["ground"][0]["rows"], world["warnings"]), (["##...."], []))
        self.assertEqual(world["ground"][0]["cell"], 0.1)

    def test_the_image_of_a_ros_map_points_to_its_description(self):
        self.write("a.yaml", "image: a.pgm")
        self.assertIn("a.yaml", self.load("a.pgm", pgm(GREYS))["warnings"][0])

    def test_a_heightmap_is_refused_unless_the_piece_says_what_grey_means(self):
        for name, height in {
            "hills": lambda x, z: 127 + 127 * math.sin(x / 9) * math.cos(z / 7),
            "ramp": lambda x, z: 4 * x,
            "waves": lambda x, z: 127 + 127 * math.sin(x / 6),
            "island": lambda x, z: max(0, 255 - 12 * math.hypot(x - 32, z - 32)),
            "low": lambda x, z: 120 + x / 8,
        }.items():
            rows = [[int(height(x, z)) for x in range(64)] for z in range(64)]
            self.assert_refused(f"{name}.pgm", pgm(rows), '"heightmap": FILE')
        self.assertTrue(self.load_piece("hills.pgm", unknown="blocked")["ground"])

    def test_a_blurred_scanned_or_shaded_floor_plan_is_no_heightmap(self):
        draw = random.Random(1)

        def from_wall(x, z):
            return min(abs(x % 24 - 12), abs(z % 24 - 12))

        for name, grey in {
            "blurred": lambda x, z: min(255, 60 * from_wall(x, z)),
            "scanned": lambda x, z: (235 - x / 2 if from_wall(x, z) > 1 else 50) + draw.gauss(0, 6),
            "unseen": lambda x, z: 254 * (from_wall(x, z) > 0) if x < 20 else draw.gauss(150, 4),
            "shaded": lambda x, z: (255 if x < 16 else 3 * x) * (from_wall(x, z) > 0),
        }.items():
            rows = [[min(255, int(grey(x, z))) for x in range(72)] for z in range(72)]
            self.assertTrue(self.load(f"{name}.pgm", pgm(rows))["ground"])

    def test_a_wrong_image_is_refused_with_the_cause(self):
        good = png(SIZE, GREYS)
        for name, content, *parts in [
            ("a.pgm", pgm(GREYS)[:-1], "stops short", "5 of its 6"),
            ("a.pgm", pgm(GREYS) + b"\xff", "more bytes"),
            ("a.pgm", "P2 2 1 15 3 16", "pixel 2", "0 to 15"),
            ("a.pgm", "P2 2 1 15 15 15 15", "more values"),
            ("a.pgm", "P5 2 1 0 ", "header"),
            ("a.pgm", "P5 0 0 255 ", "no pixels"),
            ("a.pgm", "P5 99999999999 9 255 ", "at most"),
            ("a.pgm", pgm([[0, 0]]), "no pixel is white"),
            ("a.png", good[:45], "stops short"),
            ("a.png", good[:20] + b"\1" + good[21:], "damaged"),
            ("a.png", png((50000, 50000), GREYS), "at most 67108864 cells"),
            ("a.jpg", b"\xff\xd8\xff\xe0", "save it as PNG"),
        ]:
            with self.subTest(parts):
                self.assert_refused(name, content, *parts)


unittest.main()
