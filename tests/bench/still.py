"""The sections on grids where nothing moves: queries, threads and bakes."""

from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean, median
from typing import Optional, Sequence

import peer
from harness import (MISSING, RADIUS, Bench, Command, Figures, held_megabytes, mean_us, megabytes,
                     number, print_table)

# These are in voxels of 0.2 m, and 0 is one tile for the whole map.
TILES = (80, 160, 640, 0)
VOXELS_A_CELL = 5
# One tile has 16-bit indices. Above this many polygons Recast works for minutes and then fails.
SINGLE_TILE_POLYGONS = 50_000
SINGLE_TILE_VOXELS = 1 << 24
# In a maze, Recast slows steeply as tiles grow. Past both of these, the next would take minutes.
SLOW_BAKE_MS = 2000
SLOW_BAKE_RATIO = 5
# A tiling that is within this ratio of the quickest in a trial is timed in full too.
CLOSE_RATIO = 1.15
THREAD_MAPS = ("8room_000", "Berlin_0_512", "Paris_0_1024")
THREAD_SPELLS = 7


@dataclass
class Entrant:
    """One engine with one setting on one map."""

    # The command of a first pass.
    command: Command
    # The figures of its bake, and of its paths.
    bake: Figures
    paths: Figures
    tile: int = 0
    # Detour's other settings for the mesh.
    mesh: dict[str, object] = field(default_factory=dict)


@dataclass
class Contest:
    """A map's entrants and their first passes: Wend, exact walls, weight 1.5 and loose."""

    level: Path
    entrants: list[Optional[Entrant]]
    passes: list[Optional[Figures]]


def wend_entrant(bench: Bench, level: Path, radius: float) -> Optional[Entrant]:
    settings = {"radius": radius, "cache": bench.cache(level)}
    bake = bench.bake(level, radius)
    run = bake and bench.measure("wend", "paths", level, **settings)
    if not bake or not run:
        return None
    return Entrant(bench.command("wend", "static", level, **settings), bake, run["queries"])


def detour_entrant(bench: Bench, level: Path, tile: int, weight: float = 1, **mesh: object
                   ) -> Optional[Entrant]:
    settings: dict[str, object] = {"tile": tile, "radius": RADIUS, "voxels": VOXELS_A_CELL, **mesh}
    settings |= {"cache": peer.mesh_file(bench.kept, level, settings), "weight": weight}
    if not (run := bench.measure("detour", "paths", level, **settings)):
        return None
    command = bench.command("detour", "static", level, **settings)
    return Entrant(command, run, run["queries"], tile, mesh)


def can_build(tile: int, first: Figures, last: Figures) -> bool:
    """Judges a larger tile by the bakes with the smallest one and the largest so far."""
    if last["bake_cpu_ms"] > max(SLOW_BAKE_MS, SLOW_BAKE_RATIO * first["bake_cpu_ms"]):
        return False
    return tile > 0 or bool(last["nodes"] <= SINGLE_TILE_POLYGONS
                            and last["area"] * VOXELS_A_CELL ** 2 < SINGLE_TILE_VOXELS)


def try_tilings(bench: Bench, level: Path, **mesh: object) -> list[Entrant]:
    tried: list[Entrant] = []
    for tile in TILES:
        if not tried or can_build(tile, tried[0].bake, tried[-1].bake):
            tried += filter(None, [detour_entrant(bench, level, tile, 1, **mesh)])
    return tried


def exact_detours(bench: Bench, level: Path) -> list[Entrant]:
    """Detour with exact walls, in each tiling that reaches the most goals and may be quickest."""
    tried = try_tilings(bench, level)
    wend = wend_entrant(bench, level, RADIUS)
    # Recast's watershed loses corridors that are one voxel wide, and its monotone regions do not.
    if wend and all(one.paths["reached"] < wend.paths["reached"] for one in tried):
        tried += try_tilings(bench, level, monotone=1)
    tried.sort(key=lambda one: (-one.paths["reached"], one.paths["mean_us"]))
    return [one for one in tried if one.paths["reached"] == tried[0].paths["reached"]
            and one.paths["mean_us"] <= CLOSE_RATIO * tried[0].paths["mean_us"]]


