"""A run's tables and chart go into the manual."""

import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import chart
import publish


class Publish(unittest.TestCase):
    def test_only_the_tables_of_this_run_are_replaced(self) -> None:
        page = "a\n<!-- bench: A -->\nold\n<!-- end -->\nb\n<!-- bench: B -->\nkept\n<!-- end -->\n"
        filled = publish.fill_places(page, {"A": r"| \1 |"})
        self.assertEqual(filled, page.replace("old\n", "\n| \\1 |\n\n"))
        self.assertEqual(publish.fill_places(filled, {"A": r"| \1 |"}), filled)

    def test_a_table_brings_its_caption_and_only_its_own_chart(self) -> None:
        table = ("| Map | Exact walls | Times | Loose | Times |\n| --- | --: | --: | --: | --: |\n"
                 "| a | 5 | 1,200 | - | - |\n| Geometric mean |  | 30.0 |  | 4.00 |")
        self.assertEqual([series.ratios for series in publish.read_series(table)],
                         [{"a": 1200, "Geometric mean": 30}, {"Geometric mean": 4}])
        with tempfile.TemporaryDirectory() as folder:
            page, svg = Path(folder, "page.md"), Path(folder, "images", "speed.svg")
            svg.parent.mkdir()
            page.write_text("<!-- bench: Static queries -->\n<!-- end -->\n"
                            "<!-- bench: B -->\n<!-- end -->\n")
            publish.write(Path(folder), {"B": "b"}, "From one run.")
            self.assertFalse(svg.exists())
            publish.write(Path(folder), {"Static queries": table}, "From another.")
            self.assertIn(f"{table}\n\nFrom another.", page.read_text())
            self.assertIn("b\n\nFrom one run.", page.read_text())
            self.assertIn(">1200<", svg.read_text())

    def test_a_mark_lies_at_its_ratio_and_names_stay_text(self) -> None:
        svg = ElementTree.fromstring(chart.draw([chart.Series("s", {"<a&b>": 10, "slow": 0.3})]))
        labels = {node.text: node for node in svg.iterfind("{*}text")}
        _, fast, slow = (float(node.attrib["cx"]) for node in svg.iterfind("{*}circle"))
        self.assertIn("<a&b>", labels)
        self.assertEqual(fast, float(labels["10×"].attrib["x"]))
        self.assertLess(float(labels["0.1×"].attrib["x"]), slow)
        self.assertLess(slow, float(labels["1×"].attrib["x"]))


unittest.main()
