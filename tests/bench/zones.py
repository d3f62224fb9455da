"""Zones beside the wave and plain A*, and how they grow with the map."""

from pathlib import Path
from typing import Optional

from harness import MISSING, Bench, Figures, number, print_table, verdict

WIDE_MAP = 1024
GROWTH_MAPS = [("landscape", side) for side in (1024, 2048, 4096, 8192)] + [("patches", 8192)]


def method_row(name: str, figures: Optional[Figures], cost_limit: float) -> list[str]:
    if not figures:
        return [name]
    over_wave = figures["wave_us"] / figures["zones_us"]
    over_astar = figures["astar_us"] / figures["zones_us"]
    has_speed_target = figures["columns"] >= WIDE_MAP
    return [
        name,
        *(number(figures[key]) for key in ("zones_us", "wave_us", "astar_us")),
        number(over_wave),
        number(over_astar),
        verdict(over_wave >= 50 and over_astar >= 20) if has_speed_target else MISSING,
        f"{figures['cost']:.3f}",
        f"{figures['worst_cost']:.3f}",
        verdict(figures["cost"] <= cost_limit),
    ]


def methods_section(bench: Bench) -> None:
    heads = ["Map", "Zones µs", "Wave µs", "A* µs", "x wave", "x A*", "Speed", "Cost", "Worst",
             "Quality"]
    scenarios = [level for level in bench.maps if Path(f"{level}.scen").exists()]
    print_table(
        "Zones, the wave and A*",
        "Targets: on maps 1024 wide, 50 times the wave and 20 times A*. Cost is the zone paths' "
        "total over the cheapest 8-direction paths', and at most 1.",
        heads,
        [method_row(level.stem, bench.measure("zones", "scenario", level), 1)
         for level in scenarios],
    )
    print_table(
        "Zones with terrain costs",
        "Random trips on generated maps of 512 x 512. Target: a cost of at most 1.03.",
        heads,
        [method_row(style, bench.measure("zones", "quality", Path(style), side=512), 1.03)
         for style in ("landscape", "patches", "noise")],
    )


def growth_row(style: str, side: int, figures: Optional[Figures]) -> list[str]:
    if not figures:
        return [f"{style} {side}"]
    keys = ("query_us", "worst_query_us", "repaint_us", "worst_repaint_us")
    met = (figures["bake_s"] < 60 and figures["peak_bytes_per_cell"] <= 6
           and figures["query_us"] < 10_000 and figures["repaint_us"] < 10_000)
    return [
        f"{style} {side}",
        *(number(figures[key]) for key in ("bake_s", "bytes_per_cell", "peak_bytes_per_cell")),
        *(number(figures[key] / 1000) for key in keys),
        verdict(met) if side == 8192 else MISSING,
    ]


def growth_section(bench: Bench) -> None:
    print_table(
        "Zones on huge maps",
        "Targets at 8192: a bake under 60 s, 6 bytes a cell, and on average under 10 ms for a "
        "corner-to-corner query and for a repaint of 8 x 8 cells. Peak is the whole process.",
        ["Map", "Bake s", "Bytes a cell", "Peak", "Query ms", "Worst", "Repaint ms", "Worst",
         "Target"],
        [growth_row(style, side, bench.measure("zones", "growth", Path(style), side=side))
         for style, side in GROWTH_MAPS],
    )