def hold_contest(bench: Bench, level: Path) -> Contest:
    exact = exact_detours(bench, level)
    loose_tile = 0 if not exact or exact[0].bake["nodes"] <= SINGLE_TILE_POLYGONS else 32
    groups: list[Sequence[Optional[Entrant]]] = [
        [wend_entrant(bench, level, RADIUS)], exact,
        [detour_entrant(bench, level, one.tile, 1.5, **one.mesh) for one in exact],
        [detour_entrant(bench, level, loose_tile, radius=0, voxels=1, error=1.3)]]
    passes = bench.first_passes([one.command for group in groups for one in group if one])
    contest = Contest(level, [], [])
    for group in groups:
        timed = [(one, passes[one.command]) for one in group if one and one.command in passes]
        timed.sort(key=lambda pair: mean_us(pair[1]))
        contest.entrants.append(timed[0][0] if timed else None)
        contest.passes.append(timed[0][1] if timed else None)
    return contest


def excess_length(ours: Figures, theirs: Figures) -> str:
    """How much longer their paths are, over the trips that both completed."""
    pairs = [pair for pair in zip(ours["lengths"], theirs["lengths"]) if min(pair) > 0]
    if not pairs:
        return MISSING
    return f"{sum(pair[1] for pair in pairs) / sum(pair[0] for pair in pairs) - 1:+.1%}"


