"""The diagrams that --svg draws."""

import json
import re
import unittest
from xml.etree import ElementTree

from programs import ProgramTest
from worlds import BANKS


def corners(element):
    pairs = re.findall(r"[ML](-?[\d.]+) (-?[\d.]+)", element.get("d"))
    return [(float(x), float(y)) for x, y in pairs]


class Diagrams(ProgramTest):
    def draw(self, command, world, *options, name="w.json", **run):
        self.run_program(command, self.write(name, world), *options, "--svg", "a.svg", **run)
        self.sheet = ElementTree.parse(self.folder / "a.svg").getroot()
        self.text = "".join(self.sheet.itertext())

    def drawn(self, kind):
        return self.sheet.findall(f".//*[@class='{kind}']")

    def test_a_path_lies_on_the_ground_with_x_right_and_z_down(self):
        self.draw("path", {"ground": [{"rect": [-10, 5, 30, 25]}]},
                  "--from", "0,10", "--to", "20,25", "--radius", 0)
        xs, ys = zip(*corners(self.drawn("ground")[0]))
        scale = 40 / (max(xs) - min(xs))
        self.assertEqual([(round((x - min(xs)) * scale, 1), round((y - min(ys)) * scale, 1))
                          for x, y in corners(self.drawn("path")[0])], [(10, 5), (30, 20)])

    def test_a_world_shows_each_kind_of_thing_in_it(self):
        world = {**BANKS, "spawns": [[2, 2]], "ground": [
            *BANKS["ground"], {"rect": [0, 30, 5, 35]}, {"rect": [0, 0, 5, 5], "y": 3}]}
        self.draw("check", world)
        for kind in ("ground", "margin", "wall", "island", "static", "dynamic", "edge", "spawn"):
            self.assertTrue(self.drawn(kind), kind)
        self.assert_mentions(self.text, "w.json", "3 islands", "crate")

    def test_an_explanation_shows_the_stage_and_its_work(self):
        self.draw("path", BANKS, "--from", "2,10", "--to", "18,10", "--explain")
        for kind in ("route", "crossing", "merged", "walk", "path"):
            self.assertTrue(self.drawn(kind), kind)
        self.assertIn("settled by the detour", self.text)

    def test_a_batch_shows_the_paths_since_its_last_edit(self):
        query = {"from": [2, 2], "to": [5, 5]}
        lines = [query, {"remove": "crate"}, query, query,
                 {"edge": {"object": "bridge", "index": 0, "passable": False}}, query, query]
        self.draw("path", BANKS, "--batch", "-", stdin="\n".join(map(json.dumps, lines)))
        counts = [len(self.drawn(kind)) for kind in ("path", "dynamic", "edge", "impassable")]
        self.assertEqual(counts, [2, 0, 0, 1])

    def test_a_short_path_in_a_large_world_is_shown_close_up(self):
        self.draw("path", {"ground": [{"rect": [0, 0, 4000, 4000]}]}, "--from", "900,900",
                  "--to", "930,900")
        (start, _), (end, _) = corners(self.drawn("path")[0])
        self.assertGreater(end - start, 400)

    def test_the_blocked_border_of_a_grid_is_left_out(self):
        rows = ["@" * 100] * 50 + ["@" * 50 + "...." + "@" * 46]
        self.write("a.map", "type octile\nheight 51\nwidth 100\nmap\n" + "\n".join(rows))
        self.draw("check", {"ground": [{"grid": "a.map"}]})
        xs, _ = zip(*corners(self.drawn("ground")[0]))
        self.assertGreater(max(xs) - min(xs), 400)

    def test_names_stay_text(self):
        name = '<script>&"\u00e4\x01\uffff'
        world = {**BANKS, "objects": [{"id": name, "model": "crate", "at": [5, 5]}]}
        self.draw("check", world, name="<b>\udcff.json")
        self.assert_mentions(self.text, '<script>&"\u00e4\ufffd\ufffd', "<b>\ufffd.json")


unittest.main()
