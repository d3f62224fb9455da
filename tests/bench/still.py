"""The sections on maps where nothing moves: queries and bakes."""

from pathlib import Path
from statistics import geometric_mean
from typing import Optional

from harness import MISSING, Bench, Figures, megabytes, number, print_table

# A run of Wend's can be over in 2 ms, so one slow moment of the machine would decide its figure.
TURNS = 5
# One tile has 16-bit indices. Above this many polygons Recast works for minutes and then fails.
SINGLE_TILE_POLYGONS = 50_000


def fits_one_tile(bench: Bench, level: Path) -> bool:
    tiled = bench.detour("static", level, tile=64)
    return tiled is None or tiled["nodes"] <= SINGLE_TILE_POLYGONS


def exact_detour(bench: Bench, level: Path) -> Optional[Figures]:
    """Detour with exact walls, in the quicker tiling of those that reach the most goals."""
    runs: list[Figures] = []
    for tile in (64, 0) if fits_one_tile(bench, level) else (64,):
        if run := bench.detour("static", level, tile=tile):
            runs.append({**run, "tile": tile})
    runs.sort(key=lambda run: (-run["queries"]["reached"], run["queries"]["mean_us"]))
    return runs[0] if runs else None


def detour_columns(bench: Bench, level: Path) -> list[Optional[Figures]]:
    """Exact walls, the same with a greedier search, and the usual loose contours."""
    exact = exact_detour(bench, level)
    greedy = exact and bench.detour("static", level, tile=exact["tile"], weight=1.5)
    loose_tile = 0 if fits_one_tile(bench, level) else 32
    return [exact, greedy, bench.detour("static", level, tile=loose_tile, voxels=1, error=1.3)]


def excess_length(ours: Figures, theirs: Figures) -> str:
    """How much longer their paths are, over the trips that both completed."""
    pairs = [pair for pair in zip(ours["lengths"], theirs["lengths"]) if min(pair) > 0]
    if not pairs:
        return MISSING
    return f"{sum(pair[1] for pair in pairs) / sum(pair[0] for pair in pairs) - 1:+.1%}"


def shortest_lengths(level: Path, count: int) -> Optional[list[float]]:
    """The known optimum of each trip, from PATH.euclid, with -1 for no way."""
    path = Path(f"{level}.euclid")
    if not path.exists():
        return None
    lengths = [float(word) for word in path.read_text().split()]
    return [lengths[i * len(lengths) // count] for i in range(count)]


def count_wrong(level: Path, queries: Figures) -> Optional[int]:
    shortest = shortest_lengths(level, queries["count"])
    if shortest is None:
        return None
    pairs = zip(queries["lengths"], shortest)
    return sum(1 for found, best in pairs if abs(found - best) > 0.01 + 0.0002 * abs(best))


def query_ratios(runs: dict[str, tuple[Optional[Figures], Optional[Figures]]]) -> dict[str, float]:
    return {name: detour["queries"]["mean_us"] / wend["queries"]["mean_us"]
            for name, (wend, detour) in runs.items() if wend and detour}


def speed_ups(bench: Bench) -> dict[str, float]:
    """By map, how many times as fast as Detour with exact walls a query is."""
    runs = {path.stem: (bench.wend("static", path), exact_detour(bench, path))
            for path in bench.maps}
    return query_ratios(runs)


def print_speeds(bench: Bench) -> None:
    rows = []
    ratios: list[list[float]] = [[], [], []]
    for level in bench.maps:
        wend = bench.wend("static", level)
        if not wend:
            rows.append([level.stem])
            continue
        ours = wend["queries"]
        row = [level.stem, f"{wend['nodes']:,}", number(ours["mean_us"]), number(ours["p99_us"])]
        columns = detour_columns(bench, level)
        for run, column in zip(columns, ratios):
            if run:
                column.append(run["queries"]["mean_us"] / ours["mean_us"])
            row += [number(run["queries"]["mean_us"]), number(column[-1])] if run else [MISSING] * 2
        rows.append(row)
    means = ["Geometric mean", "", "", ""]
    for column in ratios:
        means += ["", number(geometric_mean(column)) if column else MISSING]
    print_table(
        "Static queries",
        "Mean microseconds a query, waypoints included, at radius 0. Each Detour column is\n"
        "followed by how many times faster Wend is.",
        ["Map", "Corners", "Wend", "p99", "Exact walls", "Times", "Weight 1.5", "Times"]
        + ["Loose", "Times"],
        rows + [means],
    )


def print_quality(bench: Bench) -> None:
    rows = []
    for level in bench.maps:
        if not (wend := bench.wend("static", level)):
            continue
        ours = wend["queries"]
        wrong = count_wrong(level, ours)
        shown = MISSING if wrong is None else str(wrong)
        row = [level.stem, f"{ours['reached']} / {ours['clipping']}", shown]
        for run in detour_columns(bench, level):
            if run:
                theirs = run["queries"]
                row += [f"{theirs['reached']} / {theirs['clipping']}", excess_length(ours, theirs)]
            else:
                row += [MISSING] * 2
        rows.append(row)
    print_table(
        "Path quality",
        "Goals reached / paths that go over 1 cm into a wall, and Detour's length against Wend's.\n"
        "Not optimal counts Wend's paths that miss the known optimum by over 1 cm + 0.02%.",
        ["Map", "Wend", "Not optimal", "Exact walls", "Length", "Weight 1.5", "Length"]
        + ["Loose", "Length"],
        rows,
    )


def print_costs(bench: Bench) -> None:
    rows = []
    for level in bench.maps:
        exact, _, loose = detour_columns(bench, level)
        row = [level.stem]
        for run in (bench.bake(level), exact, loose):
            row.append(number(run["bake_cpu_ms"]) if run else MISSING)
            row.append(megabytes(run["memory_bytes"]) if run else MISSING)
        rows.append(row + ([str(exact["tile"] or "one")] if exact else []))
    print_table(
        "What the speed costs",
        "Milliseconds of CPU time to bake, on all threads together, and megabytes kept.",
        ["Map", "Wend", "MB", "Exact walls", "MB", "Loose", "MB", "Exact tile"],
        rows,
    )


def static_section(bench: Bench) -> None:
    for level in bench.maps:
        bench.wend("static", level)
        detour_columns(bench, level)
    bench.keep_medians("static", TURNS)
    print_speeds(bench)
    print_quality(bench)
    print_costs(bench)


def bake_cells(bench: Bench, level: Path, radius: float) -> list[str]:
    if not (run := bench.bake(level, radius)):
        return [MISSING] * 3
    restart = bench.restart(level, radius)
    return [
        number(run["bake_ms"] / 1e3),
        megabytes(run["peak_bytes"]),
        number(restart["bake_ms"] / 1e3) if restart else MISSING,
    ]


def bake_section(bench: Bench) -> None:
    rows = []
    for level in bench.maps:
        pairs = zip(bake_cells(bench, level, 0), bake_cells(bench, level, 0.4))
        rows.append([level.stem] + [" / ".join(pair) for pair in pairs])
    print_table(
        "Bakes",
        "At radius 0 / 0.4, on all cores, writing the cache included. Peak is the whole process's\n"
        "resident memory.",
        ["Map", "Seconds", "Peak MB", "Seconds from the cache"],
        rows,
    )
