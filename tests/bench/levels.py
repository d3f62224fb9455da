"""The sections on 3D levels and woods, which bench_mesh runs for both engines."""

from dataclasses import dataclass
from pathlib import Path
from typing import Optional

import peer
import scenery
from harness import Bench, Figures, held_megabytes, mean_us, megabytes, number, print_table

TREE_COUNTS = (2000, 20000)
# The ends of a trip across a wood lie at least this many metres apart.
ACROSS_M = 900


@dataclass
class Contest:
    """Both engines on one level: their bakes and paths, and then their first passes."""

    name: str
    trips: int
    wend: Figures
    detour: Figures

    def speeds(self) -> list[str]:
        ours, theirs = mean_us(self.wend), mean_us(self.detour)
        return [number(ours), number(theirs), number(theirs / ours)]

    def agreement(self, measure: str) -> list[str]:
        return [f"{self.wend['connected'] / self.trips:.1%}",
                f"{self.wend[measure] / self.detour[measure]:.3f}"]

    def memory(self) -> list[str]:
        counted = self.wend["memory_bytes"]
        return [megabytes(counted), held_megabytes(self.wend, counted),
                megabytes(self.detour["memory_bytes"])]

    def bakes(self, unit_ms: float = 1) -> list[str]:
        return [number(side["bake_ms"] / unit_ms) for side in (self.wend, self.detour)]


def hold_contest(bench: Bench, name: str, workload: str, level: Path,
                 triangles: Optional[Path] = None, apart: int = 0) -> Optional[Contest]:
    if not bench.program("mesh").exists():
        return None
    # The cache is empty, so the first run's bake is a whole one.
    settings = {"cache": bench.scratch / f"{name}.cache", "list": bench.scratch / f"{name}.trips",
                "meshes": peer.mesh_file(bench.kept, triangles or level),
                "triangles": triangles or level, "apart": apart}
    if not (paths := bench.measure("mesh", workload, level, **settings)):
        return None
    passes = bench.first_passes([bench.command("mesh", workload, level, **settings, time=side)
                                 for side in ("wend", "detour")])
    if len(passes) < 2:
        return None
    wend, detour = passes.values()
    return Contest(name, paths["trips"], paths["wend"] | wend, paths["detour"] | detour)


def recast_levels() -> list[Path]:
    return sorted(scenery.data_folder().glob("mesh/recast/*.obj"))


def height_row(contest: Contest) -> list[str]:
    row = [contest.name]
    for side in contest.wend, contest.detour:
        row += [number(side["points"] / side["connected"]),
                f"{side['near_samples'] / side['samples']:.1%}", number(side["worst"])]
    return [*row, str(contest.wend["floor_jumps"])]


def mesh_section(bench: Bench) -> None:
    contests = [contest for level in recast_levels() + scenery.terrains(bench)
                if (contest := hold_contest(bench, level.stem, "static", level))]
    print_table(
        "Queries on 3D levels",
        "Random pairs that Detour connects, each asked once. Wend's time includes following the\n"
        "ground's height, and Detour's does not. A bake is CPU time.",
        ["Level", "Wend µs", "Detour µs", "Times", "Connected", "Length ratio", "Wend MB", "Held",
         "Detour MB", "Wend bake ms", "Detour bake ms"],
        [[one.name, *one.speeds(), *one.agreement("length"), *one.memory(), *one.bakes()]
         for one in contests],
    )
    print_table(
        "Heights on 3D levels",
        "Waypoints in a path, its samples within 0.3 m in height of the level's own triangles,\n"
        "and the worst sample in metres.",
        ["Level", "Wend points", "Within", "Worst", "Detour points", "Within", "Worst",
         "Wend floor jumps"],
        [height_row(contest) for contest in contests],
    )


def costs_section(bench: Bench) -> None:
    contests = [contest for level in recast_levels() for areas in ("marshes", "roads")
                if (contest := hold_contest(bench, f"{level.stem}, {areas}", areas, level))]
    print_table(
        "Queries with costs",
        "Both engines have the same eight marshes, and in the second row two roads as well. Each\n"
        "trip is asked once. The cost ratio is that of Wend's paths over Detour's.",
        ["Level", "Wend µs", "Detour µs", "Times", "Connected", "Cost ratio", "Wend MB",
         "Detour MB", "Wend bake ms", "Detour bake ms"],
        [[one.name, *one.speeds(), *one.agreement("cost"),
          *(megabytes(side["memory_bytes"]) for side in (one.wend, one.detour)), *one.bakes()]
         for one in contests],
    )


def woods_section(bench: Bench) -> None:
    rows = []
    for count in TREE_COUNTS:
        world, mesh = scenery.write_wood(bench.scratch, count)
        for name, level in (f"{count:,} as objects", world), (f"{count:,} in a mesh", mesh):
            rows.append([name])
            if one := hold_contest(bench, name, "static", level, mesh, ACROSS_M):
                rows[-1] += [*one.bakes(1000), *one.memory(), *one.speeds(),
                             *one.agreement("length")]
    print_table(
        "Woods",
        f"Static trees on a square kilometre. A bake is CPU time. A trip is at least {ACROSS_M} m\n"
        "long, and is asked once.",
        ["Trees", "Wend bake s", "Detour bake s", "Wend MB", "Held", "Detour MB", "Wend µs",
         "Detour µs", "Times", "Connected", "Length ratio"],
        rows,
    )
