"""The Moving AI benchmarks in WEND_DATA, against their any-angle and 8-direction optima.

Each scenario is sampled. WEND_ALL_ROWS=1 runs every row.
"""

import os
import unittest

from programs import ProgramTest, public_data
from walls import find_fault, read_map

DATA = public_data()
SAMPLE_SIZE = 60
SMALL_MAP_BYTES = 256_000


class WallCheck(unittest.TestCase):
    def test_it_allows_touching_and_catches_each_kind_of_fault(self):
        rows = ["..@.", ".@..", ".@@.", "...."]
        for plan, fault in [
            ([(0.5, 0.5), (1, 3), (3, 3), (3.5, 0.5)], None),
            ([(0.5, 0.5), (1.001, 3)], "enters"),
            ([(0.5, 2), (2.5, 2)], "enters"),
            ([(0.5, 0.5), (-0.001, 1)], "enters"),
            ([(1.5, 0.5), (2.5, 1.5)], "slips"),
            ([(1, 1), (2, 1), (2, 2)], "slips"),
        ]:
            found = find_fault(rows, [[x, 0, z] for x, z in plan])
            self.assertTrue(fault in (found or "") if fault else found is None, (plan, found))


def scenario_maps():
    """Large maps take minutes under a sanitizer, so only the plain build has them."""
    maps = [path.with_suffix("") for path in sorted(DATA.glob("grid/*/*.scen"))]
    if os.environ.get("WEND_SANITIZER", "none") != "none":
        maps = [path for path in maps if path.stat().st_size < SMALL_MAP_BYTES]
    return maps


class Scenarios(ProgramTest):
    def ask(self, path, *options):
        """Returns a sample of the rows, each with its any-angle length and its answer."""
        scenario = path.with_suffix(".map.scen").read_text()
        header, *rows = filter(str.strip, scenario.splitlines())
        lengths = list(map(float, path.with_suffix(".map.euclid").read_text().split()))
        self.assertEqual(len(rows), len(lengths))
        stride = 1 if os.environ.get("WEND_ALL_ROWS") else max(1, len(rows) // SAMPLE_SIZE)
        chosen = [i for i, length in enumerate(lengths) if i % stride == 0 or length < 0]
        answers = self.json_lines("path", path, "--batch", "-", "--radius", 0, "--json", *options,
                                  stdin="\n".join([header, *(rows[i] for i in chosen)]))
        self.assertEqual(len(answers), len(chosen))
        self.assertTrue(any(lengths[i] >= 0 for i in chosen), f"{path.name} has no reachable row")
        cells = read_map(path)
        for i, answer in zip(chosen, answers):
            self.check_row(cells, rows[i], lengths[i], answer)
        print(f"{path.name}: {len(chosen)} of {len(rows)} rows", *options)
        return [(rows[i], lengths[i], answer) for i, answer in zip(chosen, answers)
                if lengths[i] >= 0]

    def test_each_path_is_shortest_and_clips_no_wall(self):
        maps = scenario_maps()
        self.assertTrue(maps)
        for path in maps:
            for row, length, answer in self.ask(path):
                self.assertAlmostEqual(answer["length"], length, delta=0.01 + length * 2e-4,
                                       msg=row)

    def test_exact_cell_paths_have_the_published_length(self):
        self.assertTrue(scenario_maps())
        for path in scenario_maps():
            for planner in ["zones", "wave"]:
                for row, _, answer in self.ask(path, "--planner", planner, "--exact"):
                    # Some scenarios give only two decimals.
                    self.assertAlmostEqual(answer["length"], float(row.split()[-1]), delta=0.0056,
                                           msg=row)

    def test_zone_paths_are_on_average_no_longer_than_the_published_ones(self):
        self.assertTrue(scenario_maps())
        for path in scenario_maps():
            results = self.ask(path, "--planner", "zones")
            self.assertLessEqual(sum(answer["length"] for _, _, answer in results),
                                 sum(float(row.split()[-1]) for row, _, _ in results), path.name)

    def check_row(self, cells, row, length, answer):
        from_x, from_z, to_x, to_z = (int(word) + 0.5 for word in row.split()[-5:-1])
        self.assertEqual(answer["status"], "partial" if length < 0 else "reached", row)
        self.assertEqual(answer["points"][0], [from_x, 0, from_z], row)
        self.assertIsNone(find_fault(cells, answer["points"]), row)
        if length >= 0:
            self.assertEqual(answer["points"][-1], [to_x, 0, to_z], row)


unittest.main()