def shortest_lengths(level: Path, count: int) -> Optional[list[float]]:
    """The known optimum of each trip at radius 0, from PATH.euclid, with -1 for no way."""
    path = Path(f"{level}.euclid")
    if not path.exists():
        return None
    lengths = [float(word) for word in path.read_text().split()]
    return [lengths[i * len(lengths) // count] for i in range(count)]


def is_longer(length: float, other: float) -> bool:
    return length - other > 0.01 + 0.0002 * abs(other)


def count_not_optimal(bench: Bench, level: Path) -> Optional[int]:
    """Wend's paths at radius 0 that differ from the known optimum."""
    if not Path(f"{level}.euclid").exists() or not (wend := wend_entrant(bench, level, 0)):
        return None
    pairs = zip(wend.paths["lengths"], shortest_lengths(level, wend.paths["count"]) or [])
    return sum(is_longer(found, best) or is_longer(best, found) for found, best in pairs)


def mean_of(ratios: list[float]) -> str:
    return number(geometric_mean(ratios)) if ratios else MISSING


def print_speeds(contests: list[Contest]) -> None:
    rows = []
    ratios: list[list[float]] = [[], [], []]
    for contest in contests:
        wend, *others = contest.passes
        rows.append([contest.level.stem])
        if not wend:
            continue
        rows[-1] += [megabytes(wend["memory_bytes"]), number(mean_us(wend)),
                     number(wend["first_pass"]["p99_us"])]
        for run, column in zip(others, ratios):
            if run:
                column.append(mean_us(run) / mean_us(wend))
            rows[-1] += [number(mean_us(run)), number(column[-1])] if run else [MISSING] * 2
    means = ["Geometric mean", "", "", ""]
    medians = ["Median", "", "", ""]
    for column in ratios:
        means += ["", mean_of(column)]
        medians += ["", number(median(column)) if column else MISSING]
    print_table(
        "Static queries",
        f"Mean microseconds a query at radius {RADIUS}, each trip asked once. Each Detour column\n"
        "is followed by how many times as fast Wend is.",
        ["Map", "Wend MB", "Wend", "p99", "Exact walls", "Times", "Weight 1.5", "Times"]
        + ["Loose", "Times"],
        rows + [means, medians],
    )


def quality_row(bench: Bench, contest: Contest) -> list[str]:
    wend, exact, greedy, loose = contest.entrants
    if not wend or not exact:
        return []
    pairs = list(zip(wend.paths["lengths"], exact.paths["lengths"]))
    disputed = sum((ours < 0) != (theirs < 0) for ours, theirs in pairs)
    longer = sum(theirs >= 0 and is_longer(ours, theirs) for ours, theirs in pairs)
    wrong = count_not_optimal(bench, contest.level)
    if wrong or wend.paths["clipping"]:
        bench.failures.append(f"wend paths {contest.level.stem}: not optimal, or into a wall")
    return [f"{wend.paths['reached']} / {exact.paths['reached']}", str(disputed),
            MISSING if wrong is None else str(wrong), str(longer),
            *(excess_length(wend.paths, other.paths) if other else MISSING
              for other in (exact, greedy)),
            " / ".join(str(entrant.paths["clipping"]) if entrant else MISSING
                       for entrant in (wend, exact, loose))]


def print_quality(bench: Bench, contests: list[Contest]) -> None:
    print_table(
        "Path quality",
        "Goals are those that Wend / exact walls reach, and a disputed one is reached by only\n"
        "one. Not optimal counts Wend's paths at radius 0 that miss the known optimum, and Longer\n"
        "its paths that are longer than Detour's. Clipping is for Wend / exact walls / loose.",
        ["Map", "Goals", "Disputed", "Not optimal", "Longer", "Exact walls' length",
         "Weight 1.5's length", "Clipping"],
        [[contest.level.stem, *quality_row(bench, contest)] for contest in contests],
    )


def print_memory(contests: list[Contest]) -> None:
    rows = []
    ratios = []
    for contest in contests:
        (wend, exact, *_), (ours, theirs, _, loose) = contest.entrants, contest.passes
        rows.append([contest.level.stem])
        if not (wend and exact and ours and theirs):
            continue
        ratios.append(ours["memory_bytes"] / theirs["memory_bytes"])
        rows[-1] += [megabytes(ours["memory_bytes"]), held_megabytes(ours, ours["memory_bytes"]),
                     megabytes(theirs["memory_bytes"]), megabytes(theirs["held_bytes"]),
                     number(ratios[-1]), megabytes(loose["memory_bytes"]) if loose else MISSING,
                     number(wend.bake["bake_cpu_ms"]), number(exact.bake["bake_cpu_ms"]),
                     str(exact.tile // VOXELS_A_CELL or "one")]
    print_table(
        "Bakes and memory",
        "Megabytes that an engine counts, and by which its process grew. Bakes are CPU time.",
        ["Map", "Wend MB", "Held", "Exact walls MB", "Held", "Times", "Loose MB", "Wend bake ms",
         "Detour bake ms", "Tile, m"],
        rows + [["Geometric mean", *[""] * 4, mean_of(ratios), *[""] * 4]],
    )


def static_section(bench: Bench) -> None:
    contests = [hold_contest(bench, level) for level in bench.maps]
    print_speeds(contests)
    print_quality(bench, contests)
    print_memory(contests)


def thread_cells(bench: Bench, entrant: Optional[Entrant]) -> list[str]:
    if not entrant:
        return [MISSING] * 3
    program, _, *words = entrant.command
    if not (run := bench.run((program, "threads", *words, f"passes={THREAD_SPELLS}"))):
        return [MISSING] * 3
    rates = [f"{median(column):,.0f}" for column in zip(*run["spells"])]
    return [*rates, number(median(two / one for one, two in run["spells"]))]


def threads_section(bench: Bench) -> None:
    levels = [level for level in bench.maps if level.stem in THREAD_MAPS] or bench.maps[:1]
    print_table(
        "Queries from two threads",
        f"Random trips answered in a second of wall time, on one bake at radius {RADIUS}.",
        ["Map", "Wend, one thread", "Two", "Times", "Detour, one thread", "Two", "Times"],
        [[level.stem, *thread_cells(bench, wend_entrant(bench, level, RADIUS)),
          *thread_cells(bench, next(iter(exact_detours(bench, level)), None))]
         for level in levels],
    )


def bake_cells(bench: Bench, level: Path, radius: float) -> list[str]:
    if not (run := bench.bake(level, radius)):
        return [MISSING] * 3
    restart = bench.measure("wend", "paths", level, radius=radius, cache=bench.cache(level))
    return [
        number(run["bake_ms"] / 1e3),
        megabytes(run["peak_bytes"]),
        number(restart["bake_ms"] / 1e3) if restart else MISSING,
    ]


def bake_section(bench: Bench) -> None:
    rows = []
    for level in bench.maps:
        pairs = zip(bake_cells(bench, level, 0), bake_cells(bench, level, RADIUS))
        rows.append([level.stem] + [" / ".join(pair) for pair in pairs])
    print_table(
        "Bakes",
        f"At radius 0 / {RADIUS}, on all cores, writing the cache included. Peak is the whole\n"
        "process's resident memory.",
        ["Map", "Seconds", "Peak MB", "Seconds from the cache"],
        rows,
    )
