"""The benchmark's sections on 3D levels. bench_mesh runs both engines in one process."""

import os
from pathlib import Path

from harness import Bench, Figures, number, print_table
from starts import print_starts

ROOT = Path(__file__).resolve().parents[2]


def speed_row(figures: Figures) -> list[str]:
    ours, theirs = figures["wend"], figures["detour"]
    connected = ours["connected"] / figures["trips"]
    return [number(ours["us"]), number(theirs["us"]), f"{connected:.1%}",
            f"{ours['length'] / theirs['length']:.4f}", number(ours["bake_ms"]),
            number(theirs["bake_ms"])]


def height_row(figures: Figures) -> list[str]:
    row = []
    for side in figures["wend"], figures["detour"]:
        row += [number(side["points"] / side["connected"]),
                f"{side['near_samples'] / side['samples']:.1%}", number(side["worst"])]
    return [*row, str(figures["wend"]["floor_jumps"])]


def data_folder() -> Path:
    return Path(os.environ.get("WEND_DATA") or ROOT.parent / "shared" / "data")


def cost_row(figures: Figures) -> list[str]:
    ours, theirs = figures["wend"], figures["detour"]
    return [number(ours["us"]), number(theirs["us"]), f"{ours['cost'] / theirs['cost']:.3f}",
            number(ours["bake_ms"]), number(theirs["bake_ms"])]


def costs_section(bench: Bench) -> None:
    levels = data_folder().glob("mesh/recast/*.obj") if bench.program("mesh").exists() else []
    runs = [(f"{level.stem}, {areas}", bench.measure("mesh", areas, level))
            for level in sorted(levels) for areas in ("marshes", "roads")]
    print_table(
        "Queries with costs",
        "Both engines have the same eight marshes, and in the second row two roads as well. The "
        "cost ratio is that of Wend's paths over Detour's.",
        ["Level", "Wend µs", "Detour µs", "Cost ratio", "Wend bake ms", "Detour bake ms"],
        [[name, *cost_row(figures)] for name, figures in runs if figures],
    )


def mesh_section(bench: Bench) -> None:
    data = data_folder()
    levels = []
    if bench.program("mesh").exists():
        print_starts(bench, data)
        levels = sorted(data.glob("mesh/recast/*.obj"))
    runs = [(level.stem, bench.measure("mesh", "static", level)) for level in levels]
    done = [(name, figures) for name, figures in runs if figures]
    print_table(
        "Queries on 3D levels",
        "Random pairs that Detour connects. Wend's time includes following the ground's height, "
        "and Detour's does not. A bake is CPU time, and includes reading the file.",
        ["Level", "Wend µs", "Detour µs", "Connected", "Length ratio", "Wend bake ms",
         "Detour bake ms"],
        [[name, *speed_row(figures)] for name, figures in done],
    )
    print_table(
        "Heights on 3D levels",
        "Waypoints in a path, its samples within 0.3 m in height of the level's own triangles, "
        "and the worst sample in metres.",
        ["Level", "Wend points", "Within", "Worst", "Detour points", "Within", "Worst",
         "Wend floor jumps"],
        [[name, *height_row(figures)] for name, figures in done],
    )
