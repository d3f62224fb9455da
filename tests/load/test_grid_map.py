import unittest

from programs import LoaderTest

MAP = "type octile\nheight 2\nwidth 4\nmap\n.GS@\nOTW.\n"
ROWS = ["...#", "###."]


class GridMap(LoaderTest):
    def test_ground_and_swamp_are_walkable_and_the_rest_is_not(self):
        grid = self.load("a.map", MAP)["ground"][0]
        self.assertEqual((grid["rows"], grid["cell"], grid["origin"]), (ROWS, 1, [0, 0]))

    def test_it_reads_the_same_however_it_was_saved(self):
        for name, text in [
            ("a.map", "\ufeff" + MAP),
            ("a.map", MAP.replace("\n", "\r\n")),
            ("a.map", MAP.replace("\n", "\r")),
            ("a.map", "\n" + MAP.replace("\n", " \t\n\n")),
            ("a.map", MAP.strip()),
            ("a.map", MAP.replace("height 2\nwidth 4", "Width\t4\nHEIGHT  2")),
            ("st\u00e4dte/Mein Plan.MAP", MAP),
            ("a.txt", MAP),
        ]:
            with self.subTest(text):
                self.assertEqual(self.load(name, text)["ground"][0]["rows"], ROWS)

    def test_a_piece_is_found_beside_its_world_and_placed(self):
        self.write("w/maps/a.map", MAP)
        for path in ("maps/a.map", "maps\\a.map", str(self.folder / "w/maps/a.map")):
            piece = {"grid": path, "cell": 0.25, "origin": [-5, 2, 7]}
            grid = self.load("w/world.json", {"ground": [piece]})["ground"][0]
            self.assertEqual((grid["cell"], grid["origin"], grid["y"]), (0.25, [-5, 7], 2))

    def test_a_wrong_map_is_refused_with_its_line(self):
        for text, *parts in [
            (MAP.replace("OTW.", "OTW"), "line 6", "3 cells", "width is 4"),
            (MAP.replace("OTW.", "OT#."), "line 6", "cell 3", '"#"'),
            (MAP + "....\n", "line 7", "more rows"),
            (MAP[:-5], "ends after 1 rows"),
            (MAP.replace("width 4\n", ""), "line 3", "no width"),
            (MAP.replace("height", "heigth"), "line 2", 'did you mean "height"'),
            (MAP.replace("height 2", "height 2,5"), "line 2", "whole number"),
            (MAP.replace("height 2", "height 0"), "line 2"),
            ("type octile\nheight 60000\nwidth 60000\nmap\n", "at most 67108864 cells"),
            ("type octile\nheight 1\nwidth 2\nmap\n@@\n", "no cell is walkable"),
            ('// Game: Quake\n{\n"classname" "worldspawn"\n}\n', "not a Moving AI map"),
            (MAP.encode("utf-16"), "UTF-16"),
        ]:
            with self.subTest(parts):
                self.assert_refused("a.map", text, *parts)

    def test_a_wrong_piece_is_refused_with_its_key(self):
        self.write("a.map", MAP)
        self.write("short.map", MAP[:-5])
        self.write("notes.txt", "hello")
        for piece, *parts in [
            ({"grid": "short.map"}, "ground[0].grid", "short.map", "line 5"),
            ({"grid": "absent.map"}, "ground[0].grid", "absent.map", "No such file"),
            ({"grid": "notes.txt"}, "none of them"),
            ({"grid": "a.map", "cell": 0.0125}, "ground[0].cell", "millimetres"),
            ({"grid": "a.map", "origin": [499999, 0, 0]}, "500000 m"),
            ({"grid": "a.map", "collision": "walls"}, "does not apply to a Moving AI map"),
        ]:
            with self.subTest(parts):
                self.assert_refused("w.json", {"ground": [piece]}, *parts)


unittest.main()
