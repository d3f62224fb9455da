"""Zones beside the wave and plain A*, and how they grow with the map."""

from pathlib import Path
from typing import Optional

from harness import Bench, Figures, number, print_table

GROWTH_MAPS = [("landscape", side) for side in (1024, 2048, 4096, 8192)] + [("patches", 8192)]


def method_row(name: str, figures: Optional[Figures]) -> list[str]:
    if not figures:
        return [name]
    over_wave = figures["wave_us"] / figures["zones_us"]
    over_astar = figures["astar_us"] / figures["zones_us"]
    return [
        name,
        *(number(figures[key]) for key in ("zones_us", "wave_us", "astar_us")),
        number(over_wave),
        number(over_astar),
        f"{figures['cost']:.3f}",
        f"{figures['worst_cost']:.3f}",
    ]


def methods_section(bench: Bench) -> None:
    heads = ["Map", "Zones µs", "Wave µs", "A* µs", "x wave", "x A*", "Cost", "Worst"]
    scenarios = [level for level in bench.maps if Path(f"{level}.scen").exists()]
    print_table(
        "Zones, the wave and A*",
        "Cost is the zone paths' total over the cheapest 8-direction paths'.",
        heads,
        [method_row(level.stem, bench.measure("zones", "scenario", level))
         for level in scenarios],
    )
    print_table(
        "Zones with terrain costs",
        "Random trips on generated maps of 512 x 512.",
        heads,
        [method_row(style, bench.measure("zones", "quality", Path(style), side=512))
         for style in ("landscape", "patches", "noise")],
    )


def growth_row(style: str, side: int, figures: Optional[Figures]) -> list[str]:
    if not figures:
        return [f"{style} {side}"]
    keys = ("query_us", "worst_query_us", "repaint_us", "worst_repaint_us")
    return [
        f"{style} {side}",
        *(number(figures[key]) for key in ("bake_s", "bytes_per_cell", "peak_bytes_per_cell")),
        *(number(figures[key] / 1000) for key in keys),
    ]


def growth_section(bench: Bench) -> None:
    print_table(
        "Zones on huge maps",
        "A query runs from corner to corner, and a repaint covers 8 x 8 cells.\n"
        "Peak is the whole process.",
        ["Map", "Bake s", "Bytes a cell", "Peak", "Query ms", "Worst", "Repaint ms", "Worst"],
        [growth_row(style, side, bench.measure("zones", "growth", Path(style), side=side))
         for style, side in GROWTH_MAPS],
    )
